// The formats of matrix elements.
#include "simulator/isa/matrix_product.h"

namespace regwave::sim {
namespace {

template <class T, unsigned Bits> constexpr ElementFormat integer(std::string_view name) {
  return {name, Bits, 0, [](u64 bits) -> f64 { return bitField<T>(bits, 0, Bits); }};
}

template <class Small> constexpr ElementFormat small(std::string_view name) {
  return {name, Small::Bits, Small::MinExponent, [](u64 bits) -> f64 { return Small::decode(bits); }, Small::encode};
}

constexpr ElementFormat Formats[] = {
    integer<i32, 32>("i32"),
    integer<i32, 8>("i8"),
    integer<u32, 8>("u8"),
    integer<i32, 4>("i4"),
    integer<u32, 4>("u4"),
    {"f64", 64, -1022, fromBits<f64>},
    {"f32", 32, -126, [](u64 bits) -> f64 { return fromBits<f32>(bits); },
     [](f64 a, Narrowing) { return toBits<f32>(a); }},
    {"xf32", 32, -126, [](u64 bits) -> f64 { return fromBits<f32>(bits & ~lowBits<u32>(13)); }},
    {"f16", 16, -14, [](u64 bits) -> f64 { return f32{fromBits<f16>(bits)}; }, Fp16::encode},
    {"bf16", 16, -126, [](u64 bits) -> f64 { return fromBfloat(bits); }, Bf16::encode},
    small<OcpFp8>("fp8"),
    small<OcpBf8>("bf8"),
    small<Fp6>("fp6"),
    small<Bf6>("bf6"),
    small<Fp4>("fp4")};

constexpr ElementFormat Cdna3Formats[] = {small<Fp8>("fp8"), small<Bf8>("bf8")};

} // namespace

ValueType ElementFormat::constantType() const {
  return bits == 64       ? ValueType::Double
         : name == "f16"  ? ValueType::Half
         : name == "bf16" ? ValueType::Bfloat
                          : ValueType::Float;
}

const ElementFormat &elementFormat(const Gpu &gpu, std::string_view name) {
  for (const ElementFormat &format : Cdna3Formats)
    if (format.name == name && gpu.architecture == Architecture::Cdna3) return format;
  for (const ElementFormat &format : Formats)
    if (format.name == name) return format;
  throw std::logic_error("no matrix format " + std::string(name));
}

} // namespace regwave::sim
