#include "generator/cases/fields.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/layout.hpp"
#include "generator/cases/validate.hpp"
#include "targets/features.hpp"

namespace convfuzz::gen {
namespace {

void repair_chain(std::vector<Fused>& chain, Element element) {
  std::vector<Fused> kept;
  for (const Fused& fused : chain) {
    if (kept.size() == kLongestChain || fused_refusal(fused, element)) continue;
    kept.push_back(fused);
    element = element_after(fused, element);
  }
  chain = kept;
}

/// The input decides; weight and accumulator follow.
void repair_types(Workload& w) {
  for (Fused& fused : w.before) {
    if (fused.operand == Fused::Operand::tensor) fused.operand = Fused::Operand::channel;
  }
  repair_chain(w.before, w.input);
  const Element input = element_after(w.before, w.input);
  if (is_signed(input) || bits_of(input) < 8 || w.kind == Workload::Kind::transposed) {
    w.product = Workload::Product::multiply;
  }
  const bool binary = w.product != Workload::Product::multiply;
  if (binary || is_float(w.weight) != is_float(input)) w.weight = input;
  if (is_float(w.accumulator) != is_float(input) || bits_of(w.accumulator) < 8) {
    w.accumulator = is_float(input) ? Element::f32 : Element::i32;
  }
  if (is_float(input) && (input != w.accumulator || w.weight != w.accumulator)) w.accumulator = Element::f32;
  repair_chain(w.after, w.accumulator);
  const bool centred = !binary && !is_float(input);
  w.input_zero = centred ? static_cast<int>(range_of(input).clamp(w.input_zero)) : 0;
  w.weight_zero = centred ? static_cast<int>(range_of(w.weight).clamp(w.weight_zero)) : 0;
  w.pad_value = w.padding == Workload::Padding::constant ? static_cast<int>(range_of(input).clamp(w.pad_value)) : 0;
}

void repair_geometry(Workload& w) {
  const bool transposed = w.kind == Workload::Kind::transposed;
  if (w.kind == Workload::Kind::backward_weight) w.groups = w.channels;
  w.channels = std::max(1, w.channels / w.groups) * w.groups;
  w.filters = std::max(1, w.filters / w.groups) * w.groups;
  if (w.filters % w.shuffle != 0) w.shuffle = 1;
  if (transposed || w.pad == std::array<int, 4>{}) w.padding = Workload::Padding::zero;
  if (!transposed) w.output_pad = {};
  for (size_t side = 0; side < 2; ++side) {
    int& size = side == 0 ? w.height : w.width;
    const int window = (w.kernel[side] - 1) * w.dilation[side] + 1;
    const int pads = w.pad[side] + w.pad[side + 2];
    size =
        std::max(size, transposed ? 1 + static_cast<int>(ceil_div(pads + 1 - window, w.stride[side])) : window - pads);
    const int64_t most = w.pool == Workload::Pool::none ? 1 : std::max<int64_t>(1, sum_shape(w)[2 + side]);
    w.pool_window[side] = static_cast<int>(std::min<int64_t>(w.pool_window[side], most));
  }
  if (w.pool_window == std::array{1, 1}) w.pool = Workload::Pool::none;
}

void repair_schedule(Case& subject) {
  Schedule& s = subject.schedule;
  const Schedule& plain = default_case().schedule;
  const PerAxis<int64_t> extents = axis_extents(subject.workload);
  for (size_t i = 0; i < kAxes; ++i) {
    if (s.block[i] > 0 && (extents[i] % s.block[i] != 0 || extents[i] == s.block[i])) s.block[i] = 0;
    s.tile[i] = static_cast<int>(std::min<int64_t>(s.tile[i], std::max<int64_t>(1, extents[i])));
  }
  if (!is_summed(s.dot_axis) || s.dot == 1 || is_summed(s.vector)) s.dot_axis = Axis::rc;
  const int64_t dotted = s.algorithm == Schedule::Algorithm::im2col
                             ? volume(weight_shape(subject.workload)) / subject.workload.filters
                             : extents[s.dot_axis];
  if (s.vector == Axis::none || (!is_summed(s.vector) && dotted % s.dot != 0)) {
    s.dot = 1;
    s.dot_axis = Axis::rc;
    s.reduction = plain.reduction;
  }
  if (s.vector == Axis::none) {
    s.lanes = 1;
    s.scalable = false;
  }
  const Workload::Pool pool = subject.workload.pool;
  if (pool != Workload::Pool::max && pool != Workload::Pool::min) s.pool_across = false;
  if (!is_summed(s.vector) && !s.pool_across) s.horizontal = plain.horizontal;
  if (!is_summed(s.vector)) s.reduce_each_step = false;
  if (!has_registers(subject)) s.registers = plain.registers;
  if (!is_float(subject.workload.accumulator)) s.fast_math = Schedule::FastMath::none;
  if ((s.scalable || s.vscale_range != plain.vscale_range) && !has_scalable_vectors(subject.configuration)) {
    s.scalable = false;
    s.vscale_range = plain.vscale_range;
  }
}

}  // namespace

void repair(Case& subject) {
  for (const Field& field : fields()) {
    for (size_t i = 0; i < field.count && field.is_number(); ++i) {
      const int value = field.get(subject, i);
      if (value != field.range.clamp(value)) field.set(subject, i, static_cast<int>(field.range.clamp(value)));
    }
  }
  repair_geometry(subject.workload);
  repair_types(subject.workload);
  repair_schedule(subject);
}

}  // namespace convfuzz::gen
