// Runs `regwave` as a user does.
#pragma once

#include "tests/testing.h"

#include <gtest/gtest.h>

namespace regwave::testing {

using Strings = std::vector<std::string>;

inline ProcessResult regwave(Strings arguments) {
  return runCaptured({builtPath("bin/regwave"), std::move(arguments), {{"REGWAVE_CACHE", builtPath("cache")}}});
}

/// The exit status, and something that the process printed on either stream.
inline ::testing::AssertionResult ends(const ProcessResult &result, int status, const std::string &text) {
  const std::string printed = result.out + result.err;
  if (result.status == status && printed.find(text) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "status " << result.status << ":\n" << printed;
}

} // namespace regwave::testing
