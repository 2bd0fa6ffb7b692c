#include "simulator/isa/instruction_set.h"

#include "simulator/fault.h"

#include <mutex>

namespace regwave::sim {

InstructionSet::InstructionSet(const Gpu &gpu) : gpu(gpu) {
  for (auto defineFamily : {defineScalarAlu, defineControl, defineVectorInteger, defineVectorFloat, defineDivision,
                            defineConversions, defineComparisons, defineDotProducts, defineCrossLane, defineMatrix,
                            defineScalarMemory, defineVectorMemory, defineLds})
    defineFamily(*this);
}

const InstructionSet &InstructionSet::of(const Gpu &gpu) {
  // Never destroyed, because a HIP program may launch from a static destructor.
  static auto &sets = *new std::map<const Gpu *, InstructionSet>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto known = sets.find(&gpu);
  return (known != sets.end() ? known : sets.emplace(&gpu, InstructionSet(gpu)).first)->second;
}

void InstructionSet::define(std::string_view mnemonic, Traits traits, Binder bind) {
  if (!byMnemonic.emplace(mnemonic, Definition{traits, std::move(bind)}).second)
    throw std::logic_error(std::string(mnemonic) + " is defined twice");
}

void InstructionSet::bind(Syntax &syntax, Instruction &instruction) const {
  const auto found = byMnemonic.find(syntax.mnemonic);
  if (found == byMnemonic.end()) failUnsupported("instruction " + syntax.mnemonic);
  instruction.traits = found->second.traits;
  instruction.copiesAgpr = syntax.mnemonic.starts_with("v_accvgpr_");
  found->second.bind(syntax, instruction);
  syntax.requireUnderstood();
}

} // namespace regwave::sim
