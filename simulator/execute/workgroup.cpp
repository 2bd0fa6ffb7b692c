#include "simulator/execute/workgroup.h"

#include "simulator/decode/program.h"
#include "simulator/fault.h"
#include "target/source_location.h"

#include <algorithm>

namespace regwave::sim {
namespace {

// A wave gives way after this many instructions, so that one which spins on another's result lets it run.
constexpr unsigned SliceInstructions = 1 << 14;

[[noreturn]] void failRegisterCount(const Wave &wave, const Instruction &instruction) {
  const bool vgprs = instruction.vgprEnd > wave.vgprCount;
  failBounds(std::string("use of ") + (vgprs ? "v" : "a") +
             std::to_string((vgprs ? instruction.vgprEnd : instruction.agprEnd) - 1) +
             ", but the kernel descriptor allocates " + std::to_string(wave.vgprCount) + " VGPRs and " +
             std::to_string(wave.agprCount) + " AGPRs");
}

} // namespace

Workgroup::Workgroup(const Dispatch &dispatch, LaunchState &state, std::span<const std::unique_ptr<Listener>> listeners)
    : dispatch(dispatch), lds(dispatch.ldsBytes), state(state), listeners(listeners), waves(dispatch.wavesPerWorkgroup),
      rows(std::make_unique_for_overwrite<Row[]>(waves.size() * RowsPerWave)) {
  const size_t scratchRows = (dispatch.scratchBytes + 3) / 4;
  scratch.resize(waves.size() * scratchRows);
  for (unsigned i = 0; i < waves.size(); ++i)
    waves[i] = {
        .rows = &rows[i * RowsPerWave], .index = i, .scratch = scratch.data() + i * scratchRows, .workgroup = this};
}

const Region *Workgroup::lookUpRegion(uint64_t address, uint64_t bytes) {
  const std::optional<Region> region = dispatch.memory.regionAt(address);
  if (!region || !region->contains(address, bytes)) return nullptr;
  return &(recentRegions[oldestRegion++ % recentRegions.size()] = *region);
}

// LDS and scratch are cleared so that a result cannot depend on which workgroup this thread ran before.
void Workgroup::startWaves(uint64_t number) {
  for (unsigned axis = 0; axis < 3; number /= dispatch.launch.grid[axis++])
    id[axis] = number % dispatch.launch.grid[axis];
  std::ranges::fill(lds, 0);
  std::ranges::fill(scratch, Row{});
  for (Wave &wave : waves) dispatch.start(wave, id);
  current = nullptr;
  for (const auto &listener : listeners) listener->workgroupStarted(waves);
}

void Workgroup::run(uint64_t number) {
  using State = Wave::State;
  startWaves(number);
  auto any = [&](State wanted) { return std::ranges::count(waves, wanted, &Wave::state) != 0; };
  while (!state.stopped.load(std::memory_order_relaxed)) {
    for (Wave &wave : waves)
      if (wave.state == State::Running) takeTurn(wave);
    if (any(State::Running)) continue;
    if (!any(State::AtBarrier)) break;
    // A barrier does not wait for waves that have ended.
    for (Wave &wave : waves)
      if (wave.state == State::AtBarrier) wave.state = State::Running;
    for (const auto &listener : listeners) listener->barrierReleased();
  }
  for (const auto &listener : listeners) listener->workgroupFinished();
}

template <bool Observed> unsigned Workgroup::runSlice(Wave &wave, unsigned budget) {
  Program &program = dispatch.launch.module.program();
  unsigned count = 0;
  while (count < budget && wave.state == Wave::State::Running) {
    const Instruction &instruction = program.at(wave.pc);
    current = &instruction;
    if (instruction.vgprEnd > wave.vgprCount || instruction.agprEnd > wave.agprCount) [[unlikely]]
      failRegisterCount(wave, instruction);
    if constexpr (Observed)
      for (const auto &listener : listeners) listener->issued(wave, instruction);
    wave.pc += instruction.size;
    ++count, ++wave.executed;
    instruction.execute(wave);
  }
  return count;
}

void Workgroup::takeTurn(Wave &wave) {
  try {
    const unsigned count =
        listeners.empty() ? runSlice<false>(wave, SliceInstructions) : runSlice<true>(wave, SliceInstructions);
    if (wave.state == Wave::State::Sleeping) wave.state = Wave::State::Running;
    if (state.maxInstructions && state.executed.fetch_add(count) + count > state.maxInstructions)
      throw Fault(Status::Finding, "the launch passed the limit of " + std::to_string(state.maxInstructions) +
                                       " instructions (--max-instructions); it may be in an endless loop");
  } catch (const Fault &fault) {
    throw Error(fault.status, report(fault, wave));
  }
}

std::string Workgroup::report(const Fault &fault, const Wave &wave) const {
  using std::to_string;
  const Launch &launch = dispatch.launch;
  std::string text = std::string(fault.what()) + "\n  kernel " + launch.kernel.readableName() + "\n  workgroup (" +
                     to_string(id[0]) + ", " + to_string(id[1]) + ", " + to_string(id[2]) + "), wave " +
                     to_string(wave.index);
  if (fault.lane) text += ", lane " + to_string(*fault.lane);
  if (!current) return text;
  const uint64_t address = current->address - launch.module.base();
  text += "\n  instruction " + current->text + "\n  at " + symbolicAddress(launch.module.code(), address);
  const std::string line = sourceLocation(launch.module.code(), address);
  return line.empty() ? text : text + ", " + line;
}

} // namespace regwave::sim
