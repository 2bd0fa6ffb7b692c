// Runs the device functions that regwave mends or adds for HIP 5.2, and prints each check that fails.
#include <hip/hip_runtime.h>

#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp8.h>
#include <regwave/attributes.h>

namespace cg = cooperative_groups;

constexpr int Workgroups = 3, Size = 128;

struct Shared {
  int failedLine, arrivals;
  unsigned rising, falling;
  float unsafeFloat;
  double unsafeDouble;
  __half2 halves;
  __hip_bfloat16 bfloats[2];
};

__managed__ Shared shared;

#define CHECK(condition) atomicMax(&shared.failedLine, (condition) ? 0 : __LINE__)

__device__ void votes(int lane) {
  const uint64_t all = ~uint64_t{0} >> (64 - warpSize), below = (uint64_t{1} << lane) - 1;
  CHECK(warpSize == __builtin_amdgcn_wavefrontsize() && __lane_id() == lane);
  CHECK(__ballot(1) == all && __activemask() == all);
  CHECK(__ballot(lane % 4 == 1) == (all & 0x2222222222222222));
  CHECK(__lanemask_lt() == below && __lanemask_gt() == (all & ~(2 * below + 1)));
  CHECK(__any(lane == 5) && !__all(lane != 5) && __all(lane >= 0));
  CHECK(__ballot_sync(0xffull, lane > 3) == 0xf0 && !__any_sync(0xfull, lane > 3) && __all_sync(0xf0ull, lane > 3));
  CHECK(__match_any_sync(all, lane / 4) == uint64_t{0xf} << lane / 4 * 4);
  const uint64_t quad = uint64_t{0xf} << lane / 4 * 4;
  int matched = 0;
  CHECK(__match_all_sync(quad, lane / 4, &matched) == quad && matched);
  CHECK(__reduce_add_sync(quad, lane % 4 + 1) == 10 && __reduce_min_sync(all, -lane) == 1 - warpSize);
  CHECK(__syncthreads_count(threadIdx.x % 3 == 0) == 43);
  CHECK(__syncthreads_or(threadIdx.x == 100) && !__syncthreads_or(0));
  CHECK(__syncthreads_and(2) && !__syncthreads_and(threadIdx.x != 100));
}

__device__ void shuffles(int lane) {
  CHECK(__shfl(lane, warpSize - 1) == warpSize - 1 && __shfl_xor_sync(~0ull, lane, 17) == (lane ^ 17));
  CHECK(__shfl_down(lane, 8) == (lane + 8 < warpSize ? lane + 8 : lane));
  CHECK(__half2float(__shfl_xor(__half(lane), 1)) == (lane ^ 1));
  CHECK(float(__shfl_sync(~0ull, __hip_bfloat162(1.f, float(lane)), 7).y) == 7);
  __syncwarp();
}

__device__ void groups(int lane) {
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  CHECK(tile.thread_rank() == lane % 16 && tile.shfl(lane, 3) == lane / 16 * 16 + 3);
  if (lane % 2) {
    const cg::coalesced_group odd = cg::coalesced_threads();
    CHECK(odd.size() == warpSize / 2 && odd.thread_rank() == lane / 2 && odd.shfl(lane, 2) == 5);
  }
  const cg::thread_group grid = cg::this_grid();
  for (int round = 1; round <= 2; ++round) {
    atomicAdd(&shared.arrivals, 1);
    grid.sync();
    CHECK(atomicAdd(&shared.arrivals, 0) == round * Workgroups * Size);
    grid.sync();
  }
}

__device__ void clocks() {
  const long long cycles = clock64(), wall = wall_clock64();
  __builtin_amdgcn_s_sleep(1);
  CHECK(clock64() > cycles && wall > 0 && wall_clock64() > wall);
  CHECK(__smid() == 0); // Where the simulator puts every wave.
}

