// LLVM has no public list of a GPU's mnemonics, so they are found by disassembling every opcode.
#include "simulator/coverage.h"

#include "simulator/decode/disassembler.h"
#include "simulator/isa/instruction_set.h"

namespace regwave::sim {

std::map<std::string, std::optional<Accuracy>> coverage(const Gpu &gpu) {
  const Disassembler disassembler(gpu, gpu.defaultWaveSize);
  std::map<std::string, std::optional<Accuracy>> all;
  auto tryWords = [&](uint32_t first, uint32_t second) {
    const std::array<uint32_t, 4> words = {first, second};
    const auto line = disassembler.read({reinterpret_cast<const char *>(words.data()), sizeof words});
    if (!line) return;
    const std::string mnemonic = Syntax(line->text.substr(0, line->text.find(' ')), first).mnemonic;
    const InstructionSet::Definition *definition = InstructionSet::of(gpu).find(mnemonic);
    all[mnemonic] = definition ? std::optional(definition->traits.accuracy) : std::nullopt;
  };

  // VOP2 and VOPC have their opcodes in the top 15 bits. SOP1 and VOP1 have theirs lower, under a fixed prefix.
  constexpr uint32_t FirstVgpr = 256, Sop1 = 0xbe800000, Vop1 = 0x7e000000;
  for (uint32_t top = 0; top < 1 << 14; ++top) tryWords(top << 17 | FirstVgpr, 0);
  for (uint32_t opcode = 0; opcode < 256; ++opcode)
    tryWords(Sop1 | opcode << 8, 0), tryWords(Vop1 | opcode << 9 | FirstVgpr, 0);
  for (uint32_t top = 0x8000; top < 0xc000; ++top) tryWords(top << 16, 0);
  // The longer encodings have theirs in the top 19 bits, and need operands of the right kind: none, or one to three
  // VGPRs.
  for (uint32_t top = 0x60000; top < 0x80000; ++top)
    for (uint32_t operands : {0u, FirstVgpr, FirstVgpr << 9 | FirstVgpr, FirstVgpr << 18 | FirstVgpr << 9 | FirstVgpr})
      tryWords(top << 13, operands);
  return all;
}

} // namespace regwave::sim
