#pragma once
#include <optional>
#include <span>

#include "generator/cases/element.hpp"

// Elementwise arithmetic that is written once, then both emitted as IR and evaluated for the reference.
namespace convfuzz::gen {

/// The result of the instruction of that number, in a program or in a kernel that is being built.
ir::Value numbered(Type type, size_t number);
/// The inverse. Any other value gives SIZE_MAX.
inline size_t number_of(const ir::Value& value) { return value.is_local() ? value.bits - 1 : SIZE_MAX; }

/// A straight-line function of one lane.
struct Program {
  /// A `freeze` gives a number to a constant, or to an input, whose operand is nothing but its index.
  std::vector<ir::Instruction> nodes;
  size_t result = 0;

  /// Marks each float product that may reach a sum before it is rounded on purpose.
  void allow_contraction(bool result_is_summed);
  /// Nothing when a float is not finite, or is rounded where LLVM may round in another way: in 16 bits, in fmuladd,
  /// in a marked product, or anywhere at all when `exact` is set. `values` is working space.
  std::optional<Bits> evaluate(std::span<const Bits> inputs, bool exact, std::vector<Bits>& values) const;
};

/// A value in a program under construction. Its signedness chooses between LLVM's operations.
struct Expr {
  Program* program = nullptr;
  size_t node = 0;
  Type type;
  bool with_sign = true;

  static Expr input(Program& program, size_t number, Element element);
  int bits() const { return type.bits; }
  bool is_float() const { return type.is_float(); }
  Range range() const { return integer_range(bits(), with_sign); }
  /// A constant of this type.
  Expr number(int64_t value) const;
  Expr real(double value) const;
  /// The same bits, read with or without a sign.
  Expr as(bool signed_now) const { return {program, node, type, signed_now}; }
  /// Extended or truncated.
  Expr resized(int width) const;
  /// Twice as wide, up to 64 bits.
  Expr doubled() const { return resized(std::min(64, 2 * bits())); }
  /// As a float of that type.
  Expr to_float(Type target) const;
};

/// Applies an elementwise operation. The result has the type of the first data operand unless `to` is given.
Expr apply(Operation operation, std::initializer_list<Expr> operands, std::optional<Type> to = {});
/// The operation for a signed integer, an unsigned one or a float, whichever `operands` are.
Expr apply_by_type(std::array<Operation, 3> choices, std::initializer_list<Expr> operands);

inline Expr operator+(Expr a, Expr b) { return apply_by_type({Op::add, Op::add, Op::fadd}, {a, b}); }
inline Expr operator-(Expr a, Expr b) { return apply_by_type({Op::sub, Op::sub, Op::fsub}, {a, b}); }
inline Expr operator*(Expr a, Expr b) { return apply_by_type({Op::mul, Op::mul, Op::fmul}, {a, b}); }
inline Expr operator/(Expr a, Expr b) { return apply_by_type({Op::sdiv, Op::udiv, Op::fdiv}, {a, b}); }
inline Expr operator<(Expr a, Expr b) {
  return apply_by_type({Predicate::slt, Predicate::ult, Predicate::olt}, {a, b});
}
inline Expr operator>(Expr a, Expr b) {
  return apply_by_type({Predicate::sgt, Predicate::ugt, Predicate::ogt}, {a, b});
}
inline Expr operator>=(Expr a, Expr b) {
  return apply_by_type({Predicate::sge, Predicate::uge, Predicate::oge}, {a, b});
}
inline Expr operator&(Expr a, Expr b) { return apply(Op::and_, {a, b}); }
inline Expr operator|(Expr a, Expr b) { return apply(Op::or_, {a, b}); }
inline Expr operator^(Expr a, Expr b) { return apply(Op::xor_, {a, b}); }
inline Expr operator+(Expr a, int64_t b) { return b == 0 ? a : a + a.number(b); }
/// Counts are reduced modulo the width, since a larger one would give poison.
Expr operator>>(Expr a, int count);
Expr operator<<(Expr a, int count);
inline Expr select(Expr condition, Expr a, Expr b) { return apply(Op::select, {condition, a, b}); }

/// Forms 0 and 1 are compare and select, and the intrinsic. Form 2 is the other float intrinsic or comparison.
Expr minimum(Expr a, Expr b, int form);
Expr maximum(Expr a, Expr b, int form);

}  // namespace convfuzz::gen
