// CDNA does not stall for some results, so code must put enough other instructions in between:
//
//   v_readfirstlane_b32 s4, v0
//   global_load_dword v1, v2, s[4:5]    ; needs 5 wait states first
//
// An instruction is one wait state, and s_nop N is N + 1. Each wave keeps the recent instructions that open a rule of
// hazard_rules.cpp, and holds each new one against them.
#include "simulator/checks/checker.h"
#include "simulator/checks/hazard_rules.h"
#include "simulator/isa/rows.h"

#include "llvm/BinaryFormat/ELF.h"

#include <algorithm>

namespace regwave::sim {
namespace {

struct Recent {
  const Footprint *footprint;
  uint64_t opens;
  uint64_t end; ///< The wave's clock after it.
};

struct WaveState {
  uint64_t clock = 0; ///< In wait states.
  std::vector<Recent> recent;
  std::vector<const Footprint *> clause; ///< The scalar loads since any other instruction.
};

/// Whether the code may run where a page fault makes the hardware repeat a clause of loads.
bool allowsReplay(const CodeObject &code) {
  using namespace llvm::ELF;
  Elf64_Ehdr header;
  std::memcpy(&header, code.bytes.data(), sizeof header);
  const unsigned xnack = header.e_flags & EF_AMDGPU_FEATURE_XNACK_V4;
  return xnack == EF_AMDGPU_FEATURE_XNACK_ANY_V4 || xnack == EF_AMDGPU_FEATURE_XNACK_ON_V4;
}

class HazardChecker : public Checker {
public:
  HazardChecker(const CodeObject &code, Collector &collector)
      : Checker("hazard", collector), architecture(code.gpu->architecture), replays(allowsReplay(code)) {}

  void workgroupStarted(std::span<const Wave> waves) override {
    states.resize(waves.size());
    for (WaveState &state : states) state.recent.clear(), state.clause.clear();
  }

  void issued(const Wave &wave, const Footprint &footprint) override {
    WaveState &state = states[wave.index];
    const Instruction &instruction = *footprint.instruction;
    if (replays && instruction.traits.unit == Unit::ScalarMemory)
      extendClause(wave, state.clause, footprint);
    else
      state.clause.clear();

    const uint64_t start = state.clock;
    state.clock += instruction.traits.unit == Unit::Wait ? instruction.traits.cycles / 4 : 1;
    auto kept = state.recent.begin();
    for (Recent &first : state.recent) {
      if (const uint64_t rules = first.opens & footprint.closes)
        check(wave, first, footprint, rules, start - first.end);
      if (footprint.is(kind::Matrix)) supersede(first, footprint);
      if (state.clock - first.end < first.footprint->reach) *kept++ = first;
    }
    state.recent.erase(kept, state.recent.end());
    if (footprint.opens) state.recent.push_back({&footprint, footprint.opens, state.clock});
  }

private:
  /// An MFMA that accumulates in place cannot finish before the one before it, so only the later one counts.
  static void supersede(Recent &first, const Footprint &matrix) {
    if (!first.footprint->is(kind::Matrix)) return;
    const Use &earlier = first.footprint->writes.front(), &later = matrix.writes.front();
    const Use *accumulator = first.footprint->find(Role::Accumulator);
    const bool readsElsewhere = accumulator && accumulator->first != earlier.first;
    if (earlier.first == later.first && earlier.count == later.count)
      first.opens &= readsElsewhere ? accumulatorRule() : 0;
  }

  void check(const Wave &wave, const Recent &first, const Footprint &second, uint64_t rules, unsigned between) {
    forEachLane(rules, [&](unsigned index) {
      const HazardRule &rule = hazardRules()[index];
      const Use *shared = rule.conflict(*first.footprint, second);
      const unsigned needed = shared ? rule.waitStates(*first.footprint, architecture) : 0;
      if (between >= needed) return;
      report(wave, second, std::nullopt, first.footprint->instruction, [&] {
        return std::string(rule.description) + (shared->count ? " (" + shared->name() + ")" : "") + ": " +
               std::to_string(between) + " of " + std::to_string(needed) + " wait states";
      });
    });
  }

  void extendClause(const Wave &wave, std::vector<const Footprint *> &clause, const Footprint &load) {
    auto spoils = [](const Footprint *writer, const Footprint *reader) {
      return !writer->writes.empty() &&
             std::ranges::any_of(reader->reads, [&](const Use &use) { return use.overlaps(writer->writes.front()); });
    };
    for (const Footprint *earlier : clause)
      for (const auto &[writer, reader] : {std::pair{&load, earlier}, {&load, &load}, {earlier, earlier}})
        if (spoils(writer, reader))
          report(wave, load, std::nullopt, earlier->instruction, [&] {
            return "a clause of scalar loads overwrites its own address (" + writer->writes.front().name() +
                   "), so it cannot be replayed after a page fault";
          });
    clause.push_back(&load);
  }

  const Architecture architecture;
  const bool replays;
  std::vector<WaveState> states;
};

} // namespace

std::unique_ptr<Checker> makeHazardChecker(const Launch &launch, Collector &collector) {
  return std::make_unique<HazardChecker>(launch.module.code(), collector);
}

} // namespace regwave::sim
