// What the runtime and the command processor set up before a launch's first wave starts: the arguments, the dispatch
// packet, and the registers that the kernel descriptor asks for (AMDGPUUsage, "Initial Kernel Execution State").
#pragma once

#include "simulator/launch.h"
#include "simulator/wave.h"

#include <bitset>

namespace regwave::sim {

class Dispatch {
public:
  Dispatch(Memory &memory, const Launch &launch, bool isObserved = true);
  ~Dispatch();
  Dispatch(const Dispatch &) = delete;
  Dispatch &operator=(const Dispatch &) = delete;

  /// `wave` has its storage and its index.
  void start(Wave &wave, const Extent &workgroupId) const;

  Extent workgroupId(uint64_t number) const;

  /// The runtime service, such as printf, whose buffer `address` would be in. Empty for any other address.
  static std::string_view serviceAt(uint64_t address);

  Memory &memory;
  const Launch &launch;
  unsigned wavesPerWorkgroup = 0;
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;            ///< For each lane.
  std::bitset<sgpr::Count> presetSgprs; ///< Those that a wave starts with a value in.

private:
  void writeArguments();
  void writePacket();
  void chooseJunkRows(bool isObserved);

  std::vector<Row> block; ///< The packet and then the arguments, in rows for their alignment.
  Wave initial;
  std::vector<Row> workItemIds; ///< For each wave of a workgroup.
  std::vector<uint16_t> junkRows, junkRowsOfFullWave;
  unsigned lanesOfLastWave = 0;
  void (*setRegisters)(Wave &, const Wave &, const Row &, std::span<const uint16_t>) = nullptr;
  std::array<std::optional<unsigned>, 3> workgroupIdSgprs;
  std::optional<unsigned> workgroupInfoSgpr;
  bool idsInTrapRegisters = false;
};

/// The scratch that each lane of the launch gets.
uint64_t scratchBytesPerLane(const Launch &launch);

} // namespace regwave::sim
