#include "kernels/check.h"

#include <utility>

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Workgroups = 4, Size = 200, Items = Workgroups * Size, Length = 32;
  const std::vector<uint32_t> programs = randomWords(Length * Items, 1);
  std::vector<uint32_t> expected(Items);
  for (uint32_t item = 0; item < Items; ++item) {
    uint32_t accumulator = item, spare = 0;
    for (unsigned at = item; at < programs.size(); at += Items) {
      const uint32_t operand = programs[at] >> 2;
      switch (programs[at] & 3) {
      case 0: accumulator += operand; break;
      case 1: accumulator *= operand | 1; break;
      case 2: spare = std::exchange(accumulator, spare ^ operand); break;
      default:
        for (unsigned shift = operand & 3; shift-- > 0;) spare += accumulator >> shift;
      }
    }
    expected[item] = accumulator - spare;
  }
  const auto results = device.output<uint32_t>(Items);
  device.launch(Workgroups, Size, results, device.upload(programs), Length, Items);
  expectEqual(results, expected);
}

const Registration Kernel({.summary = "An interpreter that calls through pointers which differ between lanes"}, check);

} // namespace
} // namespace regwave::suite
