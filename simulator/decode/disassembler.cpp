#include "simulator/decode/disassembler.h"

#include "support/error.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"

#include <array>
#include <cstring>
#include <mutex>
#include <vector>

namespace regwave::sim {
namespace {

LLVMDisasmContextRef createContext(const Gpu &gpu, unsigned waveSize) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
  });
  // With true 16-bit registers, the text says which half an operand is.
  const std::string features = "+wavefrontsize" + std::to_string(waveSize) + (gpu.isCdna() ? "" : ",+real-true16");
  LLVMDisasmContextRef context = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", std::string(gpu.name).c_str(),
                                                             features.c_str(), nullptr, 0, nullptr, nullptr);
  if (!context) throw Error(Status::Unsupported, "this LLVM cannot disassemble " + std::string(gpu.name));
  return context;
}

} // namespace

Disassembler::Disassembler(const Gpu &gpu, unsigned waveSize)
    : context(createContext(gpu, waveSize), LLVMDisasmDispose) {}

std::optional<Disassembler::Line> Disassembler::read(std::string_view bytes) const {
  std::array<char, 512> text{};
  auto *first = reinterpret_cast<uint8_t *>(const_cast<char *>(bytes.data()));
  const unsigned size = LLVMDisasmInstruction(context.get(), first, bytes.size(), 0, text.data(), text.size());
  if (size == 0) return std::nullopt;
  std::string line = text.data();
  line.erase(0, line.find_first_not_of(" \t"));
  line.erase(line.find_last_not_of(' ') + 1);
  return Line{line, size};
}

std::optional<Disassembler::Line> Disassembler::readLeniently(std::string_view bytes) const {
  uint64_t given = 0;
  if (auto line = read(bytes); line || bytes.size() < sizeof given) return line;
  std::memcpy(&given, bytes.data(), sizeof given);
  std::string changed(bytes.substr(0, 16));
  auto readAs = [&](uint64_t bits) {
    std::memcpy(changed.data(), &bits, sizeof bits);
    return read(changed);
  };

  // LLVM wants zero in the unused fields of these encodings, which is how they are told from the used ones.
  constexpr uint32_t Lds = 0b110110, Dual = 0b110010;
  const uint32_t encoding = static_cast<uint32_t>(given) >> 26;
  if (encoding != Lds && encoding != Dual) return std::nullopt;
  const std::vector<int> fields = encoding == Lds ? std::vector{32, 40, 48, 56} : std::vector{9, 41};
  uint64_t cleared = given;
  for (int shift : fields) cleared &= ~(uint64_t{0xff} << shift);
  for (int shift : fields)
    if (!readAs(cleared | uint64_t{2} << shift)) given &= ~(uint64_t{0xff} << shift);
  return readAs(given);
}

} // namespace regwave::sim
