// RDNA counts no wait states, but it fails to stall for some results of the last few VALU instructions:
//
//   v_exp_f32 v1, v0
//   v_add_f32 v2, v1, v1                ; on RDNA3, needs s_waitcnt_depctr depctr_va_vdst(0) first
//
// Each wave keeps those instructions, and each rule looks through them. The manuals have only the rule for WMMA. The
// others are errata that LLVM works around.
#include "simulator/checks/hazard.h"

#include <algorithm>

namespace regwave::sim {
namespace {

using enum Architecture;

struct Recent {
  const Footprint *footprint = nullptr;
  uint64_t end = 0;          ///< The wave's clock after it.
  bool precedesExec = false; ///< SALU has written EXEC between it and the next VALU instruction.
};

struct History {
  std::array<Recent, 8> valu; ///< The latest first.
  unsigned unfinished = 0;    ///< How many of them no wait for va_vdst has covered.
  const Footprint *previous = nullptr;
  const Footprint *working = nullptr; ///< The last VALU instruction but v_nop, which the hardware discards.
  uint64_t clock = 0;                 ///< In instructions.
  uint64_t delayedUntil = 0;          ///< The end of the reach of the last s_delay_alu.
};

/// The earlier instruction of a broken rule, and the registers that it is about.
struct Conflict {
  const Footprint *cause = nullptr;
  const Use *shared = nullptr;
};

bool writesExec(const Footprint &footprint) { return footprint.writes.overlapping({FirstScalar + sgpr::Exec, 2}); }

const Use *sourceFrom(const Footprint &writer, const Footprint &reader) {
  for (const Use &use : reader.reads)
    if (use.isVectorSource() && writer.writes.overlapping(use)) return &use;
  return nullptr;
}

Conflict takesWmmaResultAsFactor(const History &history, const Footprint &wmma) {
  const Footprint *last = history.valu[0].footprint;
  if (!last || !last->is(kind::Matrix)) return {};
  const Use *factor =
      wmma.reads.overlapping(last->writes.front(), [](const Use &use) { return use.role != Role::Accumulator; });
  return factor ? Conflict{last, factor} : Conflict();
}

Conflict followsCmpx(const History &history, const Footprint &) {
  const Footprint *last = history.working;
  return {last && last->is(kind::Compare) && writesExec(*last) ? last : nullptr};
}

Conflict followsNoNop(const History &history, const Footprint &) {
  const Footprint *previous = history.previous;
  return {previous && (!previous->is(kind::Nop) || previous->is(kind::Valu)) ? previous : nullptr};
}

Conflict usesTranscendental(const History &history, const Footprint &reader) {
  constexpr unsigned MostValu = 5, MostTranscendentals = 1;
  unsigned transcendentals = 0;
  for (unsigned between = 0; between < std::min(history.unfinished, MostValu + 1); ++between) {
    const Footprint &earlier = *history.valu[between].footprint;
    if (!earlier.is(kind::Trans)) continue;
    if (const Use *source = sourceFrom(earlier, reader)) return {&earlier, source};
    if (++transcendentals > MostTranscendentals) break;
  }
  return {};
}

/// One source is written just before SALU writes EXEC, and another just after.
Conflict straddlesExecWrite(const History &history, const Footprint &reader) {
  constexpr unsigned MostAfterSecond = 4, MostBetweenWrites = 2;
  std::optional<unsigned> second;
  bool isBeforeExec = false;
  unsigned written = 0; // A bit for each read.
  for (unsigned age = 0; age < history.unfinished; ++age) {
    if (second ? age > *second + 1 + MostBetweenWrites : age > MostAfterSecond) break;
    const Recent &earlier = history.valu[age];
    isBeforeExec |= second && earlier.precedesExec;
    for (const Use &use : reader.reads) {
      const unsigned bit = 1 << (&use - reader.reads.begin());
      if (written & bit || !use.isVectorSource() || !earlier.footprint->writes.overlapping(use)) continue;
      if (isBeforeExec) return {earlier.footprint, &use};
      written |= bit;
      if (!second) second = age;
    }
  }
  return {};
}

/// How long the lost interlock leaves a result exposed is not published. So this reports only what is surely too early:
/// a use within VALU's latency, with no s_delay_alu that could apply to it.
Conflict losesInterlock(const History &history, const Footprint &dual) {
  constexpr unsigned Latency = 4;
  if (history.clock < history.delayedUntil) return {};
  for (const Use &use : dual.reads) {
    const auto sharesPort = [&](const Use &other) {
      return &other != &use && !other.isScalar() && other.indexingBit == use.indexingBit &&
             other.first % 2 == use.first % 2;
    };
    if (use.isScalar() || use.indexingBit > 1 || std::ranges::none_of(dual.reads, sharesPort)) continue;
    for (const Recent &earlier : std::span(history.valu).first(history.unfinished))
      if (history.clock - earlier.end < Latency - 1 && earlier.footprint->writes.overlapping(use))
        return {earlier.footprint, &use};
  }
  return {};
}

struct Rule {
  Hardware hardware;
  uint64_t kinds; ///< Of the later instruction.
  Conflict (*find)(const History &, const Footprint &);
  const char *description, *remedy;
};

constexpr const char *WaitForValu = "s_waitcnt_depctr depctr_va_vdst(0)";

// clang-format off
constexpr Rule Rules[] = {
  {{Rdna3, Rdna4}, kind::Matrix, takesWmmaResultAsFactor,
   "a WMMA's result is the next one's A, B or index", "v_nop or another VALU instruction"},
  {{Rdna3, Rdna4}, kind::Permlane, followsCmpx, "v_cmpx, then v_permlane", "a VALU instruction other than v_nop"},
  {{Rdna3, Rdna4}, kind::FreesVgprs, followsNoNop, "VGPRs are freed straight after another instruction", "s_nop"},
  {{Rdna3, Rdna3}, kind::Valu, usesTranscendental, "a transcendental writes a VGPR, then VALU reads it", WaitForValu},
  {{Rdna3, Rdna3, 64}, kind::Valu, straddlesExecWrite,
   "VALU reads results from just before and just after a write of EXEC", WaitForValu},
  {{Rdna3, Rdna3}, kind::Dual, losesInterlock,
   "a dual instruction reads a new result, and its other half a VGPR of the same parity", WaitForValu},
};
// clang-format on

void record(History &history, const Footprint &footprint) {
  const Traits &traits = footprint.instruction->traits;
  history.clock += traits.unit == Unit::Wait ? traits.cycles / 4 : 1;
  history.previous = &footprint;
  if (footprint.is(kind::Valu)) {
    std::shift_right(history.valu.begin(), history.valu.end(), 1);
    history.valu[0] = {&footprint, history.clock};
    history.unfinished = std::min<unsigned>(history.unfinished + 1, history.valu.size());
    if (!footprint.is(kind::Nop)) history.working = &footprint;
  } else if (footprint.is(kind::Vmem | kind::Lds | kind::PassesMemoryPipe) || footprint.limit(VaVdst) == 0) {
    history.unfinished = 0;
  } else if (footprint.is(kind::DelaysAlu)) {
    constexpr unsigned FurthestDelayed = 6;
    history.delayedUntil = history.clock + FurthestDelayed;
  } else if (footprint.is(kind::Salu) && writesExec(footprint)) {
    history.valu[0].precedesExec = true;
  }
}

class ForwardingChecker : public Checker {
public:
  ForwardingChecker(const Launch &launch, Collector &collector) : Checker("hazard", collector) {
    for (const Rule &rule : Rules)
      if (rule.hardware.runs(launch)) rules.push_back(&rule);
  }

  void workgroupStarted(std::span<const Wave> waves) override { histories.assign(waves.size(), {}); }

  void issued(const Wave &wave, const Footprint &footprint) override {
    History &history = histories[wave.index];
    for (const Rule *rule : rules) {
      if (!footprint.is(rule->kinds)) continue;
      if (const Conflict conflict = rule->find(history, footprint); conflict.cause)
        report(wave, footprint, std::nullopt, conflict.cause->instruction, [&] {
          return rule->description + (conflict.shared ? " (" + conflict.shared->name() + ")" : "") + ": it needs " +
                 rule->remedy + " between them";
        });
    }
    record(history, footprint);
  }

private:
  std::vector<const Rule *> rules;
  std::vector<History> histories;
};

} // namespace

std::unique_ptr<Checker> makeForwardingChecker(const Launch &launch, Collector &collector) {
  return std::make_unique<ForwardingChecker>(launch, collector);
}

} // namespace regwave::sim
