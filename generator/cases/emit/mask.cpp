#include "generator/cases/emit/context.hpp"

// Which lanes are valid, in each of the ways that compilers work it out.
namespace convfuzz::gen {
namespace {

constexpr Type kFlag = Type::integer(1);

bool counts_up(const Coord& coord, const Grid& grid) {
  return coord.lane == grid.dot && (grid.dot == 1 || coord.inner == 1);
}

Value mask_by_compare(Context& c, const Bound& bound, const Grid& grid) {
  const Range range = c.range(bound.coord, grid);
  const bool small = range.within(range_of(Element::i32)) && bound.extent <= INT32_MAX;
  const Type element = grid.lanes > 0 && small ? Type::integer(32) : kIndexType;
  const Value position = c.coordinates(bound.coord, grid, element);
  if (range.high < bound.extent && !c.schedule.dynamic) {
    return c.apply(Predicate::sgt, {position, c.number(position.type, -1)});
  }
  const Value extent = c.splat(c.resize(c.extent(bound.extent), element, true), position.type);
  return c.apply(range.low < 0 ? Predicate::ult : Predicate::slt, {position, extent});
}

Value mask_by_intrinsic(Context& c, const Bound& bound, const Grid& grid) {
  // The intrinsic compares without sign, so everything is moved up until nothing is negative.
  const int64_t lift = std::max<int64_t>(0, -bound.coord.base.range().low);
  const Type type = grid.of(kFlag);
  const Value base = materialize(c, bound.coord.base + lift);
  const auto below = [&](int64_t limit) { return c.call(Op::lane_mask, type, {base, c.extent(limit)}); };
  Value inside = below(bound.extent + lift);
  if (lift == 0) return inside;
  const Value before = below(lift);
  return c.apply(Op::and_, {inside, c.apply(Op::xor_, {before, c.number(type, 1)})});
}

Value bits_to_mask(Context& c, const Value& bits, const Grid& grid) {
  return c.bitcast(c.resize(bits, Type::integer(grid.count()), false), grid.of(kFlag));
}

Value mask_by_shifts(Context& c, const Bound& bound, const Grid& grid) {
  const Type word = Type::integer(grid.count() < 32 ? 32 : 64);
  const auto lanes_below = [&](int64_t limit) {
    const Index edge = Index::of(c.extent(limit), {limit, limit});
    const Value count = materialize(c, clamp(c, edge + bound.coord.base * -1, {0, grid.count()}));
    return c.apply(Op::add, {c.apply(Op::shl, {c.number(word, 1), c.resize(count, word, false)}), c.number(word, -1)});
  };
  Value bits = lanes_below(bound.extent);
  if (bound.coord.base.range().low < 0) bits = c.apply(Op::xor_, {bits, lanes_below(0)});
  return bits_to_mask(c, bits, grid);
}

Value mask_by_table(Context& c, const Bound& bound, const Grid& grid) {
  const Range bases = bound.coord.base.range();
  std::vector<Bits> table;
  for (int64_t base = bases.low; base <= bases.high; ++base) {
    Bits bits = 0;
    for (int i = 0; i < grid.count(); ++i) {
      const int64_t position = base + bound.coord.step(grid, i);
      if (position >= 0 && position < bound.extent) bits |= Bits{1} << i;
    }
    table.push_back(bits);
  }
  return bits_to_mask(c, c.look_up(table, bound.coord.base + -bases.low), grid);
}

Value mask_of_bound(Context& c, const Bound& bound, const Grid& grid) {
  using enum Schedule::Mask;
  const Schedule::Mask way = c.schedule.mask;
  if (grid.lanes == 0 || !bound.coord.varies()) return mask_by_compare(c, bound, {});
  if (way == lane_mask && counts_up(bound.coord, grid)) return mask_by_intrinsic(c, bound, grid);
  if ((way == bits || way == table) && !grid.scalable) {
    if (way == bits && grid.count() < 64 && counts_up(bound.coord, grid)) return mask_by_shifts(c, bound, grid);
    const Range bases = bound.coord.base.range();
    if (grid.count() <= 64 && bases.high - bases.low < 1024) return mask_by_table(c, bound, grid);
  }
  return mask_by_compare(c, bound, grid);
}

}  // namespace

Range Context::range(const Coord& coord, const Grid& grid) const {
  if (grid.lanes == 0) return coord.base.range();
  const int64_t lanes = grid.lanes * (grid.scalable ? vscale.high : 1);
  return coord.base.range() + Range{0, lanes - 1} * coord.lane + Range{0, grid.dot - 1} * coord.inner;
}

Value Context::coordinates(const Coord& coord, const Grid& grid, Type element) {
  const Type type = grid.of(element);
  Value base = splat(resize(materialize(*this, coord.base), element, true), type);
  if (grid.lanes == 0 || !coord.varies()) return base;
  Value steps;
  if (grid.scalable) {
    const auto by = [&](Op op, const Value& value, int64_t operand) {
      return operand == 1 ? value : apply(op, {value, number(type, operand)});
    };
    const Value position = call(Op::stepvector, type, {});
    if (grid.dot == 1 || coord.lane == coord.inner * grid.dot) {
      steps = by(Op::mul, position, grid.dot == 1 ? coord.lane : coord.inner);
    } else {
      steps = apply(Op::add, {by(Op::mul, by(Op::udiv, position, grid.dot), coord.lane),
                              by(Op::mul, by(Op::urem, position, grid.dot), coord.inner)});
    }
  } else {
    std::vector<Bits> lanes;
    for (int i = 0; i < grid.count(); ++i) lanes.push_back(whole(coord.step(grid, i), element));
    steps = constant(type, lanes);
  }
  return base.is(0) ? steps : apply(Op::add, {base, steps});
}

Bounds Context::unproven(Bounds bounds, const Grid& grid) const {
  std::erase_if(bounds, [&](const Bound& bound) { return range(bound.coord, grid).within({0, bound.extent - 1}); });
  return bounds;
}

Value Context::mask(const Bounds& bounds, const Grid& grid) {
  Value all = mask_of_bound(*this, bounds[0], grid);
  for (size_t i = 1; i < bounds.size(); ++i) {
    Value next = mask_of_bound(*this, bounds[i], grid);
    if (!all.type.is_vector()) all = splat(all, next.type);
    if (!next.type.is_vector()) next = splat(next, all.type);
    all = apply(Op::and_, {all, next});
  }
  return all;
}

bool Context::compresses(const Bounds& bounds, const Grid& grid) const {
  return schedule.compress && bounds.size() == 1 && grid.lanes > 0 && !grid.scalable &&
         counts_up(bounds[0].coord, grid) && bounds[0].coord.base.range().low >= 0;
}

Value Context::where(const Bounds& bounds, const Grid& grid, const Value& value, const Value& fill) {
  if (compresses(bounds, grid)) {
    return call(Op::vector_compress, value.type, {value, mask(bounds, grid), fill});
  }
  return bounds.empty() ? value : apply(Op::select, {mask(bounds, grid), value, fill});
}

}  // namespace convfuzz::gen
