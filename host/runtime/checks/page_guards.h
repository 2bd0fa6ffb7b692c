// The protection of the pages that the host may not use yet.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace regwave::hip {

struct Range {
  uint64_t first, end;

  bool operator==(const Range &) const = default;
};

/// Whole pages. Of those that overlap, the later kind holds.
struct Guard {
  enum class Kind : uint8_t { None, AgainstWrites, AgainstAll, Lifted };

  Range pages;
  Kind kind;
};

class PageGuards {
public:
  /// Each separate range is a mapping, of which Linux allows 65,530. Past this many, the rest stay open.
  static constexpr size_t MaxRanges = 8192;

  /// Opens all other pages.
  void set(std::span<const Guard> guards);
  /// These change one page until the next set(). An opened one also until reclose().
  void close(uint64_t page);
  void open(uint64_t page);
  void reclose();

  bool stop(uint64_t address, bool isWrite) const;
  bool any() const { return !kinds.empty(); }
  /// Grows with each change.
  uint64_t version() const { return changes; }

private:
  /// Each kind holds from its address to the next.
  using Kinds = std::map<uint64_t, Guard::Kind>;

  void change(uint64_t page, Guard::Kind kind);
  void protect(Range pages, Guard::Kind kind);

  Kinds kinds;
  std::vector<std::pair<uint64_t, Guard::Kind>> opened;
  uint64_t changes = 0;
};

} // namespace regwave::hip
