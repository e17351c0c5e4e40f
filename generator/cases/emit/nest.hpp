#pragma once
#include "generator/cases/emit/loops.hpp"
#include "generator/cases/emit/products.hpp"

namespace convfuzz::gen {

/// The lanes of one factor at a point.
using Operand = std::function<Value(const Point&)>;
/// Takes the finished sums of one tile.
using Sink = std::function<void(const Points&, const Builder::Values&)>;

/// The one loop nest that every algorithm ends in: for each spatial point, the sum of input x weight.
struct Nest {
  PerAxis<int64_t> extents;
  Arithmetic arithmetic;
  Operand input;
  Operand weight;
  Sink sink;
};

/// Applies the schedule to it.
void emit_nest(Context& c, const Nest& nest);

}  // namespace convfuzz::gen
