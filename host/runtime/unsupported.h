// The definitions that Exports.cmake gives to the functions that this runtime lacks.
#pragma once

namespace regwave::hip {

/// Says once that `symbol` is not supported, and returns hipErrorNotSupported.
int unsupported(const char *symbol);

} // namespace regwave::hip

#define REGWAVE_UNSUPPORTED(symbol)                                                                                    \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int symbol() { return regwave::hip::unsupported(#symbol); }

#define REGWAVE_UNSUPPORTED_TEXT(symbol)                                                                               \
  extern "C" [[gnu::weak, gnu::visibility("default")]] const char *symbol() {                                          \
    regwave::hip::unsupported(#symbol);                                                                                \
    return "not supported by regwave";                                                                                 \
  }
