// Source that HIP 5.2's headers accept, and give another meaning than ROCm 7's do.
struct __hip_fp8_e4m3; // As rocWMMA declares it.

#include <hip/math_functions.h> // First, where it would reach the system's vector types.

#include "checks.h"

#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp8.h>

#include <cfenv>
#include <climits>

#define ANYWHERE __host__ __device__

// Each function is given 1 at run time, so that the GPU does the work and not the optimiser.

ANYWHERE void halfMembers(int one) {
  __half2 pair = __floats2half2_rn(1.5f * one, -2);
  CHECK(__half2float(pair.x) == 1.5f && float(pair.y) == -2 && __half2float(__half2_raw(pair).x) == 1.5f);
  pair.x = __float2half(0.25f * one);
  pair.y += __half(one);
  CHECK(__low2float(pair) == 0.25f && __high2float(pair) == -1);
  volatile __half kept = pair.x;
  kept = pair.y;
  CHECK(__half2float(kept) == -1);
}

ANYWHERE bool holds(__half2 pair, float low, float high) {
  return __low2float(pair) == low && __high2float(pair) == high;
}

ANYWHERE void halfArithmetic(int one) {
  const __half2 a = __floats2half2_rn(6 * one, -1), b = __floats2half2_rn(2, 4);
  CHECK(holds(a + b, 8, 3) && holds(a - b, 4, -5) && holds(a * b, 12, -4) && holds(a / b, 3, -0.25f));
  CHECK(holds(-a, -6, 1) && holds(__habs2(a), 6, 1) && holds(__hfma2(a, b, a), 18, -5));
  CHECK(holds(__hmul2_sat(a, b), 1, 0) && holds(__hfma2_sat(a, b, {-11.5f, 4.25f}), 0.5f, 0.25f));
  CHECK(holds(__lowhigh2highlow(a), -1, 6) && holds(__lows2half2(a, b), 6, 2) && holds(__highs2half2(a, b), -1, 4));
  CHECK(holds(__low2half2(a), 6, 6) && holds(__high2half2(a), -1, -1) && holds(__hlt2(a, b), 0, 1));
  CHECK(a != b && !(a < b) && !(a > b) && a < b + b + b + b && a.x > b.x && a.y <= b.y);
  __half2 c = a;
  CHECK(holds(c++, 6, -1) && holds(c *= b, 14, 0) && holds(--c, 13, -1) && int(c.x) == 13);
}

ANYWHERE void halfPredicates(int one) {
  const __half nan = __ushort_as_half(0x7e00 * one), two = 2;
  CHECK(__hequ(nan, two) && __hltu(nan, two) && __hleu(nan, two) && __hgtu(two, nan) && __hgeu(two, nan));
  CHECK(!__heq(nan, nan) && !__hlt(nan, two) && !__hge(two, nan) && __hne(nan, two) && !__hltu(two, two));
  CHECK(holds(__hgtu2({nan, two}, {two, two}), 1, 0) && __hbequ2({nan, two}, {two, two}));
  CHECK(holds(__hisnan2({nan, two}), 1, 0) && holds(__hisinf2({two, -INFINITY * one}), 0, 1));
  const __hip_bfloat16 three = 3 * one, infinity = -INFINITY * one;
  CHECK(__hisinf(infinity) == 1 && __hbneu2({three, three}, {three, infinity}));
  CHECK(!__hbne2({three, three}, {three, infinity}));
}

ANYWHERE void halfRounding(int one) {
  // Halves near 1 are 2^-10 apart, those above 2048 are 2 apart, and the least is 2^-24.
  const float between = one + 0x3p-12f;
  CHECK(__half_as_ushort(__float2half_rd(between)) == 0x3c00 && __half_as_ushort(__float2half_ru(between)) == 0x3c01);
  CHECK(__half_as_ushort(__float2half_rz(-between)) == 0xbc00 && __half_as_ushort(__float2half_rd(-between)) == 0xbc01);
  CHECK(__half_as_ushort(__float2half_rz(1e9f * one)) == 0x7bff && __half_as_ushort(__float2half_ru(1e-9f * one)) == 1);
  CHECK(int(__int2half_rd(2051 * one)) == 2050 && int(__int2half_rn(2051 * one)) == 2052);
  CHECK(int(__ll2half_ru(2049 * one)) == 2050 && int(__ull2half_rz(ULLONG_MAX * one)) == 65504);
  const __half value = -2.5f * one;
  CHECK(__half2int_rn(value) == -2 && __half2int_rd(value) == -3 && __half2ll_rn(value - __half(1)) == -4);
  CHECK(__half2short_rz(value) == -2 && __half2uint_ru(-value) == 3);
}

ANYWHERE void float8ToInteger(int one) {
  const __hip_fp8_e4m3 large = 320 * one, negative = -2.5f * one, nan = NAN * one;
  const unsigned char byte = large;
  CHECK(byte == 255 && static_cast<signed char>(large) == 127 && int(large) == 320);
  CHECK(unsigned(negative) == 0 && int(negative) == -2 && long(nan) == 0 && bool(nan));
}

