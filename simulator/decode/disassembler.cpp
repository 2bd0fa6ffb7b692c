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

using Words = std::array<uint32_t, 5>;

/// LLVM 22 crashes on two kinds of invalid CDNA instruction: a reserved SDWA select, and a literal in VOP3.
bool crashesLlvm(const Words &words) {
  constexpr uint32_t Sdwa = 249, Comparison = 0x3e, Vop3 = 0x34, Literal = 255;
  auto field = [&](unsigned shift, unsigned width) { return words[1] >> shift & ((1u << width) - 1); };
  if (words[0] >> 26 == Vop3) return field(0, 9) == Literal || field(9, 9) == Literal || field(18, 9) == Literal;
  return words[0] >> 31 == 0 && (words[0] & 0x1ff) == Sdwa &&
         (field(16, 3) == 7 || field(24, 3) == 7 ||
          (words[0] >> 25 != Comparison && (field(8, 3) == 7 || field(11, 2) == 3)));
}

} // namespace

Disassembler::Disassembler(const Gpu &gpu, unsigned waveSize)
    : context(createContext(gpu, waveSize), LLVMDisasmDispose), isCdna(gpu.isCdna()) {}

std::optional<Disassembler::Line> Disassembler::read(std::string_view bytes) const {
  Words padded{}; // It also crashes on a literal that is cut short.
  bytes.copy(reinterpret_cast<char *>(padded.data()), sizeof padded);
  if (isCdna && crashesLlvm(padded)) return std::nullopt;
  std::array<char, 512> text{};
  const unsigned size = LLVMDisasmInstruction(context.get(), reinterpret_cast<uint8_t *>(padded.data()), sizeof padded,
                                              0, text.data(), text.size());
  if (size == 0 || size > bytes.size()) return std::nullopt;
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
