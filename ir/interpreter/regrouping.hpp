#pragma once
#include "ir/interpreter/value.hpp"

// A compiler may regroup, distribute and fuse float operations across instructions, calls and memory. The result is
// the same in every grouping when all of them are exact: when the sum of the magnitudes, in units of the finest bit of
// any term, fits the significand. So each float carries those two numbers as its history.
namespace convfuzz::ir::machine {

bool is_subnormal(Bits bits, Type type);

/// The history that a number has, or that it starts.
History history_of(Cell cell, Type type);
History history_of_sum(History a, History b);
History history_of_product(History a, History b);
/// Whether every grouping of what has this history is exact in `type`.
bool is_exact_in_any_order(History history, Type type);

/// The history of the result of an elementwise operation on floats.
History history_after(Op op, Type from, std::span<const Cell> operands, bool exact);

}  // namespace convfuzz::ir::machine
