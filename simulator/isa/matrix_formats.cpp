// The formats of matrix elements.
#include "simulator/isa/floats.h"
#include "simulator/isa/matrix_product.h"

namespace regwave::sim {
namespace {

template <class T, unsigned Bits> constexpr ElementFormat integer(std::string_view name) {
  return {name, Bits, 0, [](u64 bits) -> f64 { return bitField<T>(bits, 0, Bits); }};
}

template <class T> constexpr ElementFormat ieee(std::string_view name) {
  return {name, Width<T>, 1 - Format<T>::Bias, [](u64 bits) -> f64 { return Native<T>{fromBits<T>(bits)}; }};
}

template <class Small> constexpr ElementFormat float8(std::string_view name) {
  return {name, 8, Small::MinExponent, [](u64 bits) -> f64 { return Small::decode(bits); }};
}

/// The 6-bit and 4-bit floats have neither infinity nor NaN.
template <unsigned ExponentBits, unsigned MantissaBits> constexpr ElementFormat tiny(std::string_view name) {
  constexpr unsigned Magnitude = ExponentBits + MantissaBits, Bias = (1 << (ExponentBits - 1)) - 1;
  return {name, Magnitude + 1, 1 - int{Bias}, [](u64 bits) -> f64 {
            return withSign<f32>(bits >> Magnitude & 1, bitField<u32>(bits, 0, Magnitude) << (23 - MantissaBits)) *
                   fromBits<f32>((254 - Bias) << 23);
          }};
}

constexpr ElementFormat Formats[] = {
    integer<i32, 32>("i32"),
    integer<i32, 8>("i8"),
    integer<u32, 8>("u8"),
    integer<i32, 4>("i4"),
    integer<u32, 4>("u4"),
    ieee<f64>("f64"),
    ieee<f32>("f32"),
    ieee<f16>("f16"),
    {"xf32", 32, -126, [](u64 bits) -> f64 { return fromBits<f32>(bits & ~lowBits<u32>(13)); }},
    {"bf16", 16, -126, [](u64 bits) -> f64 { return fromBfloat(bits); }},
    float8<OcpFp8>("fp8"),
    float8<OcpBf8>("bf8"),
    tiny<2, 3>("fp6"),
    tiny<3, 2>("bf6"),
    tiny<2, 1>("fp4")};

constexpr ElementFormat Cdna3Formats[] = {float8<Fp8>("fp8"), float8<Bf8>("bf8")};

} // namespace

const ElementFormat &elementFormat(const Gpu &gpu, std::string_view name) {
  for (const ElementFormat &format : Cdna3Formats)
    if (format.name == name && gpu.architecture == Architecture::Cdna3) return format;
  for (const ElementFormat &format : Formats)
    if (format.name == name) return format;
  throw std::logic_error("no matrix format " + std::string(name));
}

} // namespace regwave::sim
