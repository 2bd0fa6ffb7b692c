// Where the program is, for findings. Taking a site is cheap, and only wording it reads symbols.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>

namespace regwave::hip {

struct CallSite {
  /// The innermost frames that are neither the runtime's nor the C or C++ library's. It works in a signal handler.
  static CallSite here();
  /// The same for the HIP function that is being called, and far quicker. It needs the runtime's lock.
  static CallSite ofCall();

  /// Such as "main, fill.hip:12", or without debug information "main+0x4c". Empty if no frame is known.
  std::string text() const;

  auto operator<=>(const CallSite &) const = default;

  /// Without optimisation, the first is in a kernel's stub or a template of HIP's headers.
  std::array<uintptr_t, 2> frames{};
};

} // namespace regwave::hip
