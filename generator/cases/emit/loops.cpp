#include "generator/cases/emit/loops.hpp"

namespace convfuzz::gen {
namespace {

constexpr size_t kLargestTile = 4096;

/// A stretch of one axis that one vector covers.
struct Chunk {
  Index start;
  Index number;  ///< Differs between the chunks of an axis.
  Grid grid;
  Range fresh;  ///< The positions that it is responsible for.
};

class AxisWalk {
 public:
  using Body = std::function<void(const Points&)>;

  AxisWalk(Context& c, const Plan& plan, Axis axis, const Points& origins, Builder::Values& carried, Body body)
      : c_(c), plan_(plan), axis_(axis), origins_(origins), carried_(carried), body_(std::move(body)) {}

  void run() {
    using enum Schedule::Tail;
    if (axis_ != plan_.vector) return whole_vectors(extent_ / unit_, {});
    const Grid& grid = plan_.grid;
    if (grid.scalable && c_.vscale.low != c_.vscale.high) return any_vector_length();
    if (grid.scalable) unit_ *= c_.vscale.low;
    const Schedule::Tail tail = c_.schedule.tail;
    if (grid.scalable || tail == masked || tail == select) return whole_vectors(ceil_div(extent_, unit_), grid);

    const int64_t vectors = extent_ / unit_;
    const int64_t done = vectors * unit_;
    const auto rest = static_cast<int>(extent_ - done);
    chunks_ = vectors + (tail == scalar ? rest : 1);
    whole_vectors(vectors, grid);
    if (rest == 0) return;
    const int dot = is_summed(axis_) ? 1 : grid.dot;
    if (tail == overlap && vectors > 0) {
      // An output may be computed twice, but a product must not be added twice.
      visit({{{extent_ - unit_}, {vectors}, grid, {is_summed(axis_) ? done : 0, extent_ - 1}}});
    } else if (tail == scalar) {
      const Grid one{dot > 1 ? 1 : 0, dot};
      repeat(c_, rest, carried_, [&](const Index& i) { visit({{i + done, i + vectors, one, all()}}); });
    } else {
      visit({{{done}, {vectors}, {rest, dot}, all()}});
    }
  }

 private:
  Range all() const { return {0, extent_ - 1}; }

  void whole_vectors(int64_t vectors, const Grid& grid) {
    chunks_ = std::max(chunks_, vectors);
    const int64_t tile = plan_.tile[axis_];
    const auto tile_from = [&](const Index& first, int64_t count) {
      std::vector<Chunk> chunks;
      for (int64_t i = 0; i < count; ++i) chunks.push_back({(first + i) * unit_, first + i, grid, all()});
      visit(chunks);
    };
    repeat(c_, vectors / tile, carried_, [&](const Index& i) { tile_from(i * tile, tile); });
    if (vectors % tile != 0) tile_from({vectors / tile * tile}, vectors % tile);
  }

  /// One predicated loop that is right at every SVE width.
  void any_vector_length() {
    const int64_t vectors = ceil_div(extent_, unit_);
    const int64_t tile = std::min<int64_t>(plan_.tile[axis_], vectors);
    chunks_ = vectors + tile * c_.vscale.high;
    const Index vscale = Index::of(c_.call(Op::vscale, kIndexType, {}), c_.vscale);
    const Value step = materialize(c_, vscale * tile);
    c_.loop(c_.extent(vectors), step, carried_, [&](const Value& counter) {
      std::vector<Chunk> chunks;
      for (int64_t i = 0; i < tile; ++i) {
        const Index number = Index::of(counter, {0, vectors - 1}) + vscale * i;
        chunks.push_back({number * unit_, number, plan_.grid, all()});
      }
      visit(chunks);
    });
  }

