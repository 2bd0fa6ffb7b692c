// How a build fared. The four outcomes are never merged.
#pragma once

#include "support/error.h"

#include <string>

namespace regwave {

enum class Outcome { Passed, Wrong, CouldNotCompile, CouldNotRun };

constexpr Outcome Outcomes[] = {Outcome::Passed, Outcome::Wrong, Outcome::CouldNotCompile, Outcome::CouldNotRun};

constexpr std::string_view nameOf(Outcome outcome) {
  constexpr std::string_view Names[] = {"passed", "wrong", "could not compile", "could not run"};
  return Names[static_cast<int>(outcome)];
}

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

} // namespace regwave
