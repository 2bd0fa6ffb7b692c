// From the arguments of a launch function to a command.
#pragma once

#include "host/runtime/order/command.h"

namespace regwave::hip {

struct Runtime;

struct Configuration {
  dim3 grid, workgroup;
  size_t dynamicLdsBytes = 0;
  bool isCooperative = false;
  sim::Extent remainder{};
};

/// Refuses what ROCm does. `values` has the address of each argument, or else `extra` has them laid out already.
KernelLaunch makeLaunch(Runtime &runtime, const void *function, const Configuration &configuration, void **values,
                        void **extra = nullptr);

} // namespace regwave::hip
