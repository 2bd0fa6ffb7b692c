// RDNA counts no wait states. Its manuals have two rules instead:
//
// - A WMMA must not take a factor from the result of a WMMA that is the last VALU instruction before it.
// - On RDNA4, once VALU has read a pair of SGPRs, a later write to the pair needs s_wait_alu before it is read.
#include "simulator/checks/checker.h"

#include <algorithm>
#include <bitset>

namespace regwave::sim {
namespace {

/// The writes that are guarded by one field of s_wait_alu.
enum Guard { BySalu, VccByValu, SgprByValu, GuardCount };

struct Field {
  uint32_t bits;
  const char *name;
};
constexpr Field Fields[GuardCount] = {{0x1, "sa_sdst"}, {0x2, "va_vcc"}, {0xe00, "va_sdst"}};

struct WaveState {
  const Footprint *matrix = nullptr; ///< The last VALU instruction, if it is one.
  uint64_t pairsReadByValu = 0;
  std::array<std::bitset<sgpr::M0>, GuardCount> unguarded;
  std::array<const Instruction *, sgpr::M0> writers;
};

bool isSgprOrVcc(const Use &use) { return use.isScalar() && use.end() <= FirstScalar + sgpr::M0; }
uint64_t pairOf(const Use &use) { return uint64_t{1} << (use.first - FirstScalar) / 2; }

class RdnaHazardChecker : public Checker {
public:
  RdnaHazardChecker(const Gpu &gpu, Collector &collector)
      : Checker("hazard", collector), guardsSgprs(gpu.architecture == Architecture::Rdna4) {}

  void workgroupStarted(std::span<const Wave> waves) override {
    states.resize(waves.size());
    for (WaveState &state : states) state.matrix = nullptr, state.pairsReadByValu = 0, state.unguarded = {};
  }

  void issued(const Wave &wave, const Footprint &footprint) override {
    WaveState &state = states[wave.index];
    if (footprint.is(kind::Matrix) && state.matrix) checkFactors(wave, *state.matrix, footprint);
    if (footprint.is(kind::Valu)) state.matrix = footprint.is(kind::Matrix) ? &footprint : nullptr;
    if (!guardsSgprs) return;

    // LLVM takes the first two to wait by themselves.
    if (footprint.is(kind::Smem | kind::Buffer | kind::WaitsForAll)) state.unguarded = {};
    if (footprint.is(kind::WaitsForAlu))
      for (unsigned guard = 0; guard < GuardCount; ++guard)
        if (!(footprint.firstWord & Fields[guard].bits)) state.unguarded[guard].reset();
    if (!footprint.is(kind::Salu | kind::Valu)) return;
    for (const Use &use : footprint.reads)
      if (isSgprOrVcc(use)) read(wave, state, footprint, use);
    // LLVM puts no wait between a call and a read of its return address.
    if (footprint.instruction->traits.unit == Unit::Branch) return;
    for (const Use &use : footprint.writes)
      if (isSgprOrVcc(use) && state.pairsReadByValu & pairOf(use)) write(state, footprint, use);
  }

private:
  void checkFactors(const Wave &wave, const Footprint &first, const Footprint &second) {
    for (const Use &use : second.reads)
      if (use.role != Role::Accumulator && use.overlaps(first.writes.front()))
        report(wave, second, std::nullopt, first.instruction, [&] {
          return "a WMMA's result is the next one's A, B or index (" + use.name() +
                 "): it needs v_nop or another VALU instruction between them";
        });
  }

  void read(const Wave &wave, WaveState &state, const Footprint &footprint, const Use &use) {
    // SALU waits for VALU's writes by itself.
    if (footprint.is(kind::Salu))
      state.unguarded[use.first >= FirstScalar + sgpr::Vcc ? VccByValu : SgprByValu].reset();
    else
      state.pairsReadByValu |= pairOf(use);
    for (unsigned each = use.first - FirstScalar; each < use.end() - FirstScalar; ++each)
      for (unsigned guard = 0; guard < GuardCount; ++guard) {
        if (!state.unguarded[guard][each]) continue;
        report(wave, footprint, std::nullopt, state.writers[each], [&] {
          return "an SGPR that VALU has read is written and read again (" + use.name() +
                 "): it needs s_wait_alu depctr_" + Fields[guard].name + "(0) between them";
        });
        state.unguarded[guard].reset();
      }
  }

  static void write(WaveState &state, const Footprint &footprint, const Use &use) {
    for (unsigned each = use.first - FirstScalar; each < use.end() - FirstScalar; ++each) {
      const Guard guard = footprint.is(kind::Salu) ? BySalu : each / 2 == sgpr::Vcc / 2 ? VccByValu : SgprByValu;
      for (unsigned other = 0; other < GuardCount; ++other) state.unguarded[other][each] = other == guard;
      state.writers[each] = footprint.instruction;
    }
  }

  const bool guardsSgprs;
  std::vector<WaveState> states;
};

} // namespace

std::unique_ptr<Checker> makeRdnaHazardChecker(const Launch &launch, Collector &collector) {
  return std::make_unique<RdnaHazardChecker>(*launch.module.code().gpu, collector);
}

} // namespace regwave::sim
