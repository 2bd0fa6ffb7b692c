// The MessagePack note in which a code object describes its kernels.
#pragma once

#include "target/code_object.h"

namespace regwave {

struct KernelMetadata {
  Kernel kernel; ///< Without the parts that come from the descriptor.
  std::string descriptorName;
};

/// Both throw an Error that starts with `context` if the note is malformed.
std::vector<KernelMetadata> readKernelMetadata(std::string_view note, const std::string &context);
std::string readMetadataTarget(std::string_view note, const std::string &context);

} // namespace regwave
