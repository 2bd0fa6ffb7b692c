// A load writes its registers at some time after it issues, and only a wait says that it has:
//
//   global_load_dword v1, v0, s[0:1]
//   v_add_f32 v2, v1, v1                ; needs s_waitcnt vmcnt(0) first
//
// Each wave keeps the operations that no wait has covered. A wait for N covers one if N is 0, or if N later operations
// on that counter must complete after it. Using the registers of an uncovered one is a finding. So is using the LDS
// that it writes: in its own wave if it comes from global memory, and in another wave across a barrier.
#include "simulator/checks/checker.h"
#include "simulator/isa/rows.h"

#include <algorithm>

namespace regwave::sim {
namespace {

constexpr unsigned bitOf(Counter counter) { return 1 << static_cast<unsigned>(counter); }

/// No counter goes higher: the hardware holds back the next operation instead.
constexpr unsigned MostOutstanding = 63;

struct Counting {
  unsigned counters = 0; ///< A bit for each that it raises.
  bool inOrder = true;   ///< With the others on those counters that are.
};

struct Operation {
  const Footprint *footprint;
  Counting counting;                          ///< A counter's bit is cleared when a wait covers it.
  std::array<uint32_t, CounterCount> tickets; ///< How many had been issued in order, itself included.
};

struct LdsWrite {
  Operation operation;
  unsigned wave, bytes;
  uint64_t lanes;
  std::array<uint32_t, MaxLanes> addresses;

  std::optional<unsigned> laneOverlapping(const MemoryAccess &access) const {
    uint32_t lowest = ~0u, highest = 0;
    forEachLane(lanes, [&](unsigned lane) {
      lowest = std::min(lowest, addresses[lane]), highest = std::max(highest, addresses[lane]);
    });
    for (uint64_t rest = access.lanes; rest; rest &= rest - 1) {
      const uint64_t start = access.addresses[std::countr_zero(rest)], end = start + access.bytesPerLane;
      if (end <= lowest || start >= highest + bytes) continue;
      bool overlaps = false;
      forEachLane(lanes, [&](unsigned lane) { overlaps |= addresses[lane] < end && start < addresses[lane] + bytes; });
      if (overlaps) return std::countr_zero(rest);
    }
    return std::nullopt;
  }
};

struct WaveState {
  std::array<uint32_t, CounterCount> issued{};
  std::vector<Operation> loads;
  std::vector<LdsWrite> ldsWrites;
  std::array<uint8_t, RegisterCount> loadsInto{};
  unsigned loadsToLds = 0; ///< Among `ldsWrites`.

  /// Returns whether all of its counters are now covered.
  bool cover(Operation &operation, const WaitCounts &wait) const {
    for (unsigned counter = 0; counter < CounterCount; ++counter) {
      const unsigned limit = std::min<unsigned>(wait.limits[counter], MostOutstanding);
      if (limit == 0 || (operation.counting.inOrder && issued[counter] - operation.tickets[counter] >= limit))
        operation.counting.counters &= ~(1 << counter);
    }
    return operation.counting.counters == 0;
  }

  void count(const Footprint &load, int change) {
    const Use &result = load.writes.front();
    for (unsigned each = result.first; each < result.end(); ++each) loadsInto[each] += change;
  }

  template <class IsDone> void retireLoads(IsDone isDone) {
    auto kept = loads.begin();
    for (Operation &load : loads)
      if (isDone(load))
        count(*load.footprint, -1);
      else
        *kept++ = load;
    loads.erase(kept, loads.end());
  }

  void wait(const WaitCounts &counts) {
    retireLoads([&](Operation &load) { return cover(load, counts); });
    for (LdsWrite &write : ldsWrites)
      if (cover(write.operation, counts)) loadsToLds -= write.operation.footprint->is(kind::LoadsToLds);
    std::erase_if(ldsWrites, [](const LdsWrite &write) { return write.operation.counting.counters == 0; });
  }

  bool isLoading(const Uses &uses) const {
    for (const Use &use : uses)
      for (unsigned each = use.first; each < use.end(); ++each)
        if (loadsInto[each]) return true;
    return false;
  }
};

class WaitcntChecker : public Checker {
public:
  WaitcntChecker(const Gpu &gpu, Collector &collector) : Checker("waitcnt", collector), gpu(gpu) {}

  void workgroupStarted(std::span<const Wave> started) override {
    waves = started;
    states.resize(waves.size());
    for (WaveState &state : states) state.wait({{0, 0, 0, 0}});
    acrossBarrier.clear();
  }

  void issued(const Wave &wave, const Footprint &footprint) override {
    WaveState &state = states[wave.index];
    if (!state.loads.empty() && (state.isLoading(footprint.reads) || state.isLoading(footprint.writes)))
      checkRegisters(wave, state, footprint);
    if (footprint.is(kind::Smem | kind::Vmem | kind::Lds | kind::WritesBack | kind::Invalidates))
      start(state, footprint);
    else if (footprint.is(kind::WaitsForAll))
      state.wait({{0, 0, 0, 0}});
    else if (footprint.instruction->wait.limits != WaitCounts().limits)
      state.wait(footprint.instruction->wait);
  }

