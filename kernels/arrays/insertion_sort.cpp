#include "kernels/check.h"

#include <algorithm>

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Items = 500, Count = 40;
  const std::vector<uint32_t> keys = randomWords(Items * Count, 1);
  std::vector<uint32_t> expected(keys.size()), list(Count);
  for (unsigned item = 0; item < Items; ++item) {
    for (unsigned i = 0; i < Count; ++i) list[i] = keys[i * Items + item];
    std::ranges::sort(list);
    for (unsigned i = 0; i < Count; ++i) expected[i * Items + item] = list[i];
  }
  const auto sorted = device.output<uint32_t>(keys.size());
  device.launch(2, 256, sorted, device.upload(keys), Count, Items);
  expectEqual(sorted, expected);
}

const Registration Kernel({.summary = "Sorts 40 keys in each work-item; divergent indices",
                           .expectations = arraysLeaveScratch()},
                          check);

} // namespace
} // namespace regwave::suite
