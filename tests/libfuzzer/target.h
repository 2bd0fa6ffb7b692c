// What the libFuzzer targets share. A reader may refuse its input with an Error, and may do nothing worse.
#pragma once

#include "support/error.h"

#include <cstdint>
#include <string_view>

/// Each target defines this.
void readInput(std::string_view bytes);

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  try {
    readInput({data, size});
  } catch (const regwave::Error &) {
    return 0;
  }
  return 0;
}
