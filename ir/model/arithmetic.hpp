#pragma once
#include <span>

#include "ir/model/instruction.hpp"

// What LLVM's elementwise operations do to one lane. The reference and the interpreter both compute with these.
namespace convfuzz::ir {

inline Bits truncate(Bits value, int bits) { return bits >= 64 ? value : value & ((Bits{1} << bits) - 1); }
inline int64_t to_signed(Bits value, int bits) {
  const int unused = bits < 64 ? 64 - bits : 0;
  return static_cast<int64_t>(value << unused) >> unused;
}
double to_double(Bits value, Type type);
/// Rounds to nearest, ties to even.
Bits from_double(double value, Type type);
/// The constant as LLVM's parser reads it, without its type: "-3", "true", "0xH3C00".
std::string literal(Bits value, Type type);

struct Lane {
  Bits bits = 0;
  bool defined = true;  ///< False for poison, undefined behaviour and NaN.
  bool exact = true;    ///< False when a float result was rounded, or overflowed.
};

/// What an elementwise operation computes.
struct Arithmetic {
  Operation operation;
  int operands;  ///< Immediate arguments (the scale of smul.fix, the flag of abs) are operands too.
  /// `from` is the element type of the data operands, `to` that of the result.
  Lane (*apply)(Type from, Type to, std::span<const Bits> operands);
};

std::span<const Arithmetic> all_arithmetic();
/// Null for an operation that has no elementwise meaning here.
const Arithmetic* find_arithmetic(Operation operation);

}  // namespace convfuzz::ir
