// C = A x B on the matrix cores, for any type of element. A and C are row-major and B is column-major, so that a lane's
// values along k are adjacent. A workgroup is one wave.
#pragma once

#include "kernels/device_code.h"

// A format has a dense instruction for 32 x 32 results and a sparse one for 16 x 16. For either, a lane gives 8 bytes
// of A. For the sparse one it gives 16 bytes of B.

struct F16 {
  using Sum = float;
  using Fragment = Vector<_Float16, 4>;
  using WideFragment = Vector<_Float16, 8>;
  static constexpr unsigned PerFragment = 4;
  static constexpr Sum Scale = 1;

  static __device__ __forceinline__ auto dense(Fragment a, Fragment b, Vector<Sum, 16> sum) {
    return __builtin_amdgcn_mfma_f32_32x32x8f16(a, b, sum, 0, 0, 0);
  }
  static __device__ __forceinline__ auto sparse(Fragment a, WideFragment b, Vector<Sum, 4> sum, int positions) {
    return __builtin_amdgcn_smfmac_f32_16x16x32_f16(a, b, sum, positions, 0, 0);
  }
};

struct Bf16 {
  using Sum = float;
  using Fragment = Vector<short, 4>;
  using WideFragment = Vector<short, 8>;
  static constexpr unsigned PerFragment = 4;
  static constexpr Sum Scale = 1;

  static __device__ __forceinline__ auto dense(Fragment a, Fragment b, Vector<Sum, 16> sum) {
    return __builtin_amdgcn_mfma_f32_32x32x8bf16_1k(a, b, sum, 0, 0, 0);
  }
  static __device__ __forceinline__ auto sparse(Fragment a, WideFragment b, Vector<Sum, 4> sum, int positions) {
    return __builtin_amdgcn_smfmac_f32_16x16x32_bf16(a, b, sum, positions, 0, 0);
  }
};

struct I8 {
  using Sum = int;
  using Fragment = Vector<int, 2>;
  using WideFragment = Vector<int, 4>;
  static constexpr unsigned PerFragment = 8;
  static constexpr Sum Scale = 1;

  static __device__ __forceinline__ auto dense(Fragment a, Fragment b, Vector<Sum, 16> sum) {
    return __builtin_amdgcn_mfma_i32_32x32x16_i8(__builtin_bit_cast(long, a), __builtin_bit_cast(long, b), sum, 0, 0,
                                                 0);
  }
  static __device__ __forceinline__ auto sparse(Fragment a, WideFragment b, Vector<Sum, 4> sum, int positions) {
    return __builtin_amdgcn_smfmac_i32_16x16x64_i8(a, b, sum, positions, 0, 0);
  }
};

/// E4M3 with a bias of 8, as on gfx942.
struct Fp8 {
  using Sum = float;
  using Fragment = Vector<int, 2>;
  using WideFragment = Vector<int, 4>;
  static constexpr unsigned PerFragment = 8;
#ifdef __gfx950__
  static constexpr Sum Scale = 0.25f; // Its bias is 7, so it reads both factors as twice their value.
#else
  static constexpr Sum Scale = 1;
#endif

  static __device__ __forceinline__ auto dense(Fragment a, Fragment b, Vector<Sum, 16> sum) {
    return __builtin_amdgcn_mfma_f32_32x32x16_fp8_fp8(__builtin_bit_cast(long, a), __builtin_bit_cast(long, b), sum, 0,
                                                      0, 0);
  }
  static __device__ __forceinline__ auto sparse(Fragment a, WideFragment b, Vector<Sum, 4> sum, int positions) {
    return __builtin_amdgcn_smfmac_f32_16x16x64_fp8_fp8(a, b, sum, positions, 0, 0);
  }
};

/// A lane has every other run of four in a row of a transposed tile.
template <class Run, class Tile> __device__ __forceinline__ void storeTile(Run *first, Tile tile) {
  first[0] = tile.s0123, first[2] = tile.s4567, first[4] = tile.s89ab, first[6] = tile.scdef;
}

template <class Format> struct DenseOperands {
  Vector<typename Format::Sum, 4> *c;
  const typename Format::Fragment *a, *b;
  unsigned columns, depth;
};

/// A wave keeps Down x Across accumulators, and loads the next step's fragments while it multiplies this step's.
template <unsigned Down, unsigned Across, class Format>
__device__ __forceinline__ void denseGemm(DenseOperands<Format> operands) {
  using Fragment = typename Format::Fragment;
  constexpr unsigned Side = 32;
  const unsigned lane = threadIdx.x % Side, half = threadIdx.x / Side, stride = operands.depth / Format::PerFragment;
  const unsigned top = blockIdx.y * Down * Side, left = blockIdx.x * Across * Side;

  struct Step {
    Fragment a[Down], b[Across];
  } next;
  auto load = [&](unsigned k) __attribute__((always_inline)) {
    for (unsigned i = 0; i < Down; ++i) next.a[i] = (operands.a + (top + i * Side) * stride + k)[lane * stride + half];
    for (unsigned j = 0; j < Across; ++j)
      next.b[j] = (operands.b + (left + j * Side) * stride + k)[lane * stride + half];
  };
  Vector<typename Format::Sum, 16> sums[Down][Across] = {};
  load(0);
  unsigned k = 0;
  do {
    const Step step = next;
    k += 2;
    load(min(k, stride - 2));
    // With the factors swapped the tile comes out transposed, which gives each lane runs of four along a row of C.
#pragma unroll
    for (unsigned tile = 0; tile < Down * Across; ++tile) {
      const unsigned i = tile / Across, j = tile % Across;
      sums[i][j] = Format::dense(step.b[j], step.a[i], sums[i][j]);
    }
  } while (k < stride);

#pragma unroll
  for (unsigned tile = 0; tile < Down * Across; ++tile) {
    const unsigned i = tile / Across, j = tile % Across;
    storeTile(operands.c + ((top + i * Side + lane) * operands.columns + left) / 4 + half + j * Side / 4,
              sums[i][j] * Format::Scale);
  }
}

/// A keeps two of every four elements along k. A run is the stretch of a row that one wide fragment of B meets. For
/// each run, `kept` has A's values and `positions` their 2-bit places.
template <class Format> struct SparseOperands {
  typename Format::Sum *c;
  const typename Format::Fragment *kept;
  const uint16_t *positions;
  const typename Format::WideFragment *b;
  unsigned columns, depth;
};

/// A wave computes Across tiles of 16 x 16 side by side. FixedRuns, unless 0, is the depth in runs.
template <unsigned Across, unsigned FixedRuns = 0, class Format>
__device__ __forceinline__ void sparseGemm(SparseOperands<Format> operands) {
  constexpr unsigned Side = 16;
  const unsigned lane = threadIdx.x % Side, quarter = threadIdx.x / Side;
  const unsigned runs = FixedRuns ? FixedRuns : operands.depth / (2 * Format::PerFragment);
  const unsigned top = blockIdx.y * Side, left = blockIdx.x * Across * Side;
  Vector<typename Format::Sum, 4> sums[Across] = {};
  for (unsigned first = 0; first < runs; first += 4) {
    const unsigned run = first + quarter, at = (top + lane) * runs + run;
    for (unsigned j = 0; j < Across; ++j)
      sums[j] = Format::sparse(operands.kept[at], operands.b[(left + j * Side + lane) * runs + run], sums[j],
                               operands.positions[at]);
  }
  for (unsigned j = 0; j < Across; ++j)
    for (unsigned r = 0; r < 4; ++r)
      operands.c[(top + 4 * quarter + r) * operands.columns + left + j * Side + lane] = sums[j][r] * Format::Scale;
}
