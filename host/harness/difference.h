// Finds the element in which two builds first differ, and keeps that launch for `regwave exec`.
#pragma once

#include "host/harness/cell.h"
#include "support/files.h"

#include <functional>

namespace regwave {

/// Runs a build again, and has the runtime save the launch in a folder.
using SaveLaunch = std::function<void(const Path &folder)>;

/// Lines to add to the cell's reason. `data` is what differs, as the launch's digests name it. It is empty if the build
/// did not finish the launch. `folder` gets launch.yaml, which expects the baseline's results, and both code objects.
std::string saveDifference(const Cell &cell, const std::string &data, const Path &folder,
                           const SaveLaunch &saveBaseline, const SaveLaunch &saveBuild);

} // namespace regwave
