// What is reported about a kernel, and the one place that words it.
#pragma once

#include "support/error.h"

#include <array>
#include <cstdint>
#include <optional>

namespace regwave::sim {

struct Instruction;
struct Launch;
struct Wave;

/// An instruction, and where it is.
struct Site {
  std::string instruction;
  std::string address; ///< Such as "fill(int*)+0xc".
  std::string source;  ///< "file:line", or empty without debug information.

  Site() = default;
  Site(const Launch &launch, const Instruction &instruction);
};

struct Finding {
  std::string check; ///< Empty for a stop that is no check's, such as a trap.
  std::string message;
  std::string kernel;
  std::array<uint32_t, 3> workgroup{};
  unsigned wave = 0;
  std::optional<unsigned> lane;
  std::optional<Site> site;
  /// The earlier instruction that has a part in it, such as the load that was not waited for.
  std::optional<Site> cause;

  Finding() = default;
  /// Fills in where the wave is.
  Finding(std::string check, std::string message, const Wave &wave, const Instruction *instruction,
          std::optional<unsigned> lane);

  /// Several lines, with no newline after the last.
  std::string text() const;
};

/// An instruction stopped the launch.
struct Stop : Error {
  Stop(Status status, Finding finding) : Error(status, finding.text()), finding(std::move(finding)) {}

  Finding finding;
};

} // namespace regwave::sim
