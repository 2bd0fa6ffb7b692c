// The error policy.
//
// Code that cannot go on throws an Error whose message names the cause. Only the edges catch it: each main(), the
// HIP entry points, and the harness, which turns it into one cell's outcome. Compiler passes run inside LLVM, which
// is not exception-safe, so they report through LLVMContext::diagnose instead.
#pragma once

#include <stdexcept>
#include <string>

namespace regwave {

/// The values are the exit statuses of `regwave`.
enum class Status {
  Success = 0,
  Finding = 1, ///< A wrong result, a finding or a regression.
  BadInput = 2,
  Unsupported = 3,
};

class Error : public std::runtime_error {
public:
  Error(Status status, const std::string &message) : std::runtime_error(message), status(status) {}

  Status status;
};

} // namespace regwave
