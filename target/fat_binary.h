// Finds the GPU code in programs, libraries, object files and offload bundles.
#pragma once

#include "support/files.h"

#include <vector>

namespace regwave {

struct DeviceImage {
  std::string targetId; ///< Such as "gfx942" or "gfx90a:xnack-".
  std::string bytes;    ///< For readCodeObject.
};

/// Every code object in a code object, a bundle (compressed or not) or a host ELF file. Empty for a host file that
/// holds no GPU code. Throws an Error that starts with `origin` for anything truncated or foreign.
std::vector<DeviceImage> findDeviceImages(std::string_view bytes, const std::string &origin);

/// The extent of the bundle or code object at `start`, from its own headers: HIP passes both without a size.
std::string_view deviceBinaryAt(const void *start);

} // namespace regwave
