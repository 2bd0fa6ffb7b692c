// Aligned columns for a terminal.
#pragma once

#include "llvm/Support/raw_ostream.h"

#include <string>
#include <vector>

namespace regwave {

class TextTable {
public:
  enum Align { Left, Right };
  enum Tone { Plain, Strong, Good, Bad };

  struct Entry {
    std::string text;
    Tone tone = Plain;
    bool isFlagged = false; ///< Gets a "!", in the gap after it so that digits stay in line.
  };
  using Row = std::vector<Entry>;

  explicit TextTable(std::vector<Align> columns) : columns(std::move(columns)) {}

  /// A row may be shorter than the table. One with a single entry is a heading, which widens no column.
  void add(Row row) { rows.push_back(std::move(row)); }

  /// Tones show as colours if the stream has them.
  void print(llvm::raw_ostream &out) const;

private:
  std::vector<Align> columns;
  std::vector<Row> rows;
};

} // namespace regwave
