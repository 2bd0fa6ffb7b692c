// The result of building one program or suite kernel in one mode for one target. Plain data: report/ prints it.
#pragma once

#include "host/harness/compiler.h"
#include "host/launch/records.h"
#include "target/code_object.h"

#include <optional>
#include <span>

namespace regwave {

enum class Outcome { Passed, Wrong, CouldNotCompile, CouldNotRun };

constexpr Outcome Outcomes[] = {Outcome::Passed, Outcome::Wrong, Outcome::CouldNotCompile, Outcome::CouldNotRun};

std::string_view nameOf(Outcome outcome);

struct Verdict {
  Outcome outcome = Outcome::Passed;
  Status status = Status::Success;
  std::string reason;

  static Verdict wrong(std::string reason) { return {Outcome::Wrong, Status::Finding, std::move(reason)}; }
  static Verdict couldNotCompile(std::string reason) {
    return {Outcome::CouldNotCompile, Status::BadInput, std::move(reason)};
  }
  static Verdict couldNotRun(std::string reason, Status status = Status::BadInput) {
    return {Outcome::CouldNotRun, status, std::move(reason)};
  }
  bool passed() const { return outcome == Outcome::Passed; }
};

/// Sums over the launches of one kernel.
struct Execution {
  uint64_t launches = 0;
  sim::Counts counts;
  double modelledSeconds = 0;
  sim::Breakdown breakdown{}; ///< Of the modelled time.
  /// Present on a real GPU, where there is no other figure but `launches`. It is 0 if the program was not timed.
  std::optional<double> measuredSeconds{};
};

struct KernelFigures {
  Kernel kernel;
  Occupancy occupancy;
  std::optional<Execution> execution{}; ///< Absent unless a launch of it finished.
  std::string listing{};                ///< Its packed code and remarks, once addListings() has been asked for them.
  unsigned occupancyInRemark = 0;       ///< LLVM 22's figure. Only `regwave stats` shows it, and no journal keeps it.
};

struct Cell {
  std::string subject; ///< The suite kernel's name, or the program's first source.
  std::string mode, baseline, target;
  Verdict verdict{};
  std::vector<KernelFigures> kernels{};
  std::vector<std::string> unmetExpectations{};
  Compiled compiled{};
  std::string gpu{}; ///< The name of the real GPU that it runs on. Empty for the simulator.

  bool isBaseline() const { return mode == baseline; }
  /// Null if there is none.
  const KernelFigures *findKernel(std::string_view name) const;
};

std::vector<KernelFigures> figuresOf(const CodeObject &code);

/// A finding if any cell is wrong or misses an expectation, or else the status of the first that did not pass.
Status statusOf(std::span<const Cell> cells);

} // namespace regwave
