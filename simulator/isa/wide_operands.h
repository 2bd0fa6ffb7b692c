// Operands seen as strings of bits, for the few instructions whose elements do not fit the rows of vector_alu.h.
#pragma once

#include "simulator/isa/scalar_alu.h"

namespace regwave::sim {

/// Up to 32 bits of one lane, counted from the start of `rows`.
inline u32 readBits(const Row *rows, unsigned lane, unsigned first, unsigned count) {
  const Row *row = rows + first / 32;
  return bitField(row[0][lane] | u64{row[1][lane]} << 32, first % 32, count);
}

inline void writeBits(Row *rows, unsigned lane, unsigned first, unsigned count, u32 value) {
  const u64 field = lowBits<u64>(count) << first % 32, placed = u64{value} << first % 32;
  for (unsigned word = 0; 32 * word < first % 32 + count; ++word) {
    u32 &cell = rows[first / 32 + word][lane];
    cell ^= (cell ^ placed >> 32 * word) & field >> 32 * word;
  }
}

/// Any number of vector registers, or a scalar or constant of up to 64 bits.
class WideSource {
public:
  WideSource(const Operand &operand, ValueType type)
      : row(operand.kind == Operand::Kind::Vector ? std::optional(operand.index) : std::nullopt),
        scalar(row ? ScalarSource() : ScalarSource(operand, type)) {}

  u32 read(const Wave &wave, unsigned lane, unsigned first = 0, unsigned count = 32) const {
    return row ? readBits(&wave.rows[*row], lane, first, count) : bitField(scalar.read<u64>(wave), first, count);
  }

private:
  std::optional<unsigned> row;
  ScalarSource scalar;
};

} // namespace regwave::sim
