// A set of addresses that is exact to the byte, and small both for whole buffers and for scattered elements.
#pragma once

#include "simulator/memory.h"

#include <array>
#include <span>

namespace regwave::sim {

/// A bit for each byte of a page.
using PageMask = std::array<uint64_t, PageBytes / 64>;

class ByteSet {
public:
  /// One that has holes lies within a page.
  struct Span {
    static constexpr uint32_t Solid = ~0u;

    uint64_t first, end;
    uint32_t mask = Solid;
  };

  ByteSet() = default;
  ByteSet(uint64_t first, uint64_t bytes) { append(first, bytes); }

  /// Bytes are added in the order of their addresses.
  void append(uint64_t first, uint64_t bytes);
  void appendPage(uint64_t address, const PageMask &mask);

  /// The lowest address that both hold.
  std::optional<uint64_t> firstCommon(const ByteSet &other) const;
  std::optional<uint64_t> firstWithin(uint64_t first, uint64_t end) const;
  bool contains(uint64_t address) const { return firstWithin(address, address + 1).has_value(); }
  /// May be false although it does, if one of the other's spans lies over several of these.
  bool covers(const ByteSet &other) const;

  bool empty() const { return pieces.empty(); }
  std::span<const Span> spans() const { return pieces; }
  size_t storageBytes() const { return pieces.size() * sizeof(Span) + masks.size() * sizeof(PageMask); }

private:
  /// The first that ends after `address`.
  std::vector<Span>::const_iterator spanFrom(uint64_t address) const;
  /// Of the 64 bytes from `block`, which is a multiple of 64.
  uint64_t bitsOf(const Span &span, uint64_t block) const;
  std::optional<uint64_t> firstCommon(const ByteSet &other, const Span &theirs) const;

  std::vector<Span> pieces;
  std::vector<PageMask> masks;
};

/// The bits of the 64 bytes from `block` that lie from `first` to `end`. There must be some.
inline uint64_t bitsWithin(uint64_t block, uint64_t first, uint64_t end) {
  return ~uint64_t{0} << (std::max(first, block) - block) & ~uint64_t{0} >> (block + 64 - std::min(end, block + 64));
}

} // namespace regwave::sim
