// The host's model of a generated kernel, which owes nothing to LLVM or the simulator.
//
// All work-items of the one workgroup advance together under a mask. Each SSA value has a slot, which only active
// work-items write, so a work-item that has left a loop keeps what it last computed.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace regwave::fuzz {

using u32 = uint32_t;
using u64 = uint64_t;
using u128 = __uint128_t;
using i128 = __int128_t;

constexpr unsigned WorkItems = 128, InputDwords = 1024;
/// The output has two rows of one dword for each work-item, then four dwords for each, and then the atomics' counters.
constexpr unsigned FirstQuad = 2 * WorkItems, FirstCounter = FirstQuad + 4 * WorkItems,
                   OutputDwords = FirstCounter + 16;

using Lanes = std::array<u32, WorkItems>;
using Mask = std::bitset<WorkItems>;

inline u128 lowBits(unsigned count) { return count == 0 ? 0 : ~u128{0} >> (128 - count); }
inline i128 signExtended(u128 value, unsigned bits) { return static_cast<i128>(value << (128 - bits)) >> (128 - bits); }

/// An integer of up to 128 bits, a half, float or double, or a vector of one of these.
struct Format {
  unsigned bits = 32, width = 1;
  bool isFloat = false;

  bool operator==(const Format &) const = default;
  /// The slots of each element.
  unsigned dwords() const { return (bits + 31) / 32; }
  Format integers(unsigned newBits) const { return {newBits, width}; }
  Format floats(unsigned newBits) const { return {newBits, width, true}; }
  Format element() const { return {bits, 1, isFloat}; }

  std::string name() const {
    if (width > 1) return "<" + std::to_string(width) + " x " + element().name() + ">";
    return !isFloat ? "i" + std::to_string(bits) : bits == 16 ? "half" : bits == 32 ? "float" : "double";
  }
};

struct Value {
  std::string name;
  unsigned slot = 0, width = 1;
  bool isUniform = false; ///< Only steers the choice of operands. No result depends on it.
  unsigned bits = 32;
  bool isFloat = false;

  Format format() const { return {bits, width, isFloat}; }
  unsigned slots() const { return width * format().dwords(); }
  bool holdsDwords() const { return bits == 32 && !isFloat; }
  std::string type() const { return format().name(); }
  std::string typed() const { return type() + " " + name; }
};
using Values = std::vector<Value>;

struct State {
  unsigned waveSize;
  std::vector<Lanes> slots;
  std::vector<u32> input, output;
  Mask active;

  const Lanes &operator()(const Value &value, unsigned element = 0) const { return slots[value.slot + element]; }

  void forActive(auto action) const {
    for (unsigned item = 0; item < WorkItems; ++item)
      if (active[item]) action(item);
  }

  /// The bits of an element of any format. A scalar stands for a vector of its copies.
  u128 read(const Value &value, unsigned item, unsigned element = 0) const {
    const unsigned dwords = value.format().dwords(), first = value.slot + (value.width == 1 ? 0 : element * dwords);
    u128 bits = 0;
    for (unsigned dword = dwords; dword--;) bits = bits << 32 | slots[first + dword][item];
    return bits;
  }

  /// Like assign(), for elements of any format. Their results are cut to size.
  void write(const Value &value, auto compute) {
    const unsigned dwords = value.format().dwords();
    for (unsigned element = 0; element < value.width; ++element)
      forActive([&](unsigned item) {
        const u128 bits = compute(item, element) & lowBits(value.bits);
        for (unsigned dword = 0; dword < dwords; ++dword)
          slots[value.slot + element * dwords + dword][item] = bits >> 32 * dword;
      });
  }

  /// Sets each slot for each active work-item to `compute(item, element)`.
  void assign(const Value &value, auto compute) {
    for (unsigned element = 0; element < value.slots(); ++element)
      forActive([&](unsigned item) { slots[value.slot + element][item] = compute(item, element); });
  }

  /// All at once, as phis and arguments are.
  void copy(const Values &to, const Values &from) {
    std::vector<Lanes> read;
    for (const Value &value : from) read.insert(read.end(), &slots[value.slot], &slots[value.slot] + value.slots());
    for (const Lanes *next = read.data(); const Value &value : to) {
      assign(value, [&](unsigned item, unsigned element) { return next[element][item]; });
      next += value.slots();
    }
  }

  /// The active work-items whose flag is set.
  Mask where(const Value &flag) const {
    Mask chosen;
    forActive([&](unsigned item) { chosen[item] = (*this)(flag)[item]; });
    return chosen;
  }

  unsigned firstOfWave(unsigned item) const { return item - item % waveSize; }
};

using Step = std::function<void(State &)>;

struct Steps : std::vector<Step> {
  /// Leaves the mask as it was.
  void run(State &state, const Mask &mask) const {
    const Mask outer = std::exchange(state.active, mask);
    if (mask.any())
      for (const Step &step : *this) step(state);
    state.active = outer;
  }
};

} // namespace regwave::fuzz
