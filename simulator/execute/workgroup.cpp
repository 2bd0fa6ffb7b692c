#include "simulator/execute/workgroup.h"

#include "simulator/decode/program.h"
#include "simulator/fault.h"
#include "simulator/finding.h"
#include "simulator/translate/translator.h"

#include <algorithm>
#include <utility>

namespace regwave::sim {
namespace {

// After each slice, the wave is watched for one trip round its loop, to see if it is spinning. That is slow, so
// the slices of a wave that keeps working grow.
constexpr unsigned FirstSlice = 1 << 14, LongestSlice = 1 << 20, LongestSpin = 256;
// A loop that counts while it spins looks like work, so after this many instructions others get a turn regardless.
constexpr uint64_t Patience = 1 << 25;

[[noreturn]] void failRegisterCount(const Wave &wave, const Instruction &instruction) {
  if (instruction.registers.sgprs > wave.registers.sgprs)
    failBounds("use of s" + std::to_string(instruction.registers.sgprs - 1) + ", but the kernel descriptor allocates " +
               std::to_string(wave.registers.sgprs) + " SGPRs");
  const bool vgprs = instruction.registers.vgprs > wave.registers.vgprs;
  failBounds(std::string("use of ") + (vgprs ? "v" : "a") +
             std::to_string((vgprs ? instruction.registers.vgprs : instruction.registers.agprs) - 1) +
             ", but the kernel descriptor allocates " + std::to_string(wave.registers.vgprs) + " VGPRs and " +
             std::to_string(wave.registers.agprs) + " AGPRs");
}

} // namespace

Workgroup::Workgroup(const Dispatch &dispatch, LaunchState &state, std::vector<std::unique_ptr<Listener>> listeners)
    : dispatch(dispatch), state(state), listeners(std::move(listeners)), lds(dispatch.ldsBytes),
      program(dispatch.launch.module.program()), waves(dispatch.wavesPerWorkgroup),
      rows(std::make_unique_for_overwrite<Row[]>(waves.size() * RowsPerWave)) {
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
  if (!lds.empty()) std::ranges::fill(lds, 0);
  barrierSignals = 0;
  for (Wave &wave : waves) dispatch.start(wave, id);
  frame.current = nullptr;
  for (const auto &listener : listeners) listener->workgroupStarted(waves);
}

bool Workgroup::advance() {
  using State = Wave::State;
  for (executed = 0; executed < Patience;) {
    bool anyUnfinished = false, anyAtBarrier = false;
    for (Wave &wave : waves) {
      if (wave.state == State::Running || wave.state == State::Waiting) takeTurn(wave);
      anyUnfinished |= wave.state == State::Running || wave.state == State::Waiting;
      anyAtBarrier |= wave.state == State::AtBarrier;
    }
    if (anyUnfinished) return false;
    if (!anyAtBarrier) {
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

/// Runs to the end of the block.
template <bool Observed> void Workgroup::interpret(Wave &wave, const Instruction *instruction) {

  const RegisterCounts allocated = wave.registers;
  for (;; instruction = &program.after(*instruction, wave.pc)) {
    frame.current = instruction;
    if (!allocated.covers(instruction->registers)) [[unlikely]]
      failRegisterCount(wave, *instruction);
    if constexpr (Observed)
      for (const auto &listener : listeners) listener->issued(wave, *instruction);
    wave.pc = instruction->next();
    ++wave.executed;
    instruction->execute(wave);
    if (instruction->endsBlock || wave.executed == frame.limit) return;
  }
}

/// False if the interpreter has to run the block.
bool Workgroup::runTranslated(Wave &wave, const Instruction &first) {
  const std::atomic_ref translated(first.translated);
  if (!translated.load(std::memory_order_relaxed))
    dispatch.launch.module.translator().visit(first, wave, state.translate);
  const TranslatedBlock *block = translated.load(std::memory_order_acquire);
  if (!block || !wave.registers.covers(block->registers)) return false;
  const uint64_t before = wave.executed;
  block->code(wave, frame, block->number);
  return wave.executed != before;
}

void Workgroup::execute(Wave &wave, unsigned budget) {

  const bool translates = state.translate != Translate::Never && budget > 1;
  const uint64_t before = wave.executed;
  for (frame.limit = before + budget; wave.state == Wave::State::Running && wave.executed < frame.limit;) {
    const Instruction &first = program.at(wave.pc);
    if (translates && runTranslated(wave, first)) continue;
    listeners.empty() ? interpret<false>(wave, &first) : interpret<true>(wave, &first);
  }
  const uint64_t count = wave.executed - before;
  executed += count;
  if (state.maxInstructions && state.executed.fetch_add(count) + count > state.maxInstructions)
    throw Fault(Status::Finding, "the launch passed the limit of " + std::to_string(state.maxInstructions) +
                                     " instructions (--max-instructions); it may be in an endless loop");
}

/// Whether the wave comes back to where it is with the same registers.
bool Workgroup::spins(Wave &wave) {
  const Wave before = wave;
  rowsBefore.assign(wave.rows, wave.rows + wave.registers.vgprs);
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
    for (unsigned slice = FirstSlice;
         wave.state == State::Running && wave.executed < end && !state.stopped.load(std::memory_order_relaxed);
         suspect = true, slice = std::min(2 * slice, LongestSlice)) {
      if (suspect && spins(wave) && wave.state == State::Running) wave.state = State::Waiting;
      execute(wave, slice);
    }
  } catch (const Fault &fault) {
    throw Stop(fault.status, Finding(fault.check, fault.what(), wave, frame.current, fault.lane));
  }
}

} // namespace regwave::sim
