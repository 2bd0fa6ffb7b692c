// The cells of a run with what they came from, and the one way to store them. results/schema.json describes the JSON,
// of which a shard's journal holds the same pieces.
#pragma once

#include "host/harness/cell.h"
#include "host/harness/modes.h"

namespace llvm::json {
class OStream;
class Value;
} // namespace llvm::json

namespace regwave {

struct Provenance {
  std::string compiler;
  std::string device = "simulator";
  std::string revision{};               ///< May be empty.
  std::string date{};                   ///< In UTC, as 2026-01-31T12:00:00Z. Empty in older files.
  std::vector<std::string> flags{};     ///< The user's sources and compiler flags, which all modes share.
  std::vector<std::string> arguments{}; ///< Of the user's program.
};

/// What identifies a cell in any file: its subject, mode and target.
using CellKey = std::tuple<std::string, std::string, std::string>;

inline CellKey keyOf(const Cell &cell) { return {cell.subject, cell.mode, cell.target}; }

/// One run, or several that were taken at one revision.
struct Results {
  static constexpr const char *Format = "regwave-results";
  static constexpr int Version = 1;

  std::vector<Provenance> runs;
  std::vector<Mode> modes;
  std::vector<Cell> cells;

  const Provenance &latestRun() const { return runs.back(); }
  std::map<CellKey, const Cell *> index() const;
};

Results resultsOf(Provenance run, const Modes &modes, std::vector<Cell> cells = {});

std::string formatResults(const Results &results);
/// One element of the results' "cells".
std::string formatCell(const Cell &cell);
/// The attributes of one element of a cell's "kernels".
void writeFigures(llvm::json::OStream &json, const KernelFigures &figures);
/// With seven digits, since more would be noise in a diff.
std::string formatSeconds(double seconds);

/// Throws an Error that starts with `origin` for anything but results.
Results parseResults(std::string_view json, const std::string &origin);
/// The same, for JSON whose format and version are known to be right.
Results resultsFrom(const llvm::json::Value &document, const std::string &origin);

} // namespace regwave
