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

constexpr unsigned WorkItems = 128, InputDwords = 1024, OutputRows = 2;

using Lanes = std::array<u32, WorkItems>;
using Mask = std::bitset<WorkItems>;

/// An i32, a vector of them with a slot for each element, or an i1.
struct Value {
  std::string name;
  unsigned slot = 0, width = 1;
  bool isUniform = false; ///< Only steers the choice of operands. No result depends on it.
  bool isFlag = false;

  std::string type() const { return isFlag ? "i1" : width == 1 ? "i32" : "<" + std::to_string(width) + " x i32>"; }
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

  /// Sets each element for each active work-item to `compute(item, element)`.
  void assign(const Value &value, auto compute) {
    for (unsigned element = 0; element < value.width; ++element)
      forActive([&](unsigned item) { slots[value.slot + element][item] = compute(item, element); });
  }

  /// All at once, as phis and arguments are.
  void copy(const Values &to, const Values &from) {
    std::vector<Lanes> read;
    for (const Value &value : from) read.insert(read.end(), &slots[value.slot], &slots[value.slot] + value.width);
    for (const Lanes *next = read.data(); const Value &value : to) {
      assign(value, [&](unsigned item, unsigned element) { return next[element][item]; });
      next += value.width;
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
