#pragma once

#include <optional>

namespace regwave::hip {

/// A module belongs to the device that loaded it. Nothing for a kernel of the program itself, which any device can run.
std::optional<unsigned> deviceOfModuleKernel(const void *function);

} // namespace regwave::hip
