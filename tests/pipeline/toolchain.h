// Commands that run the toolchain in tests.
#pragma once

#include "tests/testing.h"

namespace regwave::testing {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments first, const Arguments &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Command hipcc(const Arguments &arguments) { return {builtPath("bin/regwave-hipcc"), arguments}; }

/// Writes to standard output, for gfx942 unless `arguments` say otherwise.
inline Command llc(const Path &input, const Arguments &arguments) {
  return {builtPath("bin/regwave-llc"), Arguments{"-mcpu=gfx942", "-o", "-", input} + arguments};
}

inline Command stockLlc(const Path &input, const Arguments &arguments) {
  return {llvmTool("llc"), llc(input, arguments).arguments};
}

/// The eight ways to give greedy or fast to three phases.
inline Arguments allocatorOptions() {
  Arguments options;
  for (const char *sgpr : {"greedy<sgpr>", "fast<sgpr>"})
    for (const char *wwm : {",greedy<wwm>", ",fast<wwm>"})
      for (const char *vgpr : {",greedy<vgpr>", ",fast<vgpr>"})
        options.push_back(std::string("-regalloc-npm=") + sgpr + wwm + vgpr);
  return options;
}

/// A file of tests/pipeline/inputs.
inline Path input(std::string_view name) { return sourcePath("tests/pipeline/inputs") / name; }

} // namespace regwave::testing
