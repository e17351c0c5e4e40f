#include "generator/cases/emit/index.hpp"

#include <numeric>

namespace convfuzz::gen {
namespace {

/// `index` is `multiples * divisor + rest`, and `rest` is never negative.
struct Division {
  Index multiples;
  Index rest;
};

Division separate(const Index& index, int64_t divisor) {
  Division parts{.rest = {index.constant}};
  for (const Index::Term& term : index.terms) {
    if (term.scale % divisor == 0) {
      parts.multiples.terms.push_back({term.id, term.scale / divisor, term.range});
    } else {
      parts.rest.terms.push_back(term);
    }
  }
  parts.multiples.constant = floor_div(parts.rest.range().low, divisor);
  parts.rest.constant -= parts.multiples.constant * divisor;
  return parts;
}

}  // namespace

Index Index::of(const Value& value, Range range) {
  if (!value.constant.empty()) return {static_cast<int64_t>(value.constant[0])};
  return {0, {{value.id(), 1, range}}};
}

Range Index::range() const {
  Range sum{constant, constant};
  for (const Term& term : terms) sum = sum + term.range * term.scale;
  return sum;
}

int64_t Index::alignment(int64_t most) const {
  most = std::gcd(most, constant);
  for (const Term& term : terms) most = std::gcd(most, term.scale);
  return most;
}

Index Index::operator+(const Index& other) const {
  Index sum{constant + other.constant, terms};
  for (const Term& term : other.terms) {
    const auto place = std::ranges::lower_bound(sum.terms, term.id, {}, &Term::id);
    if (place == sum.terms.end() || place->id != term.id) {
      sum.terms.insert(place, term);
    } else if ((place->scale += term.scale) == 0) {
      sum.terms.erase(place);
    }
  }
  return sum;
}

Index Index::operator*(int64_t factor) const {
  if (factor == 0) return {};
  Index product{constant * factor, terms};
  for (Term& term : product.terms) term.scale *= factor;
  return product;
}

Value materialize(Builder& builder, const Index& index) {
  std::optional<Value> sum;
  const auto add = [&](const Value& value) {
    sum = sum ? builder.apply(Op::add, {*sum, value}, ir::kNoSignedWrap) : value;
  };
  for (const Index::Term& term : index.terms) {
    const Value value = numbered(kIndexType, term.id);
    add(term.scale == 1 ? value
                        : builder.apply(Op::mul, {value, builder.number(kIndexType, term.scale)}, ir::kNoSignedWrap));
  }
  if (index.constant != 0 || !sum) add(builder.number(kIndexType, index.constant));
  return *sum;
}

Index quotient(Builder& builder, const Index& index, int64_t divisor) {
  const auto [multiples, rest] = separate(index, divisor);
  if (rest.range().high < divisor) return multiples;
  const Value value = builder.apply(Op::udiv, {materialize(builder, rest), builder.number(kIndexType, divisor)});
  return multiples + Index::of(value, {0, rest.range().high / divisor});
}

Index remainder(Builder& builder, const Index& index, int64_t divisor) {
  Index rest = separate(index, divisor).rest;
  if (rest.range().high < divisor) return rest;
  const Value value = builder.apply(Op::urem, {materialize(builder, rest), builder.number(kIndexType, divisor)});
  return Index::of(value, {0, divisor - 1});
}

Index clamp(Builder& builder, const Index& index, Range bounds) {
  const Range range = index.range();
  if (range.within(bounds)) return index;
  const Range clamped{bounds.clamp(range.low), bounds.clamp(range.high)};
  if (clamped.low == clamped.high) return {clamped.low};
  Value value = materialize(builder, index);
  const auto limit = [&](Predicate beyond, int64_t bound) {
    const Value edge = builder.number(kIndexType, bound);
    value = builder.apply(Op::select, {builder.apply(beyond, {value, edge}), edge, value});
  };
  if (range.low < bounds.low) limit(Predicate::slt, bounds.low);
  if (range.high > bounds.high) limit(Predicate::sgt, bounds.high);
  return Index::of(value, clamped);
}

}  // namespace convfuzz::gen