static_assert(std::is_trivially_copyable<float4>::value && std::is_trivial<int3>::value);
static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float4) == 16 && alignof(char2) == 2);
static_assert(sizeof(double4) == 32 && sizeof(short1) == 2 && make_int2(3, 4).y == 4);

// Programs bring such operators with them from CUDA.
ANYWHERE short2 operator*(short2 a, short2 b) { return make_short2(a.x * b.y, a.y * b.x); }

ANYWHERE void vectors(int one) {
  const float4 first(2.f * one);
  CHECK(first.x == 2 && first.y == 0 && first.w == 0 && int3{one} == make_int3(1, 0, 0));
  CHECK(first + 1 == make_float4(3, 1, 1, 1) && 8 - first == make_float4(6, 8, 8, 8) && first != 2);
  int3 three(one, 2, 3);
  CHECK(three++ == int3(1, 2, 3) && (three <<= 2) == int3(8, 12, 16) && three % 5 == int3(3, 2, 1));
  CHECK(-three / 4 == int3(-2, -3, -4) && (~uchar2(one, 2) & 15) == uchar2(14, 13));
  CHECK(short2(one, 2) * short2(3, 4) == short2(4, 6) && short2(one, 2) * 3 == short2(3, 6));
  const int4 texel(one, -2, 3, 4);
  CHECK(mapFrom<char2>(texel.data) == char2(1, -2) && mapFrom<int4>(texel.data) == texel);
}

ANYWHERE void complexNumbers(int one) {
  const hipFloatComplex a = make_hipFloatComplex(one, 2), b = make_hipFloatComplex(3, 4);
  CHECK(hipCmulf(a, b) == float2(-5, 10) && hipCabsf(b) == 5);
  CHECK(a * b == float2(3, 8) && double2(6 * one, 8) / double2(3, 2) == double2(2, 4));
}

ANYWHERE void anywhere(int one) {
  halfMembers(one);
  halfArithmetic(one);
  halfPredicates(one);
  halfRounding(one);
  float8ToInteger(one);
  vectors(one);
  complexNumbers(one);
}

__device__ void halfFunctions(int one) {
  const auto isNear = [](__half got, float wanted) { return fabsf(__half2float(got) - wanted) < 0.004f; };
  const __half two = 2 * one, middle = -2.5f * one;
  CHECK(isNear(hsin(two), 0.9093f) && isNear(hcos(two), -0.4161f) && isNear(hexp(two), 7.3891f));
  CHECK(isNear(hlog(two), 0.6931f) && isNear(hlog2(two), 1) && isNear(hlog10(two), 0.3010f));
  CHECK(isNear(hexp2(two), 4) && isNear(hexp10(two), 100) && isNear(hsqrt(two), 1.4142f));
  CHECK(isNear(hrsqrt(two), 0.7071f) && isNear(hceil(middle), -2) && isNear(hfloor(middle), -3));
  CHECK(holds(h2rint({middle, 1.5f}), -2, 2) && holds(h2trunc({middle, 1.5f}), -2, 1));
}

__device__ void integers(int one) {
  CHECK(__ffs(one - 1) - 1 < 0 && __ffsll(one - 1ull) - 1 < 0 && __ffs(8u * one) == 4 &&
        __ffsll(1ll << 40 * one) == 41);
  CHECK(__hadd(7 * one, 10) == 8 && __hadd(INT_MAX * one, INT_MAX - 2) == INT_MAX - 1 && __hadd(-3 * one, 0) == -2);
  CHECK(__rhadd(7 * one, 10) == 9 && __rhadd(INT_MAX * one, INT_MAX) == INT_MAX && __rhadd(-3 * one, 0) == -1);
  CHECK(__uhadd(UINT_MAX * one, 3) == 0x80000001 && __urhadd(UINT_MAX * one, 2) == 0x80000001);
  CHECK(__fns32(0x100000010ull * one, 0, 1) == 4 && __fns32(0x100000010ull * one, 0, 2) == -1);
  const int side = 50000 * one; // Its square has bit 31 set.
  CHECK(__mul24(side, side) < 0 && __mul24(0x1fffffd * one, 5) == -15);
  CHECK(__uint2double_rn(0x80000000u * one) == 0x1p31);
}

static_assert(std::is_same<decltype(+hipThreadIdx_x), unsigned>::value && sizeof(gridDim.z) == 4);

__device__ void coordinates() {
  auto x = threadIdx.x;
  ++x;
  char text[sizeof x];
  memcpy(text, &x, sizeof x);
  CHECK(text[0] == threadIdx.x + 1 && dim3(blockDim).y == 2 && hipGridDim_z == 3 && hipBlockIdx_z < 3);
  // The workgroup has 20 members, so its third tile has only 4.
  const auto block = cooperative_groups::this_thread_block();
  CHECK(block.thread_rank() == 10 * threadIdx.y + threadIdx.x);
  CHECK(cooperative_groups::tiled_partition(block, 8).size() == (block.thread_rank() < 16 ? 8 : 4));
}

