#include "corpus/import/lowering.hpp"

#include <climits>
#include <numeric>

#include "generator/cases/generator.hpp"
#include "generator/cases/layout.hpp"
#include "generator/cases/validate.hpp"
#include "support/error.hpp"
#include "targets/features.hpp"

namespace convfuzz::importing {
namespace {

// Compile time grows faster than size: past this, one layer would take seconds.
constexpr int kMostImportedInstructions = 4000;

/// The instruction that multiplies four pairs of bytes into each lane, or nothing.
std::string_view byte_dot_product(const Case& subject) {
  const Workload& w = subject.workload;
  const auto offers = [&](std::string_view feature) { return has_feature(subject.configuration, feature); };
  if (w.accumulator != Element::i32 || w.input_zero != 0 || w.weight_zero != 0) return {};
  if (w.input == Element::u8 && w.weight == Element::i8) {
    if (offers("avx512vnni") || offers("avxvnni")) return "vpdpbusd";
    if (offers("avx2")) return "pmaddubsw";
    if (offers("i8mm")) return "usdot";
  }
  if (w.input == w.weight && offers("dotprod")) {
    if (w.input == Element::i8) return "sdot";
    if (w.input == Element::u8) return "udot";
  }
  return {};
}

int register_lanes(const Configuration& configuration) {
  if (has_feature(configuration, "avx512f")) return 16;
  return has_feature(configuration, "avx") ? 8 : 4;
}

/// Gives up one step of unrolling, that of summed loops first. False when there is none left.
bool unroll_less(Draft& draft) {
  const std::string reason = fmt::format("unrolled less, to stay within {} instructions", kMostImportedInstructions);
  Schedule& s = draft.subject.schedule;
  if (s.unroll > 0) {
    s.unroll /= 4;
    draft.cannot_honour("auto_unroll_max_step", reason);
    return true;
  }
  for (const Axis axis : {Axis::rc, Axis::ry, Axis::rx, Axis::y, Axis::g, Axis::f, Axis::x}) {
    if (s.tile[axis] == 1) continue;
    s.tile[axis] = gen::is_summed(axis) ? 1 : s.tile[axis] / 2;
    if (!draft.tile_knobs[axis].empty()) draft.cannot_honour(draft.tile_knobs[axis], reason);
    return true;
  }
  return false;
}

}  // namespace

void Draft::cannot_honour(const std::string& knob, const std::string& reason) {
  if (std::ranges::count(unhonoured, knob, &Import::Unhonoured::knob) == 0) unhonoured.push_back({knob, reason});
}

int checked_size(int64_t value, std::string_view what) {
  if (value < 0 || value > kLargestSize)
    throw InputError(fmt::format("{} of {} is outside 0 to {}", what, value, kLargestSize));
  return static_cast<int>(value);
}

void pad_both_ends(Workload& w, size_t side, int64_t total, bool odd_last) {
  const int both = checked_size(total, "padding");
  w.pad[side] = odd_last ? both / 2 : both - both / 2;
  w.pad[side + 2] = both - w.pad[side];
}

void require_valid(const Workload& workload) {
  if (const auto reason = gen::check_fields({.workload = workload})) throw InputError(*reason);
}

Configuration usual_configuration(const Target& target) {
  if (target.fixed) return *target.fixed;
  Configuration usual{.triple = default_triple(target.arch), .level = 3};
  if (target.feature.empty()) {
    usual.cpu = architecture(target.arch).usual_cpu;
    return usual;
  }
  // The oldest CPU of the family is the one that most LLVM versions know.
  int oldest = INT_MAX;
  Configuration candidate = usual;
  for (const Cpu& cpu : known_cpus()) {
    candidate.cpu = cpu.name;
    if (cpu.arch != target.arch || cpu.since >= oldest || !covers(target, candidate)) continue;
    oldest = cpu.since;
    usual = candidate;
  }
  if (usual.cpu.empty()) usual.features = {"+" + target.feature};
  return usual;
}

Axis channel_axis(const Workload& w) { return w.groups > 1 && w.groups == w.channels ? Axis::g : Axis::f; }

bool use_dot_product(Case& subject) {
  const std::string_view instruction = byte_dot_product(subject);
  if (instruction.empty()) return false;
  Case dotted = subject;
  dotted.schedule.dot = 4;
  dotted.schedule.reduction = instruction;
  if (instruction == "pmaddubsw") dotted.workload.weight_values = Workload::Values::seven_bit;
  if (refusal(dotted)) return false;
  subject = dotted;
  return true;
}

void block_channels(Case& subject, int inputs, int outputs) {
  Workload& w = subject.workload;
  Schedule& s = subject.schedule;
  using enum Axis;
  s.vector = channel_axis(w);
  s.lanes = outputs;
  s.order = {n, g, f, y, x, ry, rx, rc};
  w.input_layout = fmt::format("NCHW{}c", inputs);
  w.output_layout = fmt::format("NCHW{}c", outputs);
  w.weight_layout = fmt::format("OIHW{}o", outputs);
  if (s.vector == g) return;
  const int summed = w.channels / w.groups;
  if (summed % inputs == 0 && summed > inputs) s.block[rc] = inputs;
  w.weight_layout = fmt::format("OIHW{}i{}o", inputs, outputs);
  if (inputs % 4 == 0 && summed % inputs == 0 && use_dot_product(subject)) {
    w.weight_layout = fmt::format("OIHW{}i{}o4i", inputs / 4, outputs);
  }
}

void schedule_as_usual(Case& subject) {
  const PerAxis<int64_t> extents = gen::axis_extents(subject.workload);
  const Axis channels = channel_axis(subject.workload);
  const auto lanes = static_cast<int>(std::min<int64_t>(register_lanes(subject.configuration), extents[channels]));
  block_channels(subject, channels == Axis::g ? lanes : static_cast<int>(std::gcd(extents[Axis::rc], 16)), lanes);
  subject.schedule.tile[Axis::x] = static_cast<int>(std::min<int64_t>(4, extents[Axis::x]));
}

Import::Record finish(Draft draft) {
  Case& subject = draft.subject;
  Schedule& s = subject.schedule;
  if (gen::is_float(subject.workload.accumulator)) s.multiply = Schedule::Multiply::fmuladd;
  const bool padded = subject.workload.pad != std::array<int, 4>{} && !draft.pads_inline;
  if (padded || subject.workload.kind == Workload::Kind::transposed) s.border = Schedule::Border::stage;
  subject.configuration.opt = {fmt::format("-O{}", subject.configuration.level)};
  while (true) {
    const std::optional<std::string> reason = refusal(subject);
    if (!reason && ir::facts_of(emit(subject)).instructions <= kMostImportedInstructions) break;
    if (unroll_less(draft)) continue;
    if (reason) throw InputError(*reason);
    break;
  }
  return {draft.line, std::move(subject), std::move(draft.unhonoured)};
}

}  // namespace convfuzz::importing
