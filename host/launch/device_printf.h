// Formats the message that a kernel's printf sends to the host.
#pragma once

#include <string>

namespace regwave {

/// `message` is the format and then the arguments. Each is a multiple of 8 bytes, and strings are there in full.
/// Output ends where the arguments run out.
std::string formatDeviceMessage(std::string_view message);

} // namespace regwave
