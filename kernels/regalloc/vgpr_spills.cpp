#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Workgroups = 3, Size = 200, Items = Workgroups * Size, Cells = 144;
  const auto choices = randomIntegers<uint32_t>(Items, 1, 0, 4095);
  std::vector<uint32_t> expected = randomWords(Cells * Items, 2);
  const auto rings = device.upload(expected);
  for (unsigned item = 0; item < Items; ++item)
    for (uint32_t choice = choices[item]; choice > 1; choice /= 2)
      for (unsigned i = 1 - choice % 2; i < Cells; i += 2) {
        uint32_t &cell = expected[i * Items + item], next = expected[(i + 1) % Cells * Items + item];
        cell = choice % 2 ? cell + next / 8 : cell ^ next * 32;
      }
  device.launch(Workgroups, Size, rings, device.upload(choices), Items);
  expectEqual(rings, expected);
}

const Registration Kernel({.summary = "144 live values that spill under divergent branches",
                           .expectations = {atLeast("stock", "vgpr_spills", 1).on("gfx942")}},
                          check);

} // namespace
} // namespace regwave::suite
