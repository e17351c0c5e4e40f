#include "generator/cases/emit/nest.hpp"

#include "generator/cases/emit/idioms.hpp"

namespace convfuzz::gen {
namespace {

class NestEmitter {
  using Values = Builder::Values;

 public:
  NestEmitter(Context& c, const Nest& nest) : c_(c), nest_(nest), idiom_(choose_idiom(c.subject, nest.arithmetic)) {
    make_plan();
    divide_axes();
  }

  void run() {
    Values nothing;
    for_blocks(false, 0, {}, nothing, [&](const Point& origin) {
      walk(c_, plan_, outer_, {origin}, nothing, [&](const Points& tile) {
        if (inner_spatial_.empty() && !s_.memory_accumulators) return sum_in_registers(tile);
        sum_in_memory(tile);
      });
    });
  }

 private:
  void make_plan() {
    plan_ = {nest_.extents, s_.tile, s_.vector};
    if (s_.vector != Axis::none) plan_.grid = {s_.lanes, s_.dot, s_.scalable};
    if (plan_.grid.dot > 1 && !is_summed(s_.vector)) plan_.dot_axis = s_.dot_axis;
    for (const Axis axis : kAllAxes) {
      // An algorithm may have reshaped the axis, and then the block may no longer divide it.
      const int block = s_.block[axis];
      if (block > 0 && plan_.extent[axis] % block == 0) plan_.extent[axis] = block;
    }
    if (plan_.dot_axis != Axis::none && plan_.extent[plan_.dot_axis] % s_.dot != 0) {
      throw Refusal("\"dot\" must divide the extent of its axis, and its block");
    }
    int64_t steps = 1;
    for (auto axis = s_.order.rbegin(); axis != s_.order.rend(); ++axis) {
      if (!is_summed(*axis)) continue;
      if ((steps *= vectors(*axis)) > s_.unroll) break;
      plan_.tile[*axis] = static_cast<int>(vectors(*axis));
    }
  }

  int64_t vectors(Axis axis) const { return ceil_div(plan_.extent[axis], plan_.unit(axis)); }

  /// Axes that are one tile long have no loop, so their place in the order does not matter.
  void divide_axes() {
    bool summing = false;
    for (const Axis axis : s_.order) {
      const bool loops = vectors(axis) > plan_.tile[axis];
      if (is_summed(axis)) {
        summing = summing || loops;
        inner_.push_back(axis);
      } else if (summing && loops) {
        inner_.push_back(axis);
        inner_spatial_.push_back(axis);
      } else {
        outer_.push_back(axis);
      }
    }
  }

  /// The outer loops of the split axes, the spatial or the summed ones.
  void for_blocks(bool summed, size_t from, const Point& origin, Values& carried,
                  const std::function<void(const Point&)>& body) {
    const auto blocks = [&](Axis axis) {
      return is_summed(axis) == summed ? nest_.extents[axis] / plan_.extent[axis] : 1;
    };
    while (from < kAxes && blocks(s_.order[from]) == 1) ++from;
    if (from == kAxes) return body(origin);
    const Axis axis = s_.order[from];
    repeat(c_, blocks(axis), carried, [&](const Index& i) {
      Point moved = origin;
      moved.at[axis].base = i * plan_.extent[axis];
      for_blocks(summed, from + 1, moved, carried, body);
    });
  }

  /// Walks the summed axes and the spatial ones among them.
  void for_steps(const Points& tile, Values& carried, const std::function<void(const Points&)>& body) {
    for_blocks(true, 0, {}, carried, [&](const Point& block) {
      Points origins = tile;
      for (Point& origin : origins) {
        for (const Axis axis : {Axis::rc, Axis::ry, Axis::rx}) origin.at[axis] = block[axis];
      }
      walk(c_, plan_, inner_, origins, carried, body);
    });
  }

  Type sum_type(const Point& point) const {
    const Type element = type_of(nest_.arithmetic.accumulator);
    if (!is_summed(s_.vector)) return Grid{point.grid.lanes, 1, point.grid.scalable}.of(element);
    return s_.reduce_each_step ? element : Grid{s_.lanes, 1, s_.scalable}.of(element);
  }

