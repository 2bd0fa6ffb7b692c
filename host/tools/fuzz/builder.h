// Writes a function twice at once: as LLVM IR, and as steps of the host's reference.
//
// Every value that a scope leaves in `live` is folded into `hash` when the scope ends. That keeps registers full, and
// carries any wrong value to the kernel's result.
#pragma once

#include "host/tools/fuzz/reference.h"
#include "target/gpu.h"

#include <memory>
#include <random>

namespace regwave::fuzz {

class Builder;
using Statement = void (*)(Builder &);
using Samples = std::vector<u128>;

/// What the functions of one kernel share.
struct Program {
  unsigned below(unsigned bound) { return random() % bound; }
  bool oneIn(unsigned chances) { return below(chances) == 0; }
  template <class T> T oneOf(std::initializer_list<T> choices) { return choices.begin()[below(choices.size())]; }
  const auto &among(const auto &choices) { return choices[below(std::size(choices))]; }

  unsigned addSlots(unsigned count);
  Value constant(u32 number);
  /// Each element is the next of `elements`, in turn.
  Value constant(const Format &format, const Samples &elements);
  /// Stands for a flag such as `nsw`, which the IR keeps only if the reference leaves `*holds` true.
  std::string promise(const char *flag, std::shared_ptr<bool> holds);
  void settlePromises();
  /// A new global name, which no other kernel of a campaign has.
  std::string symbol(const std::string &stem);

  const Gpu &gpu;
  std::mt19937_64 random;
  std::string name;
  unsigned waveSize = 64;
  unsigned vgprs = 256; ///< What the attributes leave each function.
  bool limitsSgprs = false;
  bool hasSignallingNans = false; ///< LLVM leaves open what `minnum` and `maxnum` make of one.
  u32 perturbation = 0;           ///< The seed with which the simulator moves approximate results.
  std::string attributes{}, inputType{};
  std::vector<Statement> statements{}; ///< Each kernel draws on a few kinds only, so that rare mixes come up.
  int linesLeft = 0;
  int clobbersLeft = 2; ///< Each takes as long to compile as dozens of lines.
  std::string definitions{};
  std::vector<Lanes> slots{};
  std::string tables{}; ///< What the input holds after its random dwords.
  std::vector<std::pair<const char *, std::shared_ptr<bool>>> promises{};
  unsigned symbols = 0;
};

/// A private array. The reference has a slot for each element.
struct Array {
  std::string name;
  unsigned slot, count, bits;
};

/// What holds at one point of a function. It is restored when a scope ends.
struct Context {
  Values live{};
  Values invariants{}; ///< The same in every work-item, so that a branch on one leaves the workgroup whole.
  std::vector<Array> arrays{};
  unsigned markedDwords = 0;
  unsigned depth = 0, loopDepth = 0;
  bool isWhole = false; ///< Every work-item is active.
};

using LaneFunction = std::function<u32(u32, u32, u32)>;

/// One element of each operand.
struct Elements {
  u128 a, b, c;
  unsigned bits; ///< Of the first.

  i128 signedA() const { return signExtended(a, bits); }
  i128 signedB() const { return signExtended(b, bits); }
};
using ElementFunction = std::function<u128(const Elements &)>;

class Builder {
public:
  /// `callDepth` is 0 for the kernel.
  Builder(Program &program, unsigned callDepth) : program(program), callDepth(callDepth) {}

  Value newValue(unsigned width = 1, bool isUniform = false);
  Value newValue(const Format &format, bool isUniform = false);
  /// In `lines`, "%." stands for the name of `result`, and so "%.x" for a temporary. "$0" is the first operand's name,
  /// "#0" its type and name, and "#." the result's type.
  void emit(std::string_view lines, const Value &result = {}, const Values &operands = {});
  void step(Step action) { steps.push_back(std::move(action)); }
  /// An operation on up to three values of one width, element by element.
  Value compute(std::string_view lines, const Values &operands, LaneFunction meaning);
  /// The same, for any formats.
  Value compute(const Format &format, std::string_view lines, const Values &operands, ElementFunction meaning);

  std::string newLabel() { return "b" + std::to_string(++names); }
  void startBlock(const std::string &label);
  /// The steps that `write` adds, which are then not part of the enclosing ones.
  Steps record(const std::function<void()> &write);

  /// A live value of this width. There is always one of width 1; for another, `otherwise` stands in.
  Value pick();
  Value pickLike(const Value &otherwise);
  Value pickUniform();
  void keep(const Value &value) { context.live.push_back(value); }
  void fold(const Value &value);
  void writeStatements(unsigned most);
  /// Runs `write`, folds what it keeps and restores the context.
  void scope(const std::function<void()> &write);

  Program &program;
  const unsigned callDepth;
  Context context;
  Value item, hash;
  std::string allocas, text, block = "entry";
  Steps steps;

private:
  Value pickIf(const std::function<bool(const Value &)> &fits, const Value &otherwise);

  unsigned names = 0, folds = 0;
};

} // namespace regwave::fuzz
