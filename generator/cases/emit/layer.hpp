#pragma once
#include "generator/cases/emit/nest.hpp"

namespace convfuzz::gen {

/// A workload as the algorithms see it: a direct convolution over a padded input, whatever its kind.
struct Layer {
  /// Its input reads `image` at `y * step + ry * tap` and the like.
  Nest nest;
  std::array<int64_t, 2> step;
  std::array<int64_t, 2> tap;
  /// The padded input after its fused operations, for the n, g and rc of a point. Any position may be read.
  std::function<Value(const Point&, const Coord& row, const Coord& column)> image;
  /// Runs what follows the nest.
  std::function<void()> finish;
};

/// Declares the kernel's buffers, and emits the stages that pad or dilate its input.
Layer open_layer(Context& c);

/// A row-major scratch tensor whose coordinates are the axes of a point.
Layout axis_layout(const PerAxis<int64_t>& extents, const std::vector<Axis>& axes);

/// Emits the layer by the schedule's algorithm.
void emit_algorithm(Context& c, const Layer& layer);

}  // namespace convfuzz::gen
