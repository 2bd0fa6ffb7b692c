// In RDNA4's expert scheduling mode, the hardware no longer orders VALU and memory instructions by their VGPRs:
//
//   v_mov_b32 v1, 0
//   global_store_b32 v0, v1, s[0:1]     ; needs s_wait_alu depctr_va_vdst(0) first
//   v_mov_b32 v1, 1                     ; needs s_wait_alu depctr_vm_vsrc(0) first
//
// va_vdst counts unfinished VALU instructions, and vm_vsrc memory instructions that have yet to read their VGPRs. Each
// is shared by pipes that pass one another, so a wait for N covers an instruction if N later ones took its pipe.
#include "simulator/checks/hazard.h"

#include <algorithm>
#include <deque>

namespace regwave::sim {
namespace {

constexpr unsigned SchedulingModeRegister = 26, ModeBits = 3, ExpertMode = 2;

enum Pipe { Core, Transcendental, Double, Matrix, Flat, Buffer, Lds, PipeCount };

Pipe pipeOf(const Footprint &footprint) {
  if (footprint.is(kind::Matrix | kind::Dot)) return Matrix;
  if (footprint.is(kind::Trans)) return Transcendental;
  if (footprint.is(kind::Valu)) return footprint.is(kind::Double) && !footprint.is(kind::Compare) ? Double : Core;
  return footprint.is(kind::Lds | kind::Nop) ? Lds : footprint.is(kind::Buffer) ? Buffer : Flat;
}

/// Whether a memory instruction or a fence raises that counter.
bool raises(const Footprint &footprint, Counter counter) {
  if (footprint.is(kind::WritesBack)) return counter == Counter::Stores;
  if (footprint.is(kind::Invalidates)) return counter == Counter::VectorMemory;
  return footprint.is(kind::Vmem | kind::Lds) &&
         (counter == footprint.instruction->counter || (counter == Counter::Lds && footprint.is(kind::Flat)));
}

const AluCounter &counterOf(unsigned pipe) { return pipe < Flat ? VaVdst : VmVsrc; }

struct Unfinished {
  const Footprint *footprint;
  std::array<uint32_t, CounterCount> tickets; ///< How many each counter had counted, itself included.
};

struct WaveState {
  bool isExpert = false;
  std::array<std::deque<Unfinished>, PipeCount> pipes; ///< The oldest first.
  std::array<uint32_t, CounterCount> counted{};

  void keepLast(unsigned pipe, size_t count) {
    if (pipes[pipe].size() > count) pipes[pipe].erase(pipes[pipe].begin(), pipes[pipe].end() - count);
  }

  void start(const Footprint &footprint) {
    const Pipe pipe = pipeOf(footprint);
    for (unsigned counter = 0; counter < CounterCount; ++counter)
      counted[counter] += raises(footprint, static_cast<Counter>(counter));
    pipes[pipe].push_back({&footprint, counted});
    // No counter goes higher: the hardware holds back the next instruction instead.
    constexpr unsigned MostInMemory = 3 * 63;
    keepLast(pipe, pipe < Flat ? VaVdst.most : MostInMemory);
  }

  /// A memory instruction that has completed has read its sources, and so have those before it in its pipe.
  void complete(unsigned pipe, const WaitCounts &wait) {
    const auto isComplete = [&](const Unfinished &each) {
      for (unsigned counter = 0; counter < CounterCount; ++counter)
        if (wait.limits[counter] != WaitCounts::Any && raises(*each.footprint, static_cast<Counter>(counter)) &&
            counted[counter] - each.tickets[counter] >= wait.limits[counter])
          return true;
      return false;
    };
    keepLast(pipe, std::find_if(pipes[pipe].rbegin(), pipes[pipe].rend(), isComplete) - pipes[pipe].rbegin());
  }

  void wait(const Footprint &footprint) {
    for (unsigned pipe = 0; pipe < PipeCount; ++pipe) {
      keepLast(pipe, footprint.is(kind::WaitsForAll) ? 0 : footprint.limit(counterOf(pipe)));
      if (pipe >= Flat) complete(pipe, footprint.instruction->wait);
    }
  }
};

const Use *sharedVgpr(const Uses &earlier, const Uses &later) {
  for (const Use &use : later)
    if (!use.isScalar() && earlier.overlapping(use, [](const Use &each) { return each.role != Role::Kept; }))
      return &use;
  return nullptr;
}

class ExpertModeChecker : public Checker {
public:
  explicit ExpertModeChecker(Collector &collector) : Checker("hazard", collector) {}

  void workgroupStarted(std::span<const Wave> waves) override {
    states.resize(waves.size());
    for (WaveState &state : states) state.isExpert = false;
  }

  void issued(const Wave &wave, const Footprint &footprint) override {
    WaveState &state = states[wave.index];
    if (footprint.is(kind::SetsRegister)) return setMode(wave, state, footprint);
    if (!state.isExpert) return;
    if (footprint.is(kind::Valu | kind::Vmem | kind::Lds | kind::PassesMemoryPipe)) {
      for (unsigned pipe = footprint.is(kind::Valu) ? Flat : Core; pipe < PipeCount; ++pipe)
        check(wave, state.pipes[pipe], counterOf(pipe), footprint);
      state.start(footprint);
    } else if (footprint.instruction->traits.unit == Unit::Wait) {
      state.wait(footprint);
    }
  }

private:
  static void setMode(const Wave &wave, WaveState &state, const Footprint &footprint) {
    // The low bits name the register and the field's offset.
    if ((footprint.firstWord & 0x7ff) != SchedulingModeRegister) return;
    const uint32_t value =
        footprint.reads.empty() ? footprint.constant : wave.sgprs[footprint.reads.front().first - FirstScalar];
    if (!state.isExpert)
      for (auto &pipe : state.pipes) pipe.clear();
    state.isExpert = (value & ModeBits) == ExpertMode;
  }

  void check(const Wave &wave, const std::deque<Unfinished> &pipe, const AluCounter &counter, const Footprint &later) {
    for (auto each = pipe.rbegin(); each != pipe.rend(); ++each) {
      const Footprint &earlier = *each->footprint;
      const Use *read = earlier.is(kind::Valu) ? sharedVgpr(earlier.writes, later.reads) : nullptr;
      const Use *written = earlier.is(kind::Valu) ? sharedVgpr(earlier.writes, later.writes) : nullptr;
      const Use *shared = read ? read : written ? written : sharedVgpr(earlier.reads, later.writes);
      if (!shared) continue;
      report(wave, later, std::nullopt, earlier.instruction, [&] {
        return "in expert scheduling mode, " + shared->name() + (read ? " is read" : " is overwritten") + " while " +
               (earlier.is(kind::Valu) ? "VALU" : "a memory instruction") + " may still " +
               (read || written ? "write" : "read") + " it; it needs s_wait_alu depctr_" + counter.name + "(" +
               std::to_string(std::min<size_t>(each - pipe.rbegin(), counter.most - 1)) + ")";
      });
    }
  }

  std::vector<WaveState> states;
};

} // namespace

std::unique_ptr<Checker> makeExpertModeChecker(const Launch &, Collector &collector) {
  return std::make_unique<ExpertModeChecker>(collector);
}

} // namespace regwave::sim
