// Which HIP headers, device libraries and runtime a compilation uses.
#pragma once

#include "pipeline/drivers/driver.h"

#include <optional>

namespace regwave {

struct RocmFlags {
  Arguments compile, link;
};

/// Clang's flags for the first of: `requested` (from --rocm-path), ROCM_PATH, /opt/rocm, and the system's packages.
RocmFlags rocmFlags(const std::optional<Path> &requested);

} // namespace regwave
