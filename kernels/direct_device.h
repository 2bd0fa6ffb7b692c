// A second implementation of Device, for tools that attach observers to the suite's launches. It calls the simulator
// directly, where device.cpp goes through HIP. A program links one or the other.
#pragma once

#include "kernels/device.h"
#include "simulator/launch.h"
#include "support/files.h"

namespace regwave::suite {

/// While one exists, every Device uses its memory and its kernel.
class DirectDevice {
public:
  DirectDevice(const Path &codeObject, const std::string &kernelName);
  ~DirectDevice();
  DirectDevice(const DirectDevice &) = delete;
  DirectDevice &operator=(const DirectDevice &) = delete;

  /// Runs the suite's check of the kernel, which throws if a result is wrong.
  void check();

  sim::Memory memory;
  const sim::Module module;
  const Kernel &kernel;
  Device device{{}, {}};
  /// Carries out each launch.
  std::function<void(const sim::Launch &)> run;
};

} // namespace regwave::suite
