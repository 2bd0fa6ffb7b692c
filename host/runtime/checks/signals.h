// Catches the host's faults on device addresses and guarded pages, and passes all others on to the program.
//
// The runtime keeps its own handlers for SIGSEGV, SIGTRAP and SIGABRT. The program's calls of sigaction() and signal()
// for those only change where they pass on to, and it cannot block the first two.
#pragma once

#include <cstdint>

namespace regwave::hip {

/// Installs the handlers and redirects. It does so again if a library has been loaded, which may have replaced them.
void watchNewLibraries();

/// Widens the range of addresses in which registered memory may lie.
void watchRegistered(uint64_t address, uint64_t bytes);

/// A quick test that needs no lock.
bool mayBeWatched(uint64_t address, uint64_t bytes);

} // namespace regwave::hip
