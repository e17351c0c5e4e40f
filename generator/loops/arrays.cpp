#include "generator/loops/loop.hpp"

namespace convfuzz::loops {
namespace {

// In elements: the table that indices from memory lead into, the largest stride that is a parameter, and how far an
// access may be from where its loop stands.
constexpr int kTable = 32, kMostStride = 3, kReach = 18;

}  // namespace

size_t Arrays::size_for(Walk walk, int stride) const {
  size_t all = 1;
  for (const Counter& counter : counters) all *= counter.bound;
  const size_t inner = counters.back().bound, outer = counters.size() > 1 ? counters[counters.size() - 2].bound : 1;
  switch (walk) {
    case Walk::by_parameter: return inner * kMostStride * stride + kReach;
    case Walk::cyclic:
    case Walk::by_table: return kTable * stride + kReach;
    case Walk::bumped: return all * stride + kReach;
    case Walk::rows:
    case Walk::columns: return inner * outer * stride + kReach;
    case Walk::sliding: return (inner + outer) * stride + kReach;
    case Walk::fixed: return kReach;
    default: return inner * stride + kReach;
  }
}

Arrays::Array Arrays::draw_array(Type element, int stride) {
  const int nested = counters.size() > 1 ? 1 : 0;
  const std::pair<Walk, int> walks[] = {{Walk::forward, 100},
                                        {Walk::backward, 10},
                                        {Walk::by_parameter, 4},
                                        {Walk::by_table, 7},
                                        {Walk::halved, 3},
                                        {Walk::cyclic, 6},
                                        {Walk::clamped, 4},
                                        {Walk::bumped, 9},
                                        {Walk::rows, 60 * nested},
                                        {Walk::columns, 15 * nested},
                                        {Walk::sliding, 25 * nested},
                                        {Walk::fixed, 3}};
  const Walk walk = k_.random.weighted(walks, [](const auto& row) { return row.second; }).first;
  const size_t size = size_for(walk, stride);
  return arrays_.emplace_back(Array{k_.array(element, size), size, walk, stride});
}

Value Arrays::index_in(const Array& array) {
  const Counter& inner = counters.back();
  const Counter& outer = counters[counters.size() > 1 ? counters.size() - 2 : 0];
  const Value& index = inner.index;
  const ir::Flags flags = inner.is_signed ? ir::kNoSignedWrap : 0U;
  const auto other = [&] {
    return counters.size() > 1 ? k_.convert(outer.index, index.type, false) : number(index.type, 0);
  };
  switch (array.walk) {
    case Walk::backward: return k_.apply(sub, {number(index.type, inner.bound - 1), index}, flags);
    case Walk::by_parameter: return k_.apply(mul, {index, k_.count(index.type, kMostStride)}, flags);
    case Walk::by_table: {
      const Value table = k_.array(Type::integer(k_.random.pick({8, 16, 32, 32})), inner.bound);
      return k_.convert(k_.with(and_, k_.load(k_.element(table, index)), kTable - 1), index.type, false);
    }
    case Walk::halved:
      return k_.random.coin() ? k_.with(lshr, index, k_.random.between(1, 2)) : k_.with(udiv, index, 3);
    case Walk::cyclic: {
      const int period = k_.random.pick({2, 2, 3, 4, 4, 4, 5, 8, 16});
      return (period & (period - 1)) == 0 ? k_.with(and_, index, period - 1) : k_.with(urem, index, period);
    }
    case Walk::clamped:
      return k_.random.coin() ? k_.extreme(smax, k_.with(Op::add, index, -1, flags), number(index.type, 0))
                              : k_.extreme(smin, index, k_.count(index.type, inner.bound - 1));
    case Walk::rows: return k_.apply(Op::add, {k_.with(mul, other(), inner.bound, flags), index}, flags);
    case Walk::columns: {
      const Value column = k_.with(mul, index, counters.size() > 1 ? outer.bound : 1, flags);
      return k_.apply(Op::add, {column, other()}, flags);
    }
    case Walk::sliding: return k_.apply(Op::add, {index, other()}, flags);
    case Walk::fixed: return number(index.type, 0);
    default: return index;
  }
}

Value Arrays::at(const Array& array, const Value& index, int member) {
  if (index.type.is_pointer()) return k_.element(index, number(kOffset, member));
  if (!index.is_local()) return k_.element(array.base, number(kOffset, member));
  const bool is_signed = counters.back().is_signed;
  const ir::Flags flags = is_signed ? ir::kNoSignedWrap : 0U;
  const Value place = k_.with(Op::add, k_.with(mul, index, array.stride, flags), member, flags);
  return k_.element(array.base, k_.convert(place, kOffset, is_signed));
}

Value Arrays::start_in(const Array& array) {
  if (array.walk != Walk::bumped) return index_in(array);
  const Writer::Variable pointer = k_.variable(array.base);
  Value now = k_.get(pointer);
  k_.set(pointer, k_.element(now, number(kOffset, array.stride)));
  return now;
}

Value Arrays::address(Type element) {
  if (is_plain) return k_.element(k_.array(element, counters.back().bound), counters.back().index);
  std::vector<Array> fitting = arrays_;
  std::erase_if(fitting, [&](const Array& array) {
    return array.base.type != Type::pointer_to(element) || array.size < size_for(array.walk, array.stride);
  });
  if (fitting.empty() || !k_.random.percent(chance::kArrayUsedAgain)) {
    const Array array =
        draw_array(element, k_.random.percent(chance::kStridedArray) ? k_.random.pick({2, 2, 3, 4, 5, 8}) : 1);
    const Value start = start_in(array);
    return at(array, start, k_.random.between(0, array.stride - 1));
  }
  const Array& array = k_.random.pick(fitting);
  const Value start = start_in(array);
  return at(array, start,
            array.stride > 1 ? k_.random.between(0, array.stride) : k_.random.pick({0, 0, 1, 1, 2, 3, 4, 8, 16}));
}

std::vector<Value> Arrays::group(Type element) {
  const Array array = draw_array(element, k_.random.pick({2, 2, 2, 3, 3, 4, 4, 5, 6, 8}));
  const Value start = start_in(array);
  const bool has_gaps = k_.random.percent(chance::kGroupWithGaps);
  std::vector<Value> members;
  for (int member = 0; member < array.stride; ++member) {
    const bool is_needed = members.empty() && member + 1 == array.stride;
    if (!has_gaps || is_needed || k_.random.coin()) members.push_back(at(array, start, member));
  }
  return members;
}

}  // namespace convfuzz::loops