__device__ void dotProducts(int one) {
  CHECK(amd_mixed_dot(short2(-2, 3 * one), short2(5, 7), 1, false) == 12);
  CHECK(amd_mixed_dot(short2(-32768, -32767), short2(-32768, -32767), one << 20, true) == INT32_MAX);
  CHECK(amd_mixed_dot(ushort2(65535, 2 * one), ushort2(2, 3), 1u, false) == 131077);
  CHECK(amd_mixed_dot(char4(-1, 2, -3, 4 * one), char4(5, 6, 7, -8), 100, false) == 54);
  CHECK(amd_mixed_dot(uchar4(255, 2, 3, 4 * one), uchar4(2, 1, 1, 1), 1u, false) == 520);
  CHECK(amd_mixed_dot(0xf2 * one, 0x33, 10, false) == 13 && amd_mixed_dot(0xf2u * one, 0x33u, 10u, false) == 61);
  CHECK(amd_mixed_dot(__floats2half2_rn(2, 3 * one), __floats2half2_rn(5, 7), 1.f, false) == 32);
}

/// Host and device run the same checks.
__host__ __device__ bool smallFloatsWork(float one) {
  const __hip_bfloat16 tie = one + 0x1p-8f, above = 1 + 0x1p-8 + 0x1p-40 * one, three = 3 * one;
  const __hip_bfloat162 pair = __hfma2({three, 2.f}, {three, 4.f}, {1.f, -1.f});
  const __hip_fp8x4_e4m3 four(make_float4(one, -2, 1000, 0.5f));
  const __hip_fp8x2_e5m2_fnuz two(pair);
  __half half = 3 * one;
  half *= half + __half(1);
  return half == __half(12) && __bfloat16_as_ushort(tie) == 0x3f80 && __bfloat16_as_ushort(above) == 0x3f81 &&
         pair == __hip_bfloat162(10.f, 7.f) && __hlt(-three, tie) && !__hne(HIPRT_NAN_BF16, tie) &&
         __hneu(HIPRT_NAN_BF16, tie) && __hmax(HIPRT_NAN_BF16, three) == three && four.__x == 0x307ec038 &&
         float4(four).z == 448 && float2(two).y == 7 && __hip_bfloat16(__hip_fp8_e4m3_fnuz(three)) == three;
}

__device__ void shortFloats(int one) {
  CHECK(smallFloatsWork(one));
  CHECK(__half2float(__hmax(hrcp(__half(4 * one)), __half(-1))) == 0.25f);
  CHECK(__high2float(h2sqrt(__floats2half2_rn(1, 9 * one))) == 3 && float(hexp2(__hip_bfloat16(3 * one))) == 8);
  CHECK(__half2float(__hip_fp8_e5m2(__half(6 * one))) == 6);
  CHECK(__low2float(h2rcp(__floats2half2_rn(2 * one, 1))) == 0.5f);
  atomicInc(&shared.rising, 99);
  atomicDec(&shared.falling, 99);
  unsafeAtomicAdd(&shared.unsafeFloat, 1);
  unsafeAtomicAdd(&shared.unsafeDouble, 2);
  if (threadIdx.x >= 4) return;
  unsafeAtomicAdd(&shared.halves, __floats2half2_rn(1, 2));
  unsafeAtomicAdd(&shared.bfloats[1], 1.f);
}

__global__ __launch_bounds__(Size) void everything(int one) {
  const int lane = threadIdx.x % warpSize;
  votes(lane);
  shuffles(lane);
  groups(lane);
  clocks();
  dotProducts(one);
  shortFloats(one);
  int *own = static_cast<int *>(malloc(sizeof(int)));
  *own = threadIdx.x;
  __syncthreads();
  CHECK(*own == threadIdx.x);
  free(own);
}

int main() {
  int one = 1;
  void *arguments[] = {&one};
  if (hipLaunchCooperativeKernel(everything, Workgroups, Size, arguments, 0, nullptr) || hipDeviceSynchronize())
    return 2;
  if (shared.failedLine) return std::printf("line %d fails\n", shared.failedLine), 1;
  const bool sumsAreRight = shared.rising == 84 && shared.falling == 16 && shared.unsafeFloat == 384 &&
                            shared.unsafeDouble == 768 && __half2_raw(shared.halves).y == 0x4e00 &&
                            float(shared.bfloats[0]) == 0 && float(shared.bfloats[1]) == 12;
  std::puts(sumsAreRight && smallFloatsWork(one) ? "passed" : "the host's checks fail");
}
