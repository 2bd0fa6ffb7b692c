// With RDNA3's 16-bit registers, GlobalISel takes the halves of a value as parts of its register. An SGPR has no such
// parts, so a high half is read as the low one, or its copy crashes the compiler:
//
//   %1:sgpr(s16), %2:sgpr(s16) = G_UNMERGE_VALUES %0:sgpr(<2 x s16>)
//
// The halves of SGPRs are taken by shifts instead, as on other GPUs.
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr LLT Half = LLT::scalar(16), Word = LLT::scalar(32);

void splitByShifts(GUnmerge &split) {
  MachineIRBuilder builder(split);
  MachineRegisterInfo &values = *builder.getMRI();
  auto newWord = [&] { return values.createVirtualRegister({&bankNamed(builder.getMF(), "SGPR"), Word}); };
  SmallVector<Register> words(split.getNumDefs() / 2);
  std::ranges::generate(words, newWord);
  if (words.size() == 1)
    builder.buildCast(words.front(), split.getSourceReg());
  else
    builder.buildUnmerge(words, split.getSourceReg());
  for (const auto [index, word] : enumerate(words)) {
    builder.buildTrunc(split.getReg(2 * index), word);
    builder.buildTrunc(split.getReg(2 * index + 1),
                       builder.buildLShr(newWord(), word, builder.buildConstant(newWord(), 16)));
  }
  split.eraseFromParent();
}

} // namespace

bool splitScalarHalves(MachineFunction &function, MachineAnalyses &) {
  const MachineRegisterInfo &values = function.getRegInfo();
  const auto splits = instructionsWhere(function, [&](const MachineInstr &instruction) {
    const auto *split = dyn_cast<GUnmerge>(&instruction);
    return split && values.getType(split->getReg(0)) == Half &&
           values.getRegBankOrNull(split->getReg(0)) == &bankNamed(function, "SGPR");
  });
  for (MachineInstr *split : splits)
    if (split->getNumDefs() % 2 == 0)
      splitByShifts(cast<GUnmerge>(*split));
    else
      function.getProperties().setFailedISel();
  return !splits.empty();
}

} // namespace regwave::repairs
