// peephole-opt drops a comparison of a masked bit, and lets the AND set SCC. For a second comparison in the other sense
// it then turns the AND into the opposite test, though the users of the first still read it:
//
//   s_and_b32 s1, s0, 1              // becomes s_bitcmp0_b32 s0, 0
//   s_cselect_b32 s2, s4, s5         // wants the bit set
//   s_cmp_eq_u32 s1, 0               // is dropped
//   s_cselect_b32 s3, s6, s7
//
// Once something reads the AND's SCC, only a test for not being zero may be dropped.
#include "pipeline/framework/overrides.h"
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using namespace machine;

bool mayReverseFlagInUse(const MachineInstr &comparison) {
  const MachineInstr *mask = definitionOf(comparison.getOperand(0));
  if (!mask || mask->getParent() != comparison.getParent() || !nameOf(*mask).starts_with("S_AND_B")) return false;
  if (nameOf(comparison).starts_with("S_CMP_LG_") && constantOf(comparison.getOperand(1)) == 0) return false;
  return std::any_of(mask->getIterator(), comparison.getIterator(), [](const MachineInstr &between) {
    return any_of(between.all_uses(), [](const MachineOperand &use) { return isRegister(use, "SCC"); });
  });
}

bool optimizeCompareInstr(const TargetInstrInfo &instructions, MachineInstr &comparison, Register first,
                          Register second, int64_t mask, int64_t value, const MachineRegisterInfo *registers) {
  return !mayReverseFlagInUse(comparison) &&
         stock<&TargetInstrInfo::optimizeCompareInstr>(instructions, comparison, first, second, mask, value, registers);
}

} // namespace

bool watchBitTests(MachineFunction &function, MachineAnalyses &) {
  overrideVirtual<&TargetInstrInfo::optimizeCompareInstr, optimizeCompareInstr>(
      *function.getSubtarget().getInstrInfo());
  return false;
}

} // namespace regwave::repairs
