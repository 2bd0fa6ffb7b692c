// Findings as JSON. docs/checks.md describes the fields.
#pragma once

#include "simulator/finding.h"

#include <span>

namespace llvm::json {
class Path;
class Value;
} // namespace llvm::json

namespace regwave::sim {

llvm::json::Value toJSON(const Finding &finding);
bool fromJSON(const llvm::json::Value &value, Finding &finding, llvm::json::Path path);

/// A whole document, with its format's version. `omitted` counts the findings past the cap.
std::string findingsAsJson(std::span<const Finding> findings, uint64_t omitted);

} // namespace regwave::sim
