#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Workgroups = 2, Size = 200, Items = Workgroups * Size;
  const std::vector<uint32_t> in = randomWords(Items + 3, 1);
  std::vector<uint32_t> expected(Items);
  for (unsigned i = 0; i < Items; ++i) expected[i] = 7 * in[i] + 5 * in[i + 1] + 3 * in[i + 2] + in[i + 3];
  const auto out = device.output<uint32_t>(Items);
  device.launch(Workgroups, Size, out, device.upload(in));
  expectEqual(out, expected);
}

const Registration Kernel({.summary = "A call that stock LLVM 22 miscompiles with fast SGPR and whole-wave allocators"},
                          check);

} // namespace
} // namespace regwave::suite
