// From the arguments of a launch function to a command.
#pragma once

#include "host/runtime/order/command.h"
#include "host/runtime/refusal.h"
#include "support/error.h"

namespace regwave::hip {

struct Runtime;

struct Configuration {
  dim3 grid, workgroup;
  size_t dynamicLdsBytes = 0;
  bool isCooperative = false;
  bool countsWorkItems = false;     ///< Of `grid`. Its last workgroups may then be partial.
  std::optional<unsigned> device{}; ///< The current one if none.
};

/// A refusal whose reason has been printed. Its status is Success if the launch had nothing to do.
struct LaunchRefusal : Refusal {
  Error reason;
};

[[noreturn]] void refuseLaunch(Runtime &runtime, const void *function, const std::string &reason, hipError_t code);

/// Refuses a grid past the device's maxGridSize.
void requireStatedGrid(Runtime &runtime, const void *function, dim3 grid, hipError_t otherwise);

/// Refuses what ROCm does. `values` has the address of each argument, or else `extra` has them laid out already.
KernelLaunch makeLaunch(Runtime &runtime, const void *function, const Configuration &configuration, void **values,
                        void **extra = nullptr);

/// Most ways to launch answer a stream that does not exist with hipErrorInvalidValue.
unsigned deviceOfLaunchStream(Runtime &runtime, hipStream_t stream, hipError_t otherwise = hipErrorInvalidValue);

} // namespace regwave::hip
