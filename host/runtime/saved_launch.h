// Saves one launch of a program as a launch file, for `regwave exec` to replay.
#pragma once

#include "simulator/launch.h"

namespace regwave::hip {

struct Runtime;

/// The folder that the settings name gets code.hsaco before the launch starts, and launch.yaml once it has finished.
class SavedLaunch {
public:
  SavedLaunch(const Runtime &runtime, const sim::Launch &launch, bool cooperative);
  ~SavedLaunch();

  void finish();

private:
  class Snapshot;
  std::unique_ptr<Snapshot> snapshot;
};

} // namespace regwave::hip
