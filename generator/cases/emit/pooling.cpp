#include "generator/cases/emit/pooling.hpp"

#include "generator/cases/emit/loops.hpp"
#include "generator/cases/emit/pieces.hpp"
#include "generator/cases/fused.hpp"

namespace convfuzz::gen {
namespace {

/// The greatest or least lane.
Value extreme_lane(Context& c, const Value& window, Element element) {
  const bool greatest = c.subject.workload.pool == Workload::Pool::max;
  if (c.schedule.horizontal == Schedule::Horizontal::intrinsic) {
    const auto [least, most] = is_float(element)    ? std::pair(Op::reduce_fmin, Op::reduce_fmax)
                               : is_signed(element) ? std::pair(Op::reduce_smin, Op::reduce_smax)
                                                    : std::pair(Op::reduce_umin, Op::reduce_umax);
    return c.call(greatest ? most : least, window.type.element(), {window});
  }
  const Workload pair{.pool = c.subject.workload.pool, .pool_window = {1, 2}};
  const Program program = compile_pool(pair, element);
  // A lane that is counted twice does no harm here.
  return fold_lanes(c, window, c.schedule.horizontal == Schedule::Horizontal::neighbours, window,
                    [&](const Value& a, const Value& b) {
                      return c.run(program, {a, b});
                    });
}

void pool_across_lanes(Context& c, const Tensor& source, const Tensor& output) {
  const Workload& w = c.subject.workload;
  const Shape shape = output_shape(w);
  Plan plan;
  for (size_t i = 0; i < shape.size(); ++i) plan.extent[kPlaceAxes[i]] = shape[i];
  Builder::Values nothing;
  walk(c, plan, kPlaceAxes, {{}}, nothing, [&](const Points& points) {
    const Place to = place_of(points[0]);
    const Place from{to[0], to[1], to[2] * w.pool_window[0] + Coord{.lane = 1},
                     to[3] * w.pool_window[1] + Coord{.inner = 1}};
    const Value window = c.load(source, from, {w.pool_window[0], w.pool_window[1]}, {});
    store_at(c, output, to, points[0], extreme_lane(c, window, source.memory->element));
  });
}

}  // namespace

void pool_stage(Context& c, const Tensor& source, const Tensor& output) {
  const Workload& w = c.subject.workload;
  if (c.schedule.pool_across && w.pool != Workload::Pool::average) return pool_across_lanes(c, source, output);
  const Program program = compile_pool(w, source.memory->element);
  for_places(c, output_shape(w), output.layout, [&](const Point& point) {
    const Place to = place_of(point);
    Builder::Values window;
    for (int row = 0; row < w.pool_window[0]; ++row) {
      for (int column = 0; column < w.pool_window[1]; ++column) {
        const Place from{to[0], to[1], to[2] * w.pool_window[0] + row, to[3] * w.pool_window[1] + column};
        window.push_back(load_at(c, source, from, point));
      }
    }
    store_at(c, output, to, point, c.run(program, window));
  });
}

}  // namespace convfuzz::gen