  Value step(const Value& sum, const Point& point) {
    const Arithmetic& arithmetic = nest_.arithmetic;
    const Grid& grid = point.grid;
    const bool summed = is_summed(s_.vector);
    const bool whole = !summed || (grid.lanes == s_.lanes && grid.dot == s_.dot);
    const bool direct = !summed || (whole && !s_.reduce_each_step);
    Products p(c_, arithmetic, direct ? grid.dot : std::max(1, grid.count()) * (grid.scalable ? c_.vscale.high : 1));
    Value input = nest_.input(point);
    Value weight = nest_.weight(point);
    if (summed && !point.bounds.empty()) {
      // Lanes past the end get factors whose product is 0.
      const bool counts = arithmetic.product != Workload::Product::multiply;
      input = c_.where(point.bounds, grid, input, c_.number(input.type, arithmetic.input.zero));
      const int blank = arithmetic.product == Workload::Product::xnor ? -1 : 0;
      if (counts) weight = c_.where(point.bounds, grid, weight, c_.number(weight.type, blank));
    }
    const Idiom& idiom = whole && grid.lanes > 0 ? idiom_ : plain_idiom();
    if (direct) return p.widen(idiom.step(p, idiom, grid, sum, input, weight));

    const Value zero = c_.number(Grid{grid.lanes, 1, grid.scalable}.of(sum.type), 0);
    const Value total = p.widen(p.horizontal(idiom.step(p, idiom, grid, zero, input, weight), s_.horizontal));
    return p.add(sum, c_.insert(c_.number(sum.type, 0), total, 0));
  }

  void finish(const Points& tile, Values sums) {
    Products p(c_, nest_.arithmetic, 1);
    for (Value& sum : sums) sum = is_summed(s_.vector) ? p.horizontal(sum, s_.horizontal) : sum;
    Points points = tile;
    for (Point& point : points) point.grid.dot = 1;
    nest_.sink(points, sums);
  }

  static Points numbered(Points tile) {
    for (size_t i = 0; i < tile.size(); ++i) tile[i].slot = {static_cast<int64_t>(i)};
    return tile;
  }

  void sum_in_registers(const Points& tile) {
    Values sums;
    for (const Point& point : tile) sums.push_back(c_.number(sum_type(point), 0));
    for_steps(numbered(tile), sums, [&](const Points& points) {
      const size_t steps = points.size() / tile.size();
      for (size_t k = 0; k < steps; ++k) {
        for (size_t i = 0; i < tile.size(); ++i) sums[i] = step(sums[i], points[i * steps + k]);
      }
    });
    finish(tile, sums);
  }

  void sum_in_memory(const Points& outer_tile) {
    if (accumulators_ == nullptr) {
      accumulators_ = c_.declare("accumulators", Memory::Role::scratch, nest_.arithmetic.accumulator, {}).memory;
      accumulators_->changing = true;
    }
    const int64_t stride = std::max(1, plan_.grid.lanes) * (s_.scalable ? c_.vscale.high : 1);
    const auto current = [&](const Point& point) {
      return c_.read(*accumulators_, point.slot * stride, sum_type(point));
    };
    const auto set = [&](const Point& point, const Value& sum) { c_.write(*accumulators_, point.slot * stride, sum); };
    const Points tile = numbered(outer_tile);
    Values nothing;
    walk(c_, plan_, inner_spatial_, tile, nothing, [&](const Points& points) {
      for (const Point& point : points) set(point, c_.number(sum_type(point), 0));
    });
    for_steps(tile, nothing, [&](const Points& points) {
      for (const Point& point : points) set(point, step(current(point), point));
    });
    walk(c_, plan_, inner_spatial_, tile, nothing, [&](const Points& points) {
      Values sums;
      for (const Point& point : points) sums.push_back(current(point));
      finish(points, sums);
    });
  }

  Context& c_;
  const Schedule& s_ = c_.schedule;
  const Nest& nest_;
  const Idiom& idiom_;
  Plan plan_;
  std::vector<Axis> outer_;          ///< The spatial axes outside every summed loop.
  std::vector<Axis> inner_;          ///< All the others.
  std::vector<Axis> inner_spatial_;  ///< The spatial ones among those.
  Memory* accumulators_ = nullptr;
};

}  // namespace

void emit_nest(Context& c, const Nest& nest) { NestEmitter(c, nest).run(); }

}  // namespace convfuzz::gen
