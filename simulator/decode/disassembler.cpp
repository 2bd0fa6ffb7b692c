#include "simulator/decode/disassembler.h"

#include "support/error.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"

#include <array>
#include <mutex>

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

} // namespace regwave::sim