  void accessed(const Wave &wave, const Footprint &footprint, const MemoryAccess &access) override {
    if (access.space != AddressSpace::Lds) return;
    WaveState &state = states[wave.index];
    for (const LdsWrite &write : acrossBarrier)
      if (write.wave != wave.index) checkLds(wave, footprint, access, write);
    // LDS instructions keep their order, and so do loads into LDS, but the two pass each other.
    if (state.loadsToLds && !footprint.is(kind::LoadsToLds))
      for (const LdsWrite &write : state.ldsWrites)
        if (write.operation.footprint->is(kind::LoadsToLds)) checkLds(wave, footprint, access, write);
    if (access.kind == AccessKind::Load) return;

    // A loop that stores and never waits must not grow the list. Older ones are covered by now, or as good as.
    if (state.ldsWrites.size() >= 4 * MostOutstanding) {
      state.ldsWrites.erase(state.ldsWrites.begin(), state.ldsWrites.end() - 2 * MostOutstanding);
      state.loadsToLds = std::ranges::count_if(
          state.ldsWrites, [](const LdsWrite &write) { return write.operation.footprint->is(kind::LoadsToLds); });
    }
    LdsWrite &write = state.ldsWrites.emplace_back(LdsWrite{latest, wave.index, access.bytesPerLane, access.lanes, {}});
    std::ranges::copy(access.addresses, write.addresses.begin());
    if (footprint.is(kind::Flat)) write.operation.counting.counters = bitOf(Counter::Lds);
    state.loadsToLds += footprint.is(kind::LoadsToLds);
  }

  void barrierReleased() override {
    acrossBarrier.clear();
    for (const Wave &wave : waves) {
      const std::vector<LdsWrite> &writes = states[wave.index].ldsWrites;
      if (wave.state != Wave::State::Ended) acrossBarrier.insert(acrossBarrier.end(), writes.begin(), writes.end());
    }
  }

private:
  Counting countingOf(const Footprint &footprint) const {
    if (footprint.is(kind::Smem))
      return {bitOf(gpu.architecture == Architecture::Rdna4 ? Counter::ScalarMemory : Counter::Lds), false};
    if (footprint.is(kind::WritesBack | kind::Invalidates))
      return {bitOf(footprint.is(kind::WritesBack) && !gpu.isCdna() ? Counter::Stores : Counter::VectorMemory)};
    const unsigned own = bitOf(footprint.instruction->counter);
    return footprint.is(kind::Flat) ? Counting{own | bitOf(Counter::Lds), !gpu.isCdna()} : Counting{own};
  }

  void start(WaveState &state, const Footprint &footprint) {
    const Counting counting = countingOf(footprint);
    for (unsigned counter = 0; counter < CounterCount; ++counter)
      state.issued[counter] += counting.inOrder && (counting.counters >> counter & 1);
    latest = {&footprint, counting, state.issued};
    if (footprint.writes.empty()) return;
    if (state.loads.size() > 2 * MostOutstanding) state.wait({});
    state.loads.push_back(latest);
    state.count(footprint, 1);
  }

  /// Whether the second's result is sure to arrive after the first's. RDNA4 keeps only its counter in order.
  bool landInOrder(const Footprint &first, const Footprint &second) const {
    if (first.is(kind::Lds)) return second.is(kind::Lds);
    return first.is(kind::Vmem) && second.is(kind::Vmem) && !first.is(kind::Flat) && !second.is(kind::Flat) &&
           gpu.architecture != Architecture::Rdna4;
  }

  /// A load that is reported counts as done, so that one missing wait is one finding.
  void checkRegisters(const Wave &wave, WaveState &state, const Footprint &footprint) {
    state.retireLoads([&](Operation &load) {
      if (state.cover(load, {})) return true;
      const Use &result = load.footprint->writes.front();
      auto touches = [&](const Use &use) { return use.overlaps(result); };
      const bool reads = std::ranges::any_of(footprint.reads, touches);
      if (!reads && (std::ranges::none_of(footprint.writes, touches) || landInOrder(*load.footprint, footprint)))
        return false;
      report(wave, footprint, std::nullopt, load.footprint->instruction, [&] {
        return result.name() + " is " + (reads ? "read" : "overwritten") +
               " while a load may still write it; it needs " + neededWait(state, load);
      });
      return true;
    });
  }

  void checkLds(const Wave &wave, const Footprint &footprint, const MemoryAccess &access, const LdsWrite &write) {
    const std::optional<unsigned> lane = write.laneOverlapping(access);
    if (!lane) return;
    report(wave, footprint, lane, write.operation.footprint->instruction, [&] {
      const std::string place = "LDS offset " + std::to_string(access.addresses[*lane]);
      if (write.wave == wave.index)
        return place + " is used while a load may still write it; it needs " +
               neededWait(states[wave.index], write.operation);
      return place + " is used while wave " + std::to_string(write.wave) +
             " may still write it; that wave did not wait for the write before the barrier";
    });
  }

  /// Only loads are named, so the counter of stores never is.
  std::string neededWait(const WaveState &state, const Operation &load) const {
    const bool isSplit = gpu.architecture == Architecture::Rdna4;
    constexpr std::array Joint = {"vmcnt", "vscnt", "lgkmcnt", ""}, Split = {"loadcnt", "storecnt", "dscnt", "kmcnt"};
    std::string text;
    for (unsigned counter = 0; counter < CounterCount; ++counter) {
      if (!(load.counting.counters >> counter & 1)) continue;
      const std::string limit =
          std::to_string(load.counting.inOrder ? state.issued[counter] - load.tickets[counter] : 0);
      if (isSplit)
        text += (text.empty() ? "s_wait_" : " and s_wait_") + (Split[counter] + (" " + limit));
      else
        text += (text.empty() ? "s_waitcnt " : " ") + (Joint[counter] + ("(" + limit + ")"));
    }
    return text;
  }

  const Gpu &gpu;
  std::span<const Wave> waves;
  std::vector<WaveState> states;
  std::vector<LdsWrite> acrossBarrier; ///< Those that were not covered at the last barrier.
  Operation latest{};
};

} // namespace

std::unique_ptr<Checker> makeWaitcntChecker(const Launch &launch, Collector &collector) {
  return std::make_unique<WaitcntChecker>(*launch.module.code().gpu, collector);
}

} // namespace regwave::sim
