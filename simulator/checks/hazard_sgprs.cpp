// On RDNA, VALU's read of an SGPR can hide a later write of it from the hardware's interlock:
//
//   v_cndmask_b32 v2, 1, 2, s[6:7]
//   s_mov_b64 s[6:7], 3
//   v_cndmask_b32 v3, v2, 4, s[6:7]     ; needs a wait for sa_sdst first
//
// On RDNA3 that takes a wave64 lane mask, and lasts until the register is next written. On RDNA4 any read does it, to
// the register's whole pair and for good.
#include "simulator/checks/hazard.h"

#include <bitset>

namespace regwave::sim {
namespace {

using Sgprs = std::bitset<sgpr::M0>;

/// The writes that one counter guards.
enum Guard { BySalu, VccByValu, SgprByValu, GuardCount };
constexpr AluCounter Counters[GuardCount] = {SaSdst, VaVcc, VaSdst};

struct WaveState {
  Sgprs exposed; ///< A write of these would be hidden.
  std::array<Sgprs, GuardCount> unguarded;
  std::array<const Instruction *, sgpr::M0> writers;
  unsigned ldsNops = 0; ///< In a row.
};

/// Calls `visit` with the number of each SGPR and each half of VCC.
void forEachSgpr(const Use &use, auto visit) {
  if (use.isScalar() && use.end() <= FirstScalar + sgpr::M0)
    for (unsigned each = use.first - FirstScalar; each < use.end() - FirstScalar; ++each) visit(each);
}

Guard guardOfValu(unsigned scalar) { return scalar / 2 == sgpr::Vcc / 2 ? VccByValu : SgprByValu; }

class SgprChecker : public Checker {
public:
  SgprChecker(const char *exposure, const char *wait, Collector &collector)
      : Checker("hazard", collector), exposure(exposure), wait(wait) {}

  void workgroupStarted(std::span<const Wave> waves) override {
    states.resize(waves.size());
    for (WaveState &state : states) state.exposed.reset(), state.unguarded = {}, state.ldsNops = 0;
  }

  void issued(const Wave &wave, const Footprint &footprint) override {
    WaveState &state = states[wave.index];
    // LLVM takes the first two to wait by themselves.
    const bool waitsForAll = footprint.is(kind::Smem | kind::Buffer | kind::WaitsForAll);
    if (waitsForAll || footprint.is(kind::WaitsForAlu))
      for (unsigned guard = 0; guard < GuardCount; ++guard)
        if (waitsForAll || footprint.limit(Counters[guard]) == 0) state.unguarded[guard].reset();
    if (footprint.is(kind::Salu | kind::Valu))
      for (const Use &use : footprint.reads) read(wave, state, footprint, use);
    follow(wave, state, footprint);
  }

protected:
  /// Keeps `exposed` up to date, and calls write() at the right point.
  virtual void follow(const Wave &wave, WaveState &state, const Footprint &footprint) = 0;

  static void write(WaveState &state, const Footprint &footprint) {
    // LLVM puts no wait between a call and a read of its return address.
    if (!footprint.is(kind::Salu | kind::Valu) || footprint.is(kind::Jumps)) return;
    for (const Use &use : footprint.writes)
      forEachSgpr(use, [&](unsigned each) {
        if (!state.exposed[each]) return;
        const Guard guard = footprint.is(kind::Salu) ? BySalu : guardOfValu(each);
        for (unsigned other = 0; other < GuardCount; ++other) state.unguarded[other][each] = other == guard;
        state.writers[each] = footprint.instruction;
      });
  }

private:
  void read(const Wave &wave, WaveState &state, const Footprint &footprint, const Use &use) {
    forEachSgpr(use, [&](unsigned each) {
      // SALU waits for VALU's writes by itself.
      if (footprint.is(kind::Salu)) state.unguarded[guardOfValu(each)].reset();
      for (unsigned guard = 0; guard < GuardCount; ++guard) {
        if (!state.unguarded[guard][each]) continue;
        report(wave, footprint, std::nullopt, state.writers[each], [&] {
          return std::string("an SGPR that VALU has read") + exposure + " is written and read again (" + use.name() +
                 "): it needs " + wait + " depctr_" + Counters[guard].name + "(0) between them";
        });
        state.unguarded[guard].reset();
      }
    });
  }

  const char *exposure, *wait;
  std::vector<WaveState> states;
};

class MaskWriteChecker : public SgprChecker {
public:
  explicit MaskWriteChecker(Collector &collector) : SgprChecker(" as a lane mask", "s_waitcnt_depctr", collector) {}

  void follow(const Wave &, WaveState &state, const Footprint &footprint) override {
    write(state, footprint);
    for (const Use &use : footprint.writes) forEachSgpr(use, [&](unsigned each) { state.exposed.reset(each); });
    // What ends the exposure is not published. LLVM takes it to last as long as the function, and no longer.
    if (footprint.is(kind::Jumps)) state.exposed.reset();
    if (!footprint.is(kind::ReadsMask)) return;
    const Use *mask = nullptr;
    for (const Use &use : footprint.reads)
      if (use.isScalar() && use.count == 2) mask = &use;
    if (mask) forEachSgpr(*mask, [&](unsigned each) { state.exposed.set(each); });
  }
};

class SgprReadChecker : public SgprChecker {
public:
  explicit SgprReadChecker(Collector &collector) : SgprChecker("", "s_wait_alu", collector) {}

  void follow(const Wave &wave, WaveState &state, const Footprint &footprint) override {
    // A ds_nop for every eight lanes flushes what VALU has read.
    state.ldsNops = footprint.is(kind::Nop) && footprint.is(kind::PassesMemoryPipe) ? state.ldsNops + 1 : 0;
    if (state.ldsNops >= wave.size / 8) state.exposed.reset();
    if (footprint.is(kind::Valu))
      for (const Use &use : footprint.reads)
        forEachSgpr(use, [&](unsigned each) { state.exposed.set(each).set(each ^ 1); });
    write(state, footprint);
  }
};

} // namespace

std::unique_ptr<Checker> makeMaskWriteChecker(const Launch &, Collector &collector) {
  return std::make_unique<MaskWriteChecker>(collector);
}

std::unique_ptr<Checker> makeSgprReadChecker(const Launch &, Collector &collector) {
  return std::make_unique<SgprReadChecker>(collector);
}

} // namespace regwave::sim
