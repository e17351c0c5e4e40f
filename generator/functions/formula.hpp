#pragma once
#include "generator/functions/steps.hpp"

namespace convfuzz::functions {

/// A scalar expression, which can be written any number of times over other operands.
struct Formula {
  /// Gets the number of a leaf, and the type that it must have.
  using Leaves = std::function<Value(size_t, Type)>;

  std::vector<ir::Instruction> steps;  ///< The loads are its leaves.
  Value result;

  /// Takes `rows` steps or idioms of the tiles' vocabulary from a first leaf of that type.
  static Formula draw(const Dialect& dialect, Dice random, Type first, int rows);
  /// The same in each lane of vectors.
  Formula in_lanes(int lanes) const;
  /// Adds what each step gives to `made`, if that is not null.
  Value write(Steps& into, const Leaves& leaf, std::vector<Value>* made = nullptr) const;
};

/// A scalar type that memory holds plainly.
Type draw_element(const Dialect& dialect, Dice random);
/// May change the operation, the predicate or a constant of a step. Its type stays.
void change_step(ir::Instruction& step, const Dialect& dialect, Dice random);
/// Whether its first two operands, or the arms of a select, could change places.
bool swap_operands(ir::Instruction& step);

}  // namespace convfuzz::functions
