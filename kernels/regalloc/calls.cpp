#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Workgroups = 8, Size = 200;
  auto numbers = randomIntegers<uint32_t>(Workgroups * Size, 1, 5, 65535);
  numbers[0] = 2047; // The least composite that the witness 2 misses.
  std::vector<uint8_t> expected;
  for (uint32_t &number : numbers) {
    number |= 1;
    uint32_t divisor = 3;
    while (number % divisor) divisor += 2;
    expected.push_back(divisor == number);
  }
  const auto isPrime = device.output<uint8_t>(numbers.size());
  device.launch(Workgroups, Size, isPrime, device.upload(numbers));
  expectEqual(isPrime, expected);
}

const Registration Kernel({.summary = "A primality test through nested calls under divergence"}, check);

} // namespace
} // namespace regwave::suite
