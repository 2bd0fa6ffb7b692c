// The definitions that Exports.cmake gives to the functions whose names end in _spt. A program calls those when it is
// built with -fgpu-default-stream=per-thread.
#pragma once

#include <cstdint>

namespace regwave::hip {

/// While one lives, this thread's calls take the null handle for hipStreamPerThread.
struct PerThreadDefault {
  PerThreadDefault();
  ~PerThreadDefault();
};

/// No HIP function takes a float, so one signature passes on the arguments of any: six in registers, and these.
struct StackArguments {
  uint64_t words[12];
};

} // namespace regwave::hip

#define REGWAVE_PER_THREAD(symbol)                                                                                     \
  extern "C" int symbol(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, regwave::hip::StackArguments);     \
  extern "C" [[gnu::visibility("default")]] int symbol##_spt(                                                          \
      uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, regwave::hip::StackArguments rest) {     \
    const regwave::hip::PerThreadDefault scope;                                                                        \
    return symbol(a, b, c, d, e, f, rest);                                                                             \
  }
