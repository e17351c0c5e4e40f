#pragma once
#include "generator/cases/emit/context.hpp"

namespace convfuzz::gen {

/// One side of the products.
struct Factor {
  Element element;
  int zero = 0;
  Range values;  ///< Of an integer, before the zero point is taken off.

  Range centred() const { return values - zero; }
};

/// What is multiplied and summed.
struct Arithmetic {
  Factor input;
  Factor weight;
  Element accumulator;
  Workload::Product product = Workload::Product::multiply;
  int64_t terms = 1;  ///< In one sum.

  static Arithmetic of(const Workload& workload);
  /// The bits that hold any sum of `count` integer products, and whether one of them is a sign.
  std::pair<int, bool> width_of_sum(int64_t count) const;
  /// Whether any such sum fits a signed integer of `bits`.
  bool sum_fits(int64_t count, int bits) const;
};

/// The multiplications and additions of one step, in the widths and with the flags that the schedule asks for.
class Products {
 public:
  /// Up to `summed` products may be added up before `add` or `widen` extends them.
  Products(Context& context, const Arithmetic& numbers, int64_t summed);

  Context& c;
  const Arithmetic& arithmetic;

  /// A factor in `element`, less its zero point.
  Value centre(const Value& value, const Factor& factor, Type element);
  /// The products of all lanes.
  Value multiply(const Value& input, const Value& weight);
  /// The same, left in the type they are computed in. They must be widened before they are added.
  Value multiply_narrow(const Value& input, const Value& weight);
  Value multiply_add(const Value& sum, const Value& input, const Value& weight);
  Value widen(const Value& value);
  /// Values of different widths are added as accumulators.
  Value add(const Value& first, const Value& second);
  /// The sum of all lanes.
  Value horizontal(Value vector, Schedule::Horizontal way);

 private:
  Value count_bits(const Value& input, const Value& weight);
  ir::Flags flags(int bits, int64_t count) const;

  Type product_;
  bool with_sign_ = true;
  bool sums_narrow_ = false;
};

}  // namespace convfuzz::gen
