// What the tests' programs are written in. It compiles for the device and for the host, and without HIP's headers,
// which would take most of the time.
//
// A program is `BOTH u32 NAME(const u32 *in, u32 item)` followed by PROGRAM(NAME), which makes NAME_entry of it.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using Vector = u32 __attribute__((ext_vector_type(4)));
using Floats = float __attribute__((ext_vector_type(16)));

#ifndef BOUND
#define BOUND 256
#endif

#ifdef __HIP_DEVICE_COMPILE__
#define DEVICE __attribute__((device))
#ifndef VGPR
#define VGPR __attribute__((annotate("vgpr")))
#endif
#define PROGRAM(name)                                                                                                  \
  extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, BOUND))) void name##_entry(                         \
      u32 *__restrict out, const u32 *__restrict in) {                                                                 \
    const u32 item = __builtin_amdgcn_workitem_id_x();                                                                 \
    out[item] = name(in, item);                                                                                        \
  }
#else
#define DEVICE
#define VGPR
#define PROGRAM(name)                                                                                                  \
  extern "C" u32 name##_entry(const u32 *in, u32 item) { return name(in, item); }
#endif

#define BOTH DEVICE inline __attribute__((always_inline))
#define CALLED DEVICE inline __attribute__((noinline))

struct Padded {
  u8 tag;
  u32 word;
  u16 half;
};

struct __attribute__((packed)) Packed {
  u8 tag;
  u32 word;
  u16 half;
};

struct Row {
  u16 cells[3];
};

BOTH u32 mix(u32 x, u32 y) { return (x ^ x >> 13) * 0x9e3779b1 + y; }

// get() and set() turn an element of any type into a dword and back.
template <class T> BOTH u32 get(const T &element) { return element; }
template <class T> BOTH void set(T &element, u32 x) { element = x; }
BOTH u32 get(const u64 &element) { return mix(element >> 32, element); }
BOTH void set(u64 &element, u32 x) { element = x * 0x100000001b3; }
BOTH u32 get(const _Float16 &element) { return __builtin_bit_cast(u16, element); }
BOTH void set(_Float16 &element, u32 x) { element = float(x % 2048); }
BOTH u32 get(const double &element) { return get(__builtin_bit_cast(u64, element)); }
BOTH u32 get(const Vector &element) { return mix(element.x - element.y, element.z ^ element.w); }
BOTH void set(Vector &element, u32 x) { element = Vector{x, x + 1, x * 3, ~x}; }
BOTH u32 get(const Padded &element) { return mix(element.word, element.tag + element.half); }
BOTH void set(Padded &element, u32 x) { element.tag = x >> 3, element.word = x, element.half = x >> 9; }
BOTH u32 get(const Packed &element) { return mix(element.word, element.tag + element.half); }
BOTH void set(Packed &element, u32 x) { element.tag = x >> 3, element.word = x, element.half = x >> 9; }
BOTH u32 get(const Row &element) { return element.cells[element.cells[0] % 3] + element.cells[2]; }
BOTH void set(Row &element, u32 x) { element = {{u16(x), u16(x >> 5), u16(x >> 11)}}; }

CALLED u32 scramble(u32 x) { return mix(x, x >> 7); }

/// Adds a * b to each element, with a matrix instruction where there is one. `a` is the same in all lanes, `b`
/// repeats every 16 lanes, and the first 16 take part.
BOTH Floats multiplyAdd(float a, float b, Floats sums) {
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  return __builtin_amdgcn_mfma_f32_16x16x1f32(a, b, sums, /*cbsz=*/2, /*abid=*/0, /*blgp=*/4);
#else
  return sums + a * b;
#endif
}