__global__ void everything(int one) {
  anywhere(one);
  halfFunctions(one);
  integers(one);
  coordinates();
}

template <class From, class To> struct Rounding {
  From value;
  To zero, down, up;
};

/// Compares a conversion with the host's, under each of the host's rounding modes.
template <class From, class To>
void checkRounding(int line, void (*kernel)(Rounding<From, To> *), std::initializer_list<From> values) {
  Rounding<From, To> *cases = nullptr;
  CHECK(hipMallocManaged(&cases, values.size() * sizeof *cases) == hipSuccess);
  for (size_t index = 0; index < values.size(); ++index) cases[index].value = values.begin()[index];
  kernel<<<1, values.size()>>>(cases);
  CHECK(hipDeviceSynchronize() == hipSuccess);
  for (const Rounding<From, To> *one = cases; one != cases + values.size(); ++one)
    for (const auto [mode, got] :
         {std::pair{FE_TOWARDZERO, one->zero}, {FE_DOWNWARD, one->down}, {FE_UPWARD, one->up}}) {
      std::fesetround(mode);
      const volatile From value = one->value; // Keeps the conversion between the two calls.
      const volatile To wanted = value;
      std::fesetround(FE_TONEAREST);
      if (got != wanted || std::signbit(got) != std::signbit(wanted)) noteFailure(line);
    }
  CHECK(hipFree(cases) == hipSuccess);
}

#define ROUNDING_KERNEL(name, From, To)                                                                                \
  __global__ void round##name(Rounding<From, To> *cases) {                                                             \
    const From value = cases[threadIdx.x].value;                                                                       \
    cases[threadIdx.x] = {value, name##_rz(value), name##_rd(value), name##_ru(value)};                                \
  }
ROUNDING_KERNEL(__double2float, double, float)
ROUNDING_KERNEL(__int2float, int, float)
ROUNDING_KERNEL(__uint2float, unsigned, float)
ROUNDING_KERNEL(__ll2float, long long, float)
ROUNDING_KERNEL(__ull2float, unsigned long long, float)
ROUNDING_KERNEL(__ll2double, long long, double)
ROUNDING_KERNEL(__ull2double, unsigned long long, double)

void rounding() {
  checkRounding(__LINE__, round__double2float,
                {0., -0., 1., .1, -.1, .7, -.7, 1e-40, 1e-60, -1e-60, 1e60, -1e60, HUGE_VAL});
  checkRounding(__LINE__, round__int2float, {0, 5, 0x1000001, 0x1000003, -0x1000001, -0x1000003, INT_MAX, INT_MIN});
  checkRounding(__LINE__, round__uint2float, {1u, 0x1000001u, 0x1000003u, 0x80000001u, UINT_MAX});
  const auto signedValues = {0ll,       -7ll,      (1ll << 60) + 1, (1ll << 60) - 1, 1 - (1ll << 60),
                             LLONG_MAX, LLONG_MIN, LLONG_MIN + 1};
  const auto unsignedValues = {1ull, (1ull << 60) + 1, (1ull << 60) - 1, (1ull << 63) + 1, ULLONG_MAX};
  checkRounding(__LINE__, round__ll2float, signedValues);
  checkRounding(__LINE__, round__ll2double, signedValues);
  checkRounding(__LINE__, round__ull2float, unsignedValues);
  checkRounding(__LINE__, round__ull2double, unsignedValues);
}

bool describes(hipChannelFormatDesc format, int4 bits, hipChannelFormatKind kind) {
  return int4(format.x, format.y, format.z, format.w) == bits && format.f == kind;
}

void hostApi() {
  CHECK(describes(hipCreateChannelDesc<signed char>(), {8, 0, 0, 0}, hipChannelFormatKindSigned));
  CHECK(describes(hipCreateChannelDesc<uchar2>(), {8, 8, 0, 0}, hipChannelFormatKindUnsigned));
  CHECK(describes(hipCreateChannelDesc<uchar4>(), {8, 8, 8, 8}, hipChannelFormatKindUnsigned));
  CHECK(describes(hipCreateChannelDesc<long2>(), {0, 0, 0, 0}, hipChannelFormatKindNone));
  CHECK(describes(hipCreateChannelDesc<float2>(), {32, 32, 0, 0}, hipChannelFormatKindFloat));
  CHECK(describes(hipCreateChannelDescHalf2(), {16, 16, 0, 0}, hipChannelFormatKindFloat));
  CHECK(!(hipDeviceLmemResizeToMax & hipDeviceScheduleMask));
}

int main(int one, char **) {
  everything<<<dim3(1, 1, 3), dim3(10, 2)>>>(one);
  CHECK(hipDeviceSynchronize() == hipSuccess);
  anywhere(one);
  rounding();
  hostApi();
  return report();
}
