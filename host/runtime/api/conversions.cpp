// Host code from Clang 14 and earlier converts half-precision numbers through these, and finds them in the runtime.
#include <bit>
#include <cstdint>

extern "C" [[gnu::visibility("default")]] float __gnu_h2f_ieee(uint16_t bits) { return std::bit_cast<_Float16>(bits); }

extern "C" [[gnu::visibility("default")]] uint16_t __gnu_f2h_ieee(float value) {
  return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}
