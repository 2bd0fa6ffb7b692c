#include "simulator/execute/workgroup.h"

#include "simulator/decode/program.h"
#include "simulator/fault.h"
#include "simulator/finding.h"

#include <algorithm>
#include <utility>

namespace regwave::sim {
namespace {

// After each slice, the wave is watched for one trip round its loop, to see if it is spinning.
constexpr unsigned SliceInstructions = 1 << 14, LongestSpin = 256;
// A loop that counts while it spins looks like work, so after this many instructions others get a turn regardless.
constexpr uint64_t Patience = 1 << 25;

[[noreturn]] void failRegisterCount(const Wave &wave, const Instruction &instruction) {
  if (instruction.sgprEnd > wave.sgprCount)
    failBounds("use of s" + std::to_string(instruction.sgprEnd - 1) + ", but the kernel descriptor allocates " +
               std::to_string(wave.sgprCount) + " SGPRs");
  const bool vgprs = instruction.vgprEnd > wave.vgprCount;
  failBounds(std::string("use of ") + (vgprs ? "v" : "a") +
             std::to_string((vgprs ? instruction.vgprEnd : instruction.agprEnd) - 1) +
             ", but the kernel descriptor allocates " + std::to_string(wave.vgprCount) + " VGPRs and " +
             std::to_string(wave.agprCount) + " AGPRs");
}

} // namespace

Workgroup::Workgroup(const Dispatch &dispatch, LaunchState &state, std::vector<std::unique_ptr<Listener>> listeners)
    : dispatch(dispatch), state(state), listeners(std::move(listeners)), lds(dispatch.ldsBytes),
      waves(dispatch.wavesPerWorkgroup), rows(std::make_unique_for_overwrite<Row[]>(waves.size() * RowsPerWave)) {
  const size_t scratchRows = (dispatch.scratchBytes + 3) / 4;
  scratch = std::make_unique_for_overwrite<Row[]>(waves.size() * scratchRows);
  for (unsigned i = 0; i < waves.size(); ++i)
    waves[i] = {
        .rows = &rows[i * RowsPerWave], .index = i, .scratch = scratch.get() + i * scratchRows, .workgroup = this};
}

const Region *Workgroup::lookUpRegion(uint64_t address, uint64_t bytes) {
  const std::optional<Region> region = dispatch.memory.regionAt(address);
  if (!region || !region->contains(address, bytes)) return nullptr;
  return &(recentRegions[oldestRegion++ % recentRegions.size()] = *region);
}

// LDS is cleared so that a result cannot depend on which workgroup this thread ran before.
void Workgroup::start(uint64_t workgroupNumber) {
  number = workgroupNumber;
  const Extent id = dispatch.workgroupId(number);
  std::ranges::fill(lds, 0);
  barrierSignals = 0;
  for (Wave &wave : waves) dispatch.start(wave, id);
  current = nullptr;
  for (const auto &listener : listeners) listener->workgroupStarted(waves);
}

bool Workgroup::advance() {
  using State = Wave::State;
  auto any = [&](State wanted) { return std::ranges::count(waves, wanted, &Wave::state) != 0; };
  for (executed = 0; executed < Patience;) {
    for (Wave &wave : waves)
      if (wave.state == State::Running || wave.state == State::Waiting) takeTurn(wave);
    if (any(State::Waiting) || any(State::Running)) return false;
    if (!any(State::AtBarrier)) {
      for (const auto &listener : listeners) listener->workgroupFinished();
      return true;
    }
    barrierSignals = 0;
    // A barrier does not wait for waves that have ended.
    for (Wave &wave : waves)
      if (wave.state == State::AtBarrier) wave.state = State::Running;
    for (const auto &listener : listeners) listener->barrierReleased();
  }
  return false;
}

template <bool Observed> unsigned Workgroup::interpret(Wave &wave, unsigned budget) {
  Program &program = dispatch.launch.module.program();
  if (wave.state != Wave::State::Running) return 0;
  const Instruction *instruction = &program.at(wave.pc);
  const unsigned vgprs = wave.vgprCount, agprs = wave.agprCount, sgprs = wave.sgprCount;
  for (unsigned count = 1;; ++count) {
    current = instruction;
    if (instruction->vgprEnd > vgprs || instruction->agprEnd > agprs || instruction->sgprEnd > sgprs) [[unlikely]]
      failRegisterCount(wave, *instruction);
    if constexpr (Observed)
      for (const auto &listener : listeners) listener->issued(wave, *instruction);
    wave.pc = instruction->address + instruction->size;
    ++wave.executed;
    instruction->execute(wave);
    if (count == budget || wave.state != Wave::State::Running) return count;
    instruction = &program.after(*instruction, wave.pc);
  }
}

void Workgroup::execute(Wave &wave, unsigned budget) {
  const unsigned count = listeners.empty() ? interpret<false>(wave, budget) : interpret<true>(wave, budget);
  executed += count;
  if (state.maxInstructions && state.executed.fetch_add(count) + count > state.maxInstructions)
    throw Fault(Status::Finding, "the launch passed the limit of " + std::to_string(state.maxInstructions) +
                                     " instructions (--max-instructions); it may be in an endless loop");
}

/// Whether the wave comes back to where it is with the same registers.
bool Workgroup::spins(Wave &wave) {
  const Wave before = wave;
  rowsBefore.assign(wave.rows, wave.rows + wave.vgprCount);
  for (unsigned step = 0; step < LongestSpin && wave.state == Wave::State::Running; ++step) {
    execute(wave, 1);
    if (wave.pc == before.pc)
      return wave.sgprs == before.sgprs && std::equal(rowsBefore.begin(), rowsBefore.end(), wave.rows);
  }
  return false;
}

void Workgroup::takeTurn(Wave &wave) {
  using State = Wave::State;
  try {
    const uint64_t end = wave.executed + Patience;
    bool suspect = std::exchange(wave.state, State::Running) == State::Waiting;
    for (; wave.state == State::Running && wave.executed < end && !state.stopped.load(std::memory_order_relaxed);
         suspect = true) {
      if (suspect && spins(wave) && wave.state == State::Running) wave.state = State::Waiting;
      execute(wave, SliceInstructions);
    }
  } catch (const Fault &fault) {
    throw Stop(fault.status, Finding(fault.check, fault.what(), wave, current, fault.lane));
  }
}

} // namespace regwave::sim
