// RC6 with its own 128-bit key in each work-item, as in a key search. All lanes walk the round keys in step.
#include "kernels/device_code.h"

constexpr unsigned MaxRounds = 20;

using Block = Vector<uint32_t, 4>;

__device__ __forceinline__ uint32_t rotate(uint32_t value, uint32_t by) { return __builtin_rotateleft32(value, by); }

extern "C" __global__ __launch_bounds__(256) void rc6(Block *__restrict__ ciphertext,
                                                      const Block *__restrict__ plaintext,
                                                      const Block *__restrict__ keys, unsigned rounds) {
  const unsigned item = globalIndex(), words = 2 * rounds + 4;
  REGWAVE_VGPR uint32_t schedule[2 * MaxRounds + 4];
  for (unsigned i = 0; i < words; ++i) schedule[i] = 0xb7e15163 + i * 0x9e3779b9;

  Block key = keys[item];
  uint32_t a = 0, b = 0;
  for (unsigned pass = 0; pass < 3; ++pass)
    for (unsigned i = 0; i < words; ++i) {
      a = schedule[i] = rotate(schedule[i] + a + b, 3);
      b = rotate(key.x + a + b, a + b);
      key = {key.y, key.z, key.w, b};
    }

  Block block = plaintext[item] + Block{0, schedule[0], 0, schedule[1]};
  for (unsigned round = 1; round <= rounds; ++round) {
    const uint32_t t = rotate(block.y * (2 * block.y + 1), 5), u = rotate(block.w * (2 * block.w + 1), 5);
    block = {block.y, rotate(block.z ^ u, t) + schedule[2 * round + 1], block.w,
             rotate(block.x ^ t, u) + schedule[2 * round]};
  }
  ciphertext[item] = block + Block{schedule[words - 2], 0, schedule[words - 1], 0};
}
