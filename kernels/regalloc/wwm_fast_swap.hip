// A function that spills an SGPR into a VGPR's lane, and then passes its arguments on in reverse order. With the fast
// allocator in the SGPR and whole-wave phases, stock LLVM 22 passes (d, c, c, d) instead.
#include "kernels/device_code.h"

#define TEN_SGPRS(tens)                                                                                                \
  "s" #tens "0", "s" #tens "1", "s" #tens "2", "s" #tens "3", "s" #tens "4", "s" #tens "5", "s" #tens "6",             \
      "s" #tens "7", "s" #tens "8", "s" #tens "9"

__device__ __attribute__((noinline)) uint32_t weigh(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  return a + 3 * b + 5 * c + 7 * d;
}

__device__ __attribute__((noinline)) uint32_t weighReversed(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  uint32_t scalar; // It lives across a clobber of every SGPR but the stack and frame pointers.
#ifdef __GFX12__
  // The compiler does not guard what assembly writes.
  asm volatile("s_mov_b32 %0, 0\ns_wait_alu 0xfffe" : "=s"(scalar));
#else
  asm volatile("s_mov_b32 %0, 0" : "=s"(scalar));
#endif
  asm volatile("" ::
                   : TEN_SGPRS(), TEN_SGPRS(1), TEN_SGPRS(2), "s30", "s31", "s34", "s35", "s36", "s37", "s38", "s39",
                     TEN_SGPRS(4), TEN_SGPRS(5), TEN_SGPRS(6), TEN_SGPRS(7), TEN_SGPRS(8), TEN_SGPRS(9), "s100", "s101",
                     "vcc");
  asm volatile("" ::"s"(scalar));
  return weigh(d, c, b, a);
}

extern "C" __global__ __launch_bounds__(256) void wwm_fast_swap(uint32_t *__restrict__ out,
                                                                const uint32_t *__restrict__ in) {
  const unsigned item = globalIndex();
  out[item] = weighReversed(in[item], in[item + 1], in[item + 2], in[item + 3]);
}
