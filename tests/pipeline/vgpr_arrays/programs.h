// Builds programs written in prelude.h for the simulator and for the host, and compares what they compute.
#pragma once

#include "tests/pipeline/toolchain.h"

#include <memory>

namespace regwave::testing {

/// The dwords that a program may read from `in`.
constexpr unsigned InputDwords = 1024;

class Programs {
public:
  explicit Programs(std::string_view source);

  /// Compiles for the device, with the machine verifier on. The output goes to `out`.
  ProcessResult compile(const Arguments &flags) const;
  std::string assembly(const Arguments &flags) const;

  /// Runs each kernel on one full and one partly filled wave. Returns the names of those that disagree with the host.
  std::vector<std::string> wrongWith(const Arguments &flags);

  uint64_t executedInstructions = 0; ///< By all runs so far.

private:
  void *hostFunction(const std::string &name);

  TemporaryDirectory folder;
  std::shared_ptr<void> hostLibrary;
};

/// The results of a kernel that takes `out` and `in`, by work-item. Throws if it misses a wait or has a hazard.
std::vector<uint32_t> runKernel(const std::string &codeObject, const std::string &name,
                                uint64_t *instructions = nullptr);
const std::vector<uint32_t> &programInput();

} // namespace regwave::testing
