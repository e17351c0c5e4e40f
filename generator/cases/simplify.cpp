#include <bit>

#include "generator/cases/draw.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/layout.hpp"
#include "generator/cases/validate.hpp"

namespace convfuzz {
namespace gen {
namespace {

int64_t chain_complexity(const std::vector<Fused>& chain) {
  int64_t sum = 0;
  for (const Fused& fused : chain) sum += 4 + (fused.form != 0 ? 1 : 0) + static_cast<int>(fused.operand);
  return sum;
}

/// Every simplification lowers this, which is why repeating them ends. Choices count before sizes.
std::pair<int64_t, int64_t> complexity(const Case& subject) {
  const Workload& w = subject.workload;
  int64_t choices = chain_complexity(w.before) + chain_complexity(w.after);
  int64_t sizes = 0;
  for (const Field& field : fields()) {
    for (size_t i = 0; i < field.count; ++i) {
      const int distance = std::abs(field.get(subject, i) - field.initial(i));
      (field.is_number() ? sizes : choices) += field.is_number() ? distance : std::min(distance, 1);
    }
  }
  for (const auto& [name, member, letters] : kLayoutFields) {
    choices += w.*member == letters ? 0 : (w.*member).size() == letters.size() ? 1 : 2;
  }
  choices += subject.schedule.order != kAllAxes ? 1 : 0;
  choices += subject.schedule.reduction != default_case().schedule.reduction ? 1 : 0;
  return {choices, sizes};
}

class Simplifier {
 public:
  explicit Simplifier(const Case& subject) : subject_(subject) {}

  std::vector<Case> run() {
    large_steps();
    chain_steps(&Workload::after, &Workload::accumulator);
    chain_steps(&Workload::before, &Workload::input);
    extent_steps();
    field_steps();
    return std::move(found_);
  }

 private:
  void offer(const std::function<void(Case&)>& change) {
    Case candidate = subject_;
    change(candidate);
    if (candidate == subject_) return;
    repair(candidate);
    if (complexity(candidate) >= limit_ || std::ranges::find(found_, candidate) != found_.end()) return;
    if (!check_fields(candidate)) found_.push_back(std::move(candidate));
  }

  static int unit(const Schedule& s, Axis axis) {
    if (axis == s.vector) return s.lanes * (is_summed(axis) ? s.dot : 1);
    return axis == s.dot_axis && !is_summed(s.vector) ? s.dot : 1;
  }

  static void plain_loops(Case& c) {
    c.schedule.tile = default_case().schedule.tile;
    c.schedule.block = {};
    c.schedule.order = kAllAxes;
    c.schedule.unroll = 0;
  }

  static void plain_window(Case& c) {
    c.workload.pad = {};
    c.workload.kernel = c.workload.stride = c.workload.dilation = {1, 1};
  }

  static void one_vector(Case& c) {
    for (const Axis axis : {Axis::rx, Axis::ry, Axis::rc, Axis::n, Axis::g, Axis::f, Axis::y, Axis::x}) {
      set_extent(c.workload, axis, unit(c.schedule, axis));
    }
  }

  static void plain_knobs(Case& c) {
    for (const Field& field : fields()) {
      if (field.chance > 0) field.set(c, 0, field.initial());
    }
  }

  void large_steps() {
    offer([](Case& c) { plain_loops(c), plain_window(c), one_vector(c), plain_knobs(c); });
    offer([](Case& c) { plain_loops(c), plain_window(c), one_vector(c); });
    offer([](Case& c) { c.workload.before = c.workload.after = {}; });
    offer(plain_knobs);
    offer(plain_loops);
    offer(one_vector);
    offer(plain_window);
    offer([](Case& c) { c.schedule.algorithm = Schedule::Algorithm::direct; });
    offer([](Case& c) { c.schedule.reduction = default_case().schedule.reduction, c.schedule.dot = 1; });
    offer([](Case& c) {
      const Workload& plain = default_case().workload;
      std::tie(c.workload.input, c.workload.weight, c.workload.accumulator) =
          std::tie(plain.input, plain.weight, plain.accumulator);
    });
  }

  void chain_steps(std::vector<Fused> Workload::*chain, Element Workload::*source) {
    for (size_t i = 0; i < (subject_.workload.*chain).size(); ++i) {
      const auto place = static_cast<ptrdiff_t>(i);
      offer([&](Case& c) { (c.workload.*chain).erase((c.workload.*chain).begin() + place); });
      // Starting from the type that the first operations gave keeps the later ones as they are.
      offer([&](Case& c) {
        std::vector<Fused>& operations = c.workload.*chain;
        c.workload.*source = element_after(std::span(operations).first(i + 1), c.workload.*source);
        operations.erase(operations.begin(), operations.begin() + place + 1);
      });
      offer([&](Case& c) { (c.workload.*chain)[i].form = 0; });
      offer([&](Case& c) { (c.workload.*chain)[i].operand = Fused::Operand::constant; });
    }
  }

  void extent_steps() {
    const PerAxis<int64_t> extents = axis_extents(subject_.workload);
    for (const Axis axis : kAllAxes) {
      const int64_t step = unit(subject_.schedule, axis);
      const int64_t tail = extents[axis] % step;
      for (const int64_t extent : {step, step + tail, 2 * step, extents[axis] / step / 2 * step + tail}) {
        if (extent > 0 && extent < extents[axis])
          offer([&](Case& c) { set_extent(c.workload, axis, static_cast<int>(extent)); });
      }
    }
    const int lanes = subject_.schedule.lanes;
    for (const int fewer : {4, 8, lanes / 2, static_cast<int>(std::bit_floor(static_cast<unsigned>(lanes))), 3, 2}) {
      if (fewer < 1 || fewer >= lanes) continue;
      offer([&](Case& c) {
        c.schedule.lanes = fewer;
        const Axis axis = c.schedule.vector;
        set_extent(c.workload, axis, static_cast<int>(std::max<int64_t>(1, extents[axis] * fewer / lanes)));
      });
    }
  }

  void field_steps() {
    for (const Field& field : fields()) {
      for (size_t i = 0; i < field.count; ++i) offer([&](Case& c) { field.set(c, i, field.initial(i)); });
    }
    for (const LayoutField& layout : kLayoutFields) {
      offer([&](Case& c) { c.workload.*layout.member = layout.letters; });
      offer([&](Case& c) { c.workload.*layout.member = layout.letters == "NCHW" ? "NHWC" : "HWIO"; });
    }
    offer([](Case& c) { c.schedule.order = kAllAxes; });
    offer([](Case& c) { c.schedule.reduction = default_case().schedule.reduction; });
    for (const Field& field : fields()) {
      for (size_t i = 0; i < field.count && field.is_number(); ++i) {
        offer([&](Case& c) { field.set(c, i, field.initial(i) + (field.get(c, i) - field.initial(i)) / 2); });
      }
    }
  }

  const Case& subject_;
  const std::pair<int64_t, int64_t> limit_ = complexity(subject_);
  std::vector<Case> found_;
};

}  // namespace
}  // namespace gen

std::vector<Case> simplifications(const Case& subject) { return gen::Simplifier(subject).run(); }

}  // namespace convfuzz
