#pragma once
#include "generator/tiles/vocabulary.hpp"

// Whole functions as a front end emits them: with parameters, branches and loops, and mostly scalar.
namespace convfuzz::functions {

using ir::Bits;
using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;
using tile::Dialect;
using tile::kBit;
using tile::kOffset;
using tile::kWord;
using enum ir::Op;

constexpr Type kByte = Type::integer(8);

/// A constant of an integer or float type.
Value number(Type type, int64_t whole);
size_t bytes_of(Type type);

/// Somewhere to put instructions.
class Steps {
 public:
  Steps(const Dialect& of, Dice dice) : dialect(of), random(dice) {}
  virtual ~Steps() = default;

  /// Names it, and declares what it calls.
  virtual Value add(ir::Instruction step) = 0;

  /// An instruction or intrinsic whose result is like its first operand, or a comparison.
  Value apply(ir::Operation operation, std::vector<Value> operands, ir::Flags flags = 0);
  Value with(ir::Operation operation, const Value& value, int64_t constant, ir::Flags flags = 0);
  Value select(const Value& condition, const Value& a, const Value& b);
  /// To another type of lane.
  Value convert(const Value& value, Type lane, bool with_sign);
  /// A minimum or maximum, by its intrinsic or as a comparison and a select.
  Value extreme(Op op, const Value& a, const Value& b);
  /// An operation of two operands, in a form that the dialect has.
  Value combine(Op op, const Value& a, const Value& b, ir::Flags flags = 0);

  /// `&pointer[index]`
  Value element(const Value& pointer, const Value& index);
  Value as_pointer_to(Type type, const Value& pointer);
  /// With no `alignment`, that of one lane.
  Value load(const Value& pointer, size_t alignment = 0);
  void store(const Value& value, const Value& pointer, size_t alignment = 0);

  const Dialect& dialect;
  Dice random;
};

}  // namespace convfuzz::functions