  void visit(const std::vector<Chunk>& chunks) {
    if (origins_.size() * chunks.size() > kLargestTile) throw Refusal("the tiles hold too many vectors");
    Points points;
    for (const Point& origin : origins_) {
      for (const Chunk& chunk : chunks) {
        Point& point = points.emplace_back(origin);
        Coord coord{chunk.start, 0, axis_ == plan_.dot_axis ? 1 : 0};
        if (chunk.grid.lanes > 0) {
          point.grid = chunk.grid;
          coord.lane = is_summed(axis_) ? chunk.grid.dot : 1;
          coord.inner = is_summed(axis_) ? 1 : 0;
          const Bound bound{coord + -chunk.fresh.low, chunk.fresh.high + 1 - chunk.fresh.low};
          for (const Bound& needed : c_.unproven({bound}, chunk.grid)) point.bounds.push_back(needed);
        }
        point.at[axis_] = origin[axis_] + coord;
        if (!is_summed(axis_)) point.slot = origin.slot * chunks_ + chunk.number;
      }
    }
    body_(points);
  }

  Context& c_;
  const Plan& plan_;
  const Axis axis_;
  const Points& origins_;
  Builder::Values& carried_;
  const Body body_;
  const int64_t extent_ = plan_.extent[axis_];
  int64_t unit_ = plan_.unit(axis_);
  int64_t chunks_ = 0;  ///< Above every chunk's number.
};

}  // namespace

int64_t Plan::unit(Axis axis) const {
  if (axis == vector) return is_summed(axis) ? grid.count() : grid.lanes;
  return axis == dot_axis ? grid.dot : 1;
}

void repeat(Context& c, int64_t trips, Builder::Values& carried, const std::function<void(const Index&)>& body) {
  if (trips == 1) body({});
  if (trips <= 1) return;
  c.loop(c.extent(trips), c.number(kIndexType, 1), carried, [&](const Value& counter) {
    body(Index::of(counter, {0, trips - 1}));
  });
}

void walk(Context& c, const Plan& plan, std::span<const Axis> axes, const Points& origins, Builder::Values& carried,
          const std::function<void(const Points&)>& body) {
  while (!axes.empty() && plan.extent[axes[0]] == 1 && axes[0] != plan.vector) axes = axes.subspan(1);
  if (axes.empty()) return body(origins);
  AxisWalk(c, plan, axes[0], origins, carried, [&](const Points& points) {
    walk(c, plan, axes.subspan(1), points, carried, body);
  }).run();
}

void elementwise(Context& c, const PerAxis<int64_t>& extents, const std::vector<Axis>& axes,
                 const std::function<void(const Point&)>& body) {
  Plan plan{.extent = extents};
  for (const Axis axis : axes) {
    if (extents[axis] == 0) return;
    if (extents[axis] == 1 || c.schedule.vector == Axis::none) continue;
    plan.vector = axis;
    plan.grid.lanes = static_cast<int>(std::min<int64_t>(c.schedule.lanes, extents[axis]));
  }
  Builder::Values nothing;
  walk(c, plan, axes, {{}}, nothing, [&](const Points& points) { body(points[0]); });
}

void for_places(Context& c, const Shape& shape, const Layout& layout, const std::function<void(const Point&)>& body) {
  PerAxis<int64_t> extents{{1, 1, 1, 1, 1, 1, 1, 1}};
  std::vector<Axis> axes;
  for (const Layout::Piece& piece : layout.pieces) {
    const Axis axis = kPlaceAxes[piece.dimension];
    extents[axis] = shape[piece.dimension];
    std::erase(axes, axis);
    axes.push_back(axis);
  }
  elementwise(c, extents, axes, body);
}

void store_at(Context& c, const Tensor& tensor, std::span<const Coord> at, const Point& point, const Value& value) {
  c.store(tensor, {{at.begin(), at.end()}, point.grid, point.bounds, value});
}

bool masks_tail_loads(const Context& c, const Point& point) {
  return point.grid.scalable ? c.schedule.tail != Schedule::Tail::select : c.schedule.tail == Schedule::Tail::masked;
}

Value load_at(Context& c, const Tensor& tensor, std::span<const Coord> at, const Point& point) {
  return c.load(tensor, at, point.grid, {masks_tail_loads(c, point) ? point.bounds : Bounds{}, true});
}

}  // namespace convfuzz::gen
