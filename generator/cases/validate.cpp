#include "generator/cases/validate.hpp"

#include <fmt/format.h>

#include <bit>

#include "generator/cases/emit/idioms.hpp"
#include "generator/cases/emit/lowered.hpp"
#include "generator/cases/fields.hpp"
#include "generator/cases/fused.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"

// A reason names the field at fault first, in quotes, so that the decoder can point at its line.
namespace convfuzz {
namespace gen {
namespace {

using Reason = std::optional<std::string>;

constexpr int64_t kLargestTensor = int64_t{1} << 30;
constexpr int64_t kMostConstants = int64_t{1} << 22;

Reason check_ranges(const Case& subject) {
  for (const Field& field : fields()) {
    for (size_t i = 0; i < field.count; ++i) {
      const int value = field.get(subject, i);
      if (value == field.range.clamp(value)) continue;
      return fmt::format("\"{}\" must be from {} to {}", field.name, field.range.low, field.range.high);
    }
  }
  return std::nullopt;
}

Reason check_geometry(const Case& subject) {
  const Workload& w = subject.workload;
  if (w.channels % w.groups != 0 || w.filters % w.groups != 0) return "\"groups\" must divide channels and filters";
  if (w.kind == Workload::Kind::backward_weight && w.groups != w.channels) {
    return "\"kind\" backward_weight is depthwise: groups must equal channels";
  }
  if (w.kind != Workload::Kind::transposed && w.output_pad != std::array{0, 0}) {
    return "\"output_pad\" is only for a transposed convolution";
  }
  if (w.kind == Workload::Kind::transposed && w.padding != Workload::Padding::zero) {
    return "\"padding\" of a transposed convolution must be zero";
  }
  if (std::ranges::min(axis_extents(w)) < 1) return "\"kernel\" and padding leave no output";
  if (std::ranges::min(output_shape(w)) < 1) return "\"pool_window\" is larger than the convolution's output";
  if (w.filters % w.shuffle != 0) return "\"shuffle\" must divide the filters";
  const Shape shapes[] = {input_shape(w), weight_shape(w), sum_shape(w)};
  for (size_t i = 0; i < 3; ++i) {
    const auto& [name, member, letters] = kLayoutFields[i];
    const std::optional<Layout> layout = parse_layout(w.*member, letters, shapes[i]);
    if (!layout)
      return fmt::format("\"{}\" must order the letters {}, with channel blocks like 8{}", name, letters,
                         i == 1 ? 'o' : 'c');
    if (layout->size > kLargestTensor)
      return fmt::format("\"workload\" has a tensor of over {} elements", kLargestTensor);
    if (i == 1 && w.constant_weights && layout->size > kMostConstants) {
      return fmt::format("\"constant_weights\" may be at most {} elements", kMostConstants);
    }
  }
  return std::nullopt;
}

Reason check_chain(const std::vector<Fused>& chain, Element element, std::string_view name) {
  if (chain.size() > kLongestChain) return fmt::format("\"{}\" may have at most {} operations", name, kLongestChain);
  for (const Fused& fused : chain) {
    if (Reason reason = fused_refusal(fused, element)) return reason;
    if (name == "before" && fused.operand == Fused::Operand::tensor) return "\"before\" takes no tensor operand";
    element = element_after(fused, element);
  }
  return std::nullopt;
}

Reason check_types(const Case& subject) {
  const Workload& w = subject.workload;
  if (Reason reason = check_chain(w.before, w.input, "before")) return reason;
  if (Reason reason = check_chain(w.after, w.accumulator, "after")) return reason;
  const Element input = element_after(w.before, w.input);
  if (bits_of(w.accumulator) < 8) return "\"accumulator\" must have at least 8 bits";
  if (is_float(input) != is_float(w.accumulator) || is_float(w.weight) != is_float(w.accumulator)) {
    return "\"accumulator\", input and weight must be all integers or all floats";
  }
  if (is_float(input) && w.accumulator != Element::f32 && (input != w.accumulator || w.weight != w.accumulator)) {
    return "\"accumulator\" of 16 bits needs input and weight of its own type";
  }
  const bool binary = w.product != Workload::Product::multiply;
  if (binary && (input != w.weight || is_signed(input) || bits_of(input) < 8)) {
    return "\"product\" of bits needs one unsigned type of whole bytes for input and weight";
  }
  if (binary && w.kind == Workload::Kind::transposed) return "\"product\" of bits cannot be transposed";
  if ((binary || is_float(input)) && (w.input_zero != 0 || w.weight_zero != 0)) {
    return "\"input_zero\" and weight_zero are only for products of integers";
  }
  if (range_of(input).clamp(w.input_zero) != w.input_zero) return "\"input_zero\" must fit the input's type";
  if (range_of(input).clamp(w.pad_value) != w.pad_value) return "\"pad_value\" must fit the input's type";
  if (range_of(w.weight).clamp(w.weight_zero) != w.weight_zero) return "\"weight_zero\" must fit the weight's type";
  return std::nullopt;
}

Reason check_schedule(const Case& subject) {
  const Schedule& s = subject.schedule;
  if (!std::ranges::is_permutation(s.order, kAllAxes)) return "\"order\" must name each axis once";
  if (s.vector == Axis::none && (s.lanes > 1 || s.dot > 1 || s.scalable))
    return "\"lanes\", dot and scalable need a vector axis";
  if (s.lanes * s.dot > 1024) return "\"lanes\" times dot may be at most 1024";
  if (!is_summed(s.dot_axis)) return "\"dot_axis\" must be rc, ry or rx";
  const PerAxis<int64_t> extents = axis_extents(subject.workload);
  for (size_t i = 0; i < kAxes; ++i) {
    if (s.block[i] == 0 || extents[i] % s.block[i] == 0) continue;
    return fmt::format("\"block_{}\" must divide the extent, {}", split(kAxisNames)[i], extents[i]);
  }
  if (!arch_of(subject.configuration.triple)) return "\"triple\" must be an x86_64 or aarch64 triple";
  if ((s.scalable || s.vscale_range != Schedule::VscaleRange::none) && !has_feature(subject.configuration, "sve")) {
    return fmt::format("\"{}\" needs a target with SVE", s.scalable ? "scalable" : "vscale_range");
  }
  if (!has_registers(subject)) {
    return "\"registers\" takes no scalable vectors, calls or target intrinsics; narrow needs AVX-512, streaming NEON "
           "and Linux";
  }
  if (s.vscale_range != Schedule::VscaleRange::none &&
      !std::has_single_bit(static_cast<unsigned>(subject.configuration.vscale()))) {
    return "\"vscale_range\" needs an SVE width that is a power of two";
  }
  return std::nullopt;
}

}  // namespace

bool has_registers(const Case& subject) {
  const Schedule& s = subject.schedule;
  if (s.registers == Schedule::Registers::all) return true;
  // LLVM rightly cannot select an intrinsic, or a scalable gather, for which it has been denied the registers.
  const auto is_used = [&](const Idiom& idiom) { return idiom.name == s.reduction && !idiom.intrinsic.empty(); };
  if (s.scalable || std::ranges::any_of(idioms(), is_used)) return false;
  // A caller and a callee that disagree about registers disagree about the calling convention.
  if (s.pieces == Schedule::Pieces::call) return false;
  if (s.registers == Schedule::Registers::narrow) return has_feature(subject.configuration, "avx512vl");
  return has_feature(subject.configuration, "neon") && contains(subject.configuration.triple, "linux");
}

Reason check_fields(const Case& subject) {
  for (const auto check : {check_ranges, check_geometry, check_types, check_schedule}) {
    if (Reason reason = check(subject)) return reason;
  }
  return std::nullopt;
}

}  // namespace gen

std::optional<std::string> refusal(const Case& subject) {
  if (auto reason = gen::check_fields(subject)) return reason;
  try {
    gen::lowered_case(subject);
  } catch (const gen::Refusal& refused) {
    return refused.what();
  }
  return std::nullopt;
}

}  // namespace convfuzz
