// Which of the simulated GPUs the program sees, and how they are told apart.
#pragma once

#include <string>

namespace regwave::hip {

struct Runtime;

/// Applies HIP_VISIBLE_DEVICES and its kin, once. That waits for the program's first call, because a program may set
/// them itself, after the compiler's constructors have registered its code.
void chooseVisibleDevices(Runtime &runtime);

/// These go with the GPU, whichever device number the variables give it.
unsigned pciBusOf(unsigned device);
std::string uuidOf(unsigned device);

} // namespace regwave::hip
