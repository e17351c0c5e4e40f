#pragma once
#include "generator/cases/emit/context.hpp"

// Turns axes into loops, tiles and tails.
namespace convfuzz::gen {

/// One vector of positions in the iteration space.
struct Point {
  PerAxis<Coord> at;
  Grid grid;
  Bounds bounds;  ///< Lanes outside them are past the end of their axis.
  Index slot;     ///< Differs between all the points of one walk.

  const Coord& operator[](Axis axis) const { return at[axis]; }
};
using Points = std::vector<Point>;

struct Plan {
  PerAxis<int64_t> extent{{1, 1, 1, 1, 1, 1, 1, 1}};
  PerAxis<int> tile{{1, 1, 1, 1, 1, 1, 1, 1}};
  Axis vector = Axis::none;
  Grid grid;
  Axis dot_axis = Axis::none;  ///< Where `grid.dot` lies when that is not the vector axis.

  /// The elements of `axis` in one vector, at a vscale of 1.
  int64_t unit(Axis axis) const;
};

/// Calls `body` with each tile of points over `axes`, outermost first, offset from each of `origins`. It may be called
/// several times, for the main loop and for tails. `carried` become phis of the loops.
void walk(Context& c, const Plan& plan, std::span<const Axis> axes, const Points& origins, Builder::Values& carried,
          const std::function<void(const Points&)>& body);

/// A loop with `trips` trips, or only its body when it has one.
void repeat(Context& c, int64_t trips, Builder::Values& carried, const std::function<void(const Index&)>& body);

/// A nest with no sum over `axes`, outermost first, with vectors along the innermost that is longer than 1.
void elementwise(Context& c, const PerAxis<int64_t>& extents, const std::vector<Axis>& axes,
                 const std::function<void(const Point&)>& body);

using Place = std::array<Coord, 4>;
/// Stages over a four-dimensional tensor walk it with these axes.
constexpr std::array<Axis, 4> kPlaceAxes{Axis::n, Axis::f, Axis::y, Axis::x};

inline Place place_of(const Point& point) { return {point[Axis::n], point[Axis::f], point[Axis::y], point[Axis::x]}; }

/// Walks `shape` in the order in which `layout` holds it.
void for_places(Context& c, const Shape& shape, const Layout& layout, const std::function<void(const Point&)>& body);

/// Reads the lanes of a point, under its tail mask if the schedule masks loads. `at` must be inside the tensor for
/// each lane that is inside the point's bounds.
Value load_at(Context& c, const Tensor& tensor, std::span<const Coord> at, const Point& point);
void store_at(Context& c, const Tensor& tensor, std::span<const Coord> at, const Point& point, const Value& value);
bool masks_tail_loads(const Context& c, const Point& point);

}  // namespace convfuzz::gen
