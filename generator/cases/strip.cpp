#include <fmt/ranges.h>

#include "generator/cases/draw.hpp"
#include "generator/cases/layout.hpp"

namespace convfuzz {
namespace gen {
namespace {

/// The axes in the order in which they are cut, each with the extent that it keeps if it can. Three rows have both
/// borders and an inside. Columns, filters and channels shape the inner loops, so they go last.
constexpr std::pair<Axis, int> kCuts[] = {{Axis::n, 1}, {Axis::y, 3},  {Axis::f, 16},  {Axis::g, 16},
                                          {Axis::y, 1}, {Axis::x, 16}, {Axis::rc, 16}, {Axis::f, 1},
                                          {Axis::g, 1}, {Axis::x, 1},  {Axis::rc, 1}};

/// What the schedule takes of an axis at a time. A cut by whole steps keeps each loop, and its tail.
int64_t step_of(const Case& subject, Axis axis) {
  const Schedule& s = subject.schedule;
  if (s.block[axis] > 0) return s.block[axis];
  const int lanes = axis == s.vector ? s.lanes * (s.scalable ? subject.configuration.vscale() : 1) : 1;
  const int window = axis == Axis::y || axis == Axis::x ? subject.workload.pool_window[axis == Axis::x ? 1 : 0] : 1;
  return int64_t{s.tile[axis]} * lanes * window * (is_summed(axis) ? s.dot : 1);
}

std::optional<Case> halved(const Case& subject, Axis axis, int least) {
  const int64_t extent = axis_extents(subject.workload)[axis], step = step_of(subject, axis);
  const int64_t wanted = std::max(ceil_div(extent / step, 2), ceil_div(least, step)) * step + extent % step;
  if (wanted >= extent) return std::nullopt;
  Case smaller = subject;
  set_extent(smaller.workload, axis, static_cast<int>(wanted));
  if (axis_extents(smaller.workload)[axis] >= extent || refusal(smaller)) return std::nullopt;
  return smaller;
}

}  // namespace
}  // namespace gen

double multiply_adds(const Workload& w) {
  const gen::Shape image = w.kind == Workload::Kind::transposed ? gen::input_shape(w) : gen::sum_shape(w);
  return static_cast<double>(gen::volume(gen::weight_shape(w))) * static_cast<double>(image[0] * image[2] * image[3]);
}

std::optional<Strip> strip_of(const Case& whole, double most_multiply_adds) {
  using namespace gen;
  Case subject = whole;
  const auto fits = [&] { return multiply_adds(subject.workload) <= most_multiply_adds && fits_harness(subject); };
  for (const auto& [axis, least] : kCuts) {
    for (std::optional<Case> smaller; !fits() && (smaller = halved(subject, axis, least));) subject = *smaller;
  }
  if (!fits()) return std::nullopt;
  constexpr std::array kNames{"images", "groups", "filters", "rows", "columns", "channels"};
  const PerAxis<int64_t> all = axis_extents(whole.workload), kept = axis_extents(subject.workload);
  std::vector<std::string> cuts;
  for (size_t axis = 0; axis < kNames.size(); ++axis) {
    if (kept[axis] != all[axis]) cuts.push_back(fmt::format("{} of {} {}", kept[axis], all[axis], kNames.at(axis)));
  }
  return Strip{std::move(subject), fmt::to_string(fmt::join(cuts, ", "))};
}

}  // namespace convfuzz
