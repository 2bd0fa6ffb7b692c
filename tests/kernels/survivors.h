// Why a deleted wait or s_nop may go unreported. It is a second opinion: it shares no code with the checks, and works
// from the instructions' text with a plain queue for each counter.
#pragma once

#include "simulator/decode/syntax.h"
#include "simulator/instruction.h"

#include <deque>
#include <map>
#include <set>

namespace regwave::testing {

struct Step {
  explicit Step(const sim::Instruction &instruction);

  const sim::Instruction &instruction;
  sim::Syntax syntax;
  bool isMemory, isLoad, isFlat;
};

/// Follows a launch from which one instruction is deleted.
class Witness {
public:
  explicit Witness(const sim::Instruction &deleted) : deleted(deleted) {}

  void start(size_t waveCount) { waves.assign(waveCount, {}); }
  void follow(const sim::Wave &wave, const Step &step);

  /// Empty if the deletion should have been reported.
  std::string_view reason() const;
  /// The instructions around it, each on a new line.
  std::string context() const;

  const sim::Instruction &deleted;

private:
  struct Queued {
    const Step *step;
    bool isExposed = false; ///< The deleted wait would have covered it.
  };
  /// A write to an SGPR whose pair VALU has read.
  struct SgprWrite {
    std::string_view field; ///< Of s_wait_alu.
    bool isExposed = false;
  };
  struct WaveState {
    std::set<unsigned> pairsRead;
    std::map<unsigned, SgprWrite> sgprWrites;
    std::array<std::deque<Queued>, sim::CounterCount> queues;
    const Step *previous = nullptr;
    bool isJustAfter = false;
  };

  void wait(WaveState &state, const sim::Instruction &instruction);
  void followSgprs(WaveState &state, const Step &step);
  void checkUses(const WaveState &state, const Step &step);

  std::vector<WaveState> waves;
  const Step *before = nullptr, *after = nullptr;
  bool coversLoad = false, coversStore = false, isUsed = false;
};

} // namespace regwave::testing
