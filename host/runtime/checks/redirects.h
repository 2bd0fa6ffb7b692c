// Sends a program's calls of C library functions to the runtime's own, by changing its table of imported functions.
//
// Defining those names would work only where the runtime is loaded before the C library, which it is not when a library
// or an interpreter brings it in. LD_PRELOAD would not reach a program that is started without `regwave run`.
#pragma once

#include <span>
#include <string_view>

namespace regwave::hip {

struct Redirect {
  std::string_view name;
  void *replacement;

  template <class Function>
  Redirect(std::string_view name, Function *replacement)
      : name(name), replacement(reinterpret_cast<void *>(replacement)) {}
};

/// Whether a library has been loaded since the last call.
bool hasNewLibraries();

/// In the program and all its libraries but the runtime, whose own calls still reach the C library.
void redirect(std::span<const Redirect> redirects);

} // namespace regwave::hip
