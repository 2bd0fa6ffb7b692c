// Rematerialisation takes away the only use of one half of an address, and leaves the write of the other half.
#include "tests/pipeline/vgpr_arrays/prelude.h"

BOTH u32 p(const u32 *in, u32 item) {
  u32 x = item;
  u32 live[40];
  for (u32 i = 0; i < 40; ++i) live[i] = ((volatile u32 *)in)[item + i];
  u32 a[100];
  for (u32 i = 0; i < 100; ++i) a[i] = x + i;
  for (u32 i = 0; i < 100 + in[0] % 4; ++i) x = mix(x, a[in[i] % 100]), a[(in[i] >> 8) % 100] ^= x;
  for (u32 i = 0; i < 40; ++i) x = mix(x, live[i]);
  return x;
}
PROGRAM(p)
