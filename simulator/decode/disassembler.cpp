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
  LLVMDisasmContextRef context = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", std::string(gpu.name).c_str(),
                                                             waveSize == 32 ? "+wavefrontsize32" : "+wavefrontsize64",
                                                             nullptr, 0, nullptr, nullptr);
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
