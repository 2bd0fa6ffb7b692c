#include "simulator/observers/approximations.h"

#include "simulator/decode/syntax.h"
#include "simulator/instruction.h"

namespace regwave::sim {
namespace {

class ApproximationListener : public Listener {
public:
  explicit ApproximationListener(Approximations &owner) : owner(owner) {}

  void issued(const Wave &, const Instruction &instruction) override {
    if (instruction.traits.accuracy == Accuracy::Approximate) ++counts[&instruction];
  }

  void finished() override {
    for (const auto &[instruction, count] : counts) owner.executed[Syntax(instruction->text, 0).mnemonic] += count;
  }

private:
  Approximations &owner;
  std::map<const Instruction *, uint64_t> counts;
};

} // namespace

std::unique_ptr<Listener> Approximations::listen(const Launch &) {
  return std::make_unique<ApproximationListener>(*this);
}

} // namespace regwave::sim
