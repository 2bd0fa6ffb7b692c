// Branches and calls.
#include "simulator/isa/scalar_alu.h"

#include <utility>

namespace regwave::sim {
namespace {

constexpr Traits Branch{Unit::Branch};

u64 branchTarget(const Syntax &syntax, const Instruction &instruction) {
  return instruction.address + instruction.size + 4 * i64{static_cast<i16>(syntax.firstWord)};
}

template <class Condition> void defineBranch(InstructionSet &set, std::string_view mnemonic, Condition) {
  set.define(mnemonic, Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([target = branchTarget(syntax, instruction)](Wave &wave) {
      if (Condition{}(wave)) wave.pc = target;
    });
  });
}

} // namespace

void defineControl(InstructionSet &set) {
  defineBranch(set, "s_branch", [](const Wave &) { return true; });
  defineBranch(set, "s_cbranch_scc0", [](const Wave &wave) { return !wave.sgprs[sgpr::Scc]; });
  defineBranch(set, "s_cbranch_scc1", [](const Wave &wave) { return wave.sgprs[sgpr::Scc]; });
  defineBranch(set, "s_cbranch_vccz", [](const Wave &wave) { return !wave.mask(sgpr::Vcc); });
  defineBranch(set, "s_cbranch_vccnz", [](const Wave &wave) { return wave.mask(sgpr::Vcc); });
  defineBranch(set, "s_cbranch_execz", [](const Wave &wave) { return !wave.exec(); });
  defineBranch(set, "s_cbranch_execnz", [](const Wave &wave) { return wave.exec(); });

  set.define("s_getpc_b64", {Unit::Scalar}, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([result = syntax.scalar(0)](Wave &wave) { wave.setPair(result, wave.pc); });
  });
  set.define("s_setpc_b64", Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([target = syntax.scalar(0)](Wave &wave) { wave.pc = wave.pair(target); });
  });
  set.define("s_swappc_b64", Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([link = syntax.scalar(0), target = syntax.scalar(1)](Wave &wave) {
      wave.setPair(link, std::exchange(wave.pc, wave.pair(target)));
    });
  });
  set.define("s_call_b64", Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([link = syntax.scalar(0), target = branchTarget(syntax, instruction)](Wave &wave) {
      wave.setPair(link, std::exchange(wave.pc, target));
    });
  });
}

} // namespace regwave::sim
