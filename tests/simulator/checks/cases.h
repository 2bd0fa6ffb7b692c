// Short pieces of assembly, run under the checks. Many share one code object, because assembling is the slow part.
#pragma once

#include "simulator/checks/checks.h"
#include "tests/simulator/fixture.h"

namespace regwave::testing {

struct Case {
  std::string body;
  /// Part of the text of its one finding. Empty if it must have none.
  std::string finding = "";
  unsigned waves = 1, workgroups = 1;
};

/// A body starts with nothing outstanding, a zeroed 4 KiB buffer at s[4:5], its workgroup's number in s2 on CDNA, its
/// work-item's in v0, and four times that in v1. Semicolons part its lines.
void expectFindings(const Target &target, std::string_view checks, const std::vector<Case> &cases);

} // namespace regwave::testing
