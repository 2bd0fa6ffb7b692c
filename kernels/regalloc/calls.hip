// The Miller-Rabin test as three levels of real calls. They are made under divergent branches, with values that live
// across them in callee-saved registers.
#include "kernels/device_code.h"

__device__ __attribute__((noinline)) uint32_t multiplyModulo(uint32_t a, uint32_t b, uint32_t modulus) {
  return a * b % modulus;
}

__device__ __attribute__((noinline)) uint32_t powerModulo(uint32_t base, uint32_t exponent, uint32_t modulus) {
  uint32_t power = 1;
  for (; exponent; exponent /= 2) {
    if (exponent & 1) power = multiplyModulo(power, base, modulus);
    base = multiplyModulo(base, base, modulus);
  }
  return power;
}

__device__ __attribute__((noinline)) bool provesComposite(uint32_t witness, uint32_t number) {
  const unsigned twos = __builtin_ctz(number - 1);
  uint32_t power = powerModulo(witness, (number - 1) >> twos, number);
  if (power == 1) return false;
  for (unsigned i = 0; i < twos; ++i, power = multiplyModulo(power, power, number))
    if (power == number - 1) return false;
  return true;
}

/// The numbers are odd, above 3 and below 65536, where two witnesses suffice and no product overflows.
extern "C" __global__ __launch_bounds__(256) void calls(uint8_t *__restrict__ isPrime,
                                                        const uint32_t *__restrict__ numbers) {
  const unsigned item = globalIndex();
  isPrime[item] = !provesComposite(2, numbers[item]) && !provesComposite(3, numbers[item]);
}
