// Arithmetic on values of any format, with operands that are chosen to hurt.
//
// Random bits seldom meet a boundary. So an operand is mostly loaded from a table that the generator fills, knowing
// what will be done with it. The compiler sees only the load, and the mask, shift or clamp that tells it the operand's
// range.
#pragma once

#include "host/tools/fuzz/builder.h"

#include <optional>

namespace regwave::fuzz {

/// The integers that fit in so many bits.
struct Range {
  unsigned bits;
  bool isSigned;

  u128 wrap(u128 value) const { return isSigned ? signExtended(value, bits) : value & lowBits(bits); }
  u128 most() const { return lowBits(bits - isSigned); }
  u128 least() const { return isSigned ? ~most() : 0; }
};

/// The operands and results of one statement.
class Expression {
public:
  /// `row` is less than `rows`, and says which row of each table a work-item loads.
  Expression(Builder &builder, Value row, unsigned rows)
      : builder(builder), program(builder.program), row(std::move(row)), rows(rows) {}

  /// For each element of each row. `mayShare` allows a single row, which makes a uniform operand.
  Samples draw(const Format &format, bool mayShare, const std::function<u128(size_t index)> &sample);
  /// Elements are of 8, 16, 32, 64 or 128 bits.
  Value load(const Format &format, const Samples &samples);

  /// Mostly at or beside a boundary, or a number that the statement has used before.
  u128 drawInteger(const Range &range);
  /// Mostly of a width at which a back end chooses other instructions.
  Range drawRange(unsigned mostBits);
  /// The samples, which are in `range`, by way of instructions that let the compiler see that they are.
  Value loadInRange(const Format &format, const Range &range, Samples samples);
  Value integerConstant(const Format &format);
  /// From a table or from the statements before.
  Value newInteger(const Format &format);
  /// A new one, or one that the statement already has.
  Value integer(const Format &format);
  Value integerOrConstant(const Format &format) { return program.oneIn(3) ? integerConstant(format) : integer(format); }

  /// Offers a value to the rest of the statement.
  Value share(const Value &value) { return shared.emplace_back(value); }
  std::optional<Value> pickShared(const Format &format);

  Builder &builder;
  Program &program;

private:
  Value row;
  unsigned rows;
  Values shared;
  Samples landmarks;
};

/// Keeps what `write` returns. A uniform expression may get a loop, so that it too meets several rows.
void writeExpression(Builder &builder, const std::function<Value(Expression &)> &write);

/// Values of i32 that hold all that LLVM's language reference fixes of `value`.
Values dwordsOf(Builder &builder, const Value &value);

// integer_operations.cpp
/// An instruction or intrinsic, by its name in IR. The caller sees to it that the result is defined.
Value apply(Builder &builder, std::string_view operation, const Values &operands);
Value apply(Builder &builder, std::string_view operation, const Value &a, u128 constant);
/// `operation` is one such as "uadd". Returns the result and the flag.
std::pair<Value, Value> applyWithOverflow(Builder &builder, std::string_view operation, const Value &a, const Value &b);
/// By any predicate.
Value compareIntegers(Builder &builder, const Value &a, const Value &b);
Value select(Builder &builder, const Value &flag, const Value &a, const Value &b);
Value resize(Builder &builder, const Value &value, unsigned bits, bool isSigned = false);
Value bitcast(Builder &builder, const Value &value, const Format &format);

// floats.cpp
/// It holds any double, and any integer of 64 bits.
using Real = long double;
Real realOf(u128 value, unsigned bits);
/// Rounds to nearest.
u128 bitsOfReal(Real value, unsigned bits);
/// As integers, with one pattern for every NaN.
Value fixedBitsOf(Builder &builder, const Value &value);

} // namespace regwave::fuzz
