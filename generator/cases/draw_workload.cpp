#include <fmt/format.h>

#include <bit>

#include "generator/cases/draw.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/layout.hpp"
#include "generator/chances.hpp"
#include "targets/versions.hpp"

namespace convfuzz::gen {
namespace {

Element draw_integer_element(Dice random) {
  using enum Element;
  return random.pick(
      {u8, u8, u8, u8, u8, i8, i8, i8, i8, i8, i16, i16, i16, i16, u16, u16, i32, i32, u32, i64, i4, u4});
}

/// bfloat is rare: what old versions lack for it would drown every other finding.
Element draw_float_element(int version, Dice random) {
  if (random.percent(chance::kFloat32)) return Element::f32;
  return version >= first_llvm(Type::bf16()) &&
                 random.percent(version >= kUsableBfloatSince ? chance::kBfloat : chance::kEarlyBfloat)
             ? Element::bf16
             : Element::f16;
}

/// A number of up to `bits` bits. Those next to a power of two are what instruction selection looks for.
int draw_value(int bits, Dice random) {
  const int64_t top = int64_t{1} << std::clamp(bits, 1, 31);
  switch (random.below(6)) {
    case 0: return static_cast<int>(top - 1);
    case 1: return static_cast<int>(top / 2);
    case 2: return static_cast<int>(std::min(top - 1, top / 2 + 1));
    default: return 1 + static_cast<int>(random.below(top - 1));
  }
}

int fused_since(const Fused& fused, Element element) {
  int since = 6;
  for (const ir::Instruction& node : compile_chain({&fused, 1}, element).program.nodes)
    since = std::max(since, first_llvm(node.op));
  return since;
}

void draw_second_operand(Fused& fused, const FusedKind& kind, Element element, int magnitude, Dice random) {
  using enum FusedKind::Second;
  if (kind.second == none) return;
  const int bits = type_of(element).bits;
  if (kind.second != constant && random.percent(kind.varying)) {
    using From = Fused::Operand;
    fused.operand = random.pick(
        {From::channel, From::channel, From::tensor, From::tensor, From::folded, From::folded, From::scalar});
  }
  if (is_float(element)) {
    fused.value = draw_value(random.between(1, bits == 16 ? 2 : 5), random);
    if (kind.second != constant) fused.shift = random.between(0, bits == 16 ? 2 : 5);
  } else if (kind.second == count) {
    fused.value =
        random.between(1, random.percent(chance::kAnyShiftCount) ? bits - 1 : std::clamp(magnitude - 2, 1, bits - 1));
  } else {
    const int most = std::min(bits - (is_signed(element) ? 1 : 0), 31);
    const int usual = kind.second == level ? magnitude - random.between(0, 2) : random.pick({3, 7, 8, 15, 16, 31});
    fused.value =
        draw_value(std::min(most, random.percent(chance::kUsualMagnitude) ? usual : random.between(1, most)), random);
  }
  if (kind.second != count && fused.operand == Fused::Operand::constant && random.percent(chance::kNegativeOperand))
    fused.value = -fused.value;
}

int bits_of_value(const Fused& fused) { return std::bit_width(static_cast<unsigned>(std::abs(fused.value))); }

std::string draw_layout(std::string letters, Dice random) {
  const char blocked = static_cast<char>(letters[letters[0] == 'O' ? random.below(2) : 1] - 'A' + 'a');
  if (random.percent(chance::kShuffledLayout)) random.shuffle(letters);
  return random.percent(chance::kBlockedLayout)
             ? fmt::format("{}{}{}", letters, random.pick({2, 3, 4, 4, 8, 16}), blocked)
             : letters;
}

void draw_window(Workload& w, size_t side, Dice random) {
  w.kernel[side] =
      side == 0 ? random.pick({1, 1, 1, 1, 1, 1, 2, 3}) : random.pick({1, 1, 1, 1, 2, 2, 3, 3, 3, 4, 5, 7});
  if (random.percent(side == 0 ? chance::kStridedRows : chance::kStridedColumns))
    w.stride[side] = random.pick({2, 2, 2, 2, 3, 3, 4, 5, 8});
  if (w.kernel[side] > 1 && random.percent(chance::kDilated)) w.dilation[side] = random.between(2, 4);
  if (w.kind == Workload::Kind::transposed) w.output_pad[side] = random.between(0, w.stride[side] - 1);
  if (!random.percent(side == 0 ? chance::kPaddedRows : chance::kPaddedColumns)) return;
  for (const size_t end : {side, side + 2})
    w.pad[end] = random.percent(chance::kSmallPadding) ? random.between(0, 2) : random.between(3, 9);
}

}  // namespace

void draw_types(Workload& w, int version, Dice random) {
  using enum Element;
  w.product = Workload::Product::multiply;
  w.input_zero = w.weight_zero = 0;
  const int family = random.between(0, 99);
  if (family < 22) {
    w.input = random.pick({u8, u8, u8, i8});
    w.weight = i8;
    w.accumulator = i32;
  } else if (family < 70) {
    w.input = draw_integer_element(random);
    w.weight = random.percent(chance::kSameIntegerWeights) ? w.input : draw_integer_element(random);
    const int bits = std::max(bits_of(w.input), bits_of(w.weight));
    w.accumulator = bits <= 8    ? random.pick({i16, i16, i16, u16, i32, i32, i32, u32, i64, i8, u8})
                    : bits == 16 ? random.pick({i16, i32, i32, i32, u32, i64, i64})
                                 : random.pick({i32, i64, i64, u64});
  } else if (family < 77) {
    w.product = random.pick({Workload::Product::xnor, Workload::Product::xor_, Workload::Product::and_});
    w.input = w.weight = random.pick({u8, u8, u16, u32, u64, u64});
    w.accumulator = random.pick({u8, i16, u16, i32, i32, i64});
  } else {
    w.input = draw_float_element(version, random);
    w.weight = random.percent(chance::kSameFloatWeights) ? w.input : draw_float_element(version, random);
    w.accumulator = random.percent(chance::kSameFloatSums) ? w.input : f32;
  }
  if (random.percent(chance::kInputZeroPoint)) w.input_zero = random.pick({1, 3, 8, 127, 128, 255, -1, -128});
  if (random.percent(chance::kWeightZeroPoint)) w.weight_zero = random.pick({1, 3, 8, 127, 128, -1, -128});
}

Fused draw_fused(Element element, int& magnitude, int version, Dice random) {
  using enum FusedKind::Result;
  const FusedKind& kind =
      random.weighted(fused_kinds(), [&](const FusedKind& each) { return each.takes(element) ? each.weight : 0; });
  Fused fused{std::string(kind.name)};
  if (kind.result != same) {
    const bool to_float =
        kind.result == real ||
        (kind.result == any && random.percent(is_float(element) ? chance::kFloatToFloat : chance::kIntegerToFloat));
    fused.type = to_float ? draw_float_element(version, random) : draw_integer_element(random);
    // Instructions that narrow halve the width, and those that take a product's high half keep it.
    if (!to_float && !is_float(element) && bits_of(element) >= 16 && random.percent(chance::kHalvedWidth)) {
      const int steps = kind.shifts && random.percent(chance::kKeptWidth) ? 0 : 1;
      fused.type = static_cast<Element>(static_cast<int>(element) - 2 * steps);
    }
  }
  draw_second_operand(fused, kind, element, magnitude, random);
  if (kind.second == FusedKind::Second::factor) magnitude += bits_of_value(fused);
  if (kind.shifts && !is_float(element)) {
    // Usually what brings the values into the result's range, so that they neither all saturate nor all vanish.
    const int target = kind.result == integer ? bits_of(fused.type) : random.between(4, 12);
    fused.shift = random.percent(chance::kFittingShift) ? magnitude - target + random.between(-1, 3)
                                                        : random.between(1, magnitude + 2);
    fused.shift = std::clamp(fused.shift, 1, kind.result == real ? 10 : 62);
  }
  magnitude -= kind.name == "shift_right" ? fused.value : fused.shift;
  magnitude = std::clamp(magnitude, 2, bits_of(element_after(fused, element)));
  for (int tries = 0; tries < 8; ++tries) {
    fused.form = random.between(0, kind.forms - 1);
    if (version >= first_llvm(Op::minimumnum) || fused_since(fused, element) <= version) break;
  }
  return fused;
}

int magnitude_of_sums(const Workload& w) {
  if (is_float(w.accumulator) || w.product != Workload::Product::multiply) return 8;
  return std::min(bits_of(w.accumulator), bits_of(w.input) + bits_of(w.weight));
}

void draw_chains(Workload& w, int version, Dice random) {
  const auto draw_chain = [&](Element element, int magnitude, int length) {
    std::vector<Fused> chain;
    while (std::ssize(chain) < length) {
      element = element_after(chain.emplace_back(draw_fused(element, magnitude, version, random)), element);
    }
    return chain;
  };
  w.before = draw_chain(w.input, bits_of(w.input), random.percent(chance::kChainBefore) ? random.pick({1, 1, 2}) : 0);
  w.after = draw_chain(w.accumulator, magnitude_of_sums(w), random.pick({0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 4}));
  // Most real layers have a bias.
  if (random.percent(chance::kBias))
    w.after.insert(w.after.begin(), {.name = "add", .operand = Fused::Operand::channel, .value = 100});
}

void set_extent(Workload& w, Axis axis, int extent) {
  const bool backward = w.kind == Workload::Kind::backward_weight;
  const auto set_outputs = [&](size_t side) {
    const int slack = (w.kernel[side] - 1) * w.dilation[side] + 1 - w.pad[side] - w.pad[side + 2];
    const int size = w.kind == Workload::Kind::transposed ? (extent - slack) / w.stride[side] + 1
                                                          : (extent - 1) * w.stride[side] + slack;
    (side == 0 ? w.height : w.width) = std::max(1, size);
  };
  switch (axis) {
    case Axis::n: w.batch = extent; break;
    case Axis::g:
      w.channels = std::max(1, w.channels / w.groups) * extent;
      w.filters = std::max(1, w.filters / w.groups) * extent;
      w.groups = extent;
      break;
    case Axis::f: w.filters = extent * w.groups; break;
    case Axis::rc: (backward ? w.batch : w.channels) = backward ? extent : extent * w.groups; break;
    case Axis::none: break;
    default:
      const size_t side = axis == Axis::y || axis == Axis::ry ? 0 : 1;
      if (is_summed(axis) == backward) return set_outputs(side);
      w.kernel[side] = extent;
  }
}

void fit_extents(Case& subject, Dice random) {
  const Schedule& s = subject.schedule;
  Workload& w = subject.workload;
  if (s.vector == Axis::none)
    return set_extent(w, random.pick({Axis::x, Axis::x, Axis::f, Axis::rc, Axis::g}), random.between(2, 70));
  if (s.dot > 1 && !is_summed(s.vector)) set_extent(w, s.dot_axis, s.dot * random.pick({1, 1, 2, 3}));
  const int unit = s.lanes * (is_summed(s.vector) ? s.dot : 1) * (s.scalable ? subject.configuration.vscale() : 1);
  const int vectors = unit > 32 ? random.pick({1, 1, 2}) : random.pick({1, 1, 1, 2, 2, 3});
  set_extent(w, s.vector, unit * vectors + (random.percent(chance::kRemainder) ? random.between(0, unit - 1) : 0));
}

void draw_geometry(Case& subject, Dice random) {
  using Kind = Workload::Kind;
  Workload& w = subject.workload;
  const Schedule& s = subject.schedule;
  w.kind = random.percent(chance::kDirect) ? Kind::direct : random.pick({Kind::transposed, Kind::backward_weight});
  w.batch = w.channels = w.filters = w.groups = w.shuffle = 1;
  w.stride = w.dilation = {1, 1};
  w.pad = {};
  for (const size_t side : {0, 1}) draw_window(w, side, random);
  if (s.algorithm == Schedule::Algorithm::winograd) {
    w.kernel[1] = 3;
    w.stride[1] = w.dilation[1] = 1;
  }
  for (const Axis axis : {Axis::n, Axis::g, Axis::f, Axis::rc, Axis::y, Axis::x}) {
    const int chance = axis == Axis::n ? 4 : axis == Axis::g ? 10 : axis == Axis::y ? 15 : axis == Axis::x ? 50 : 35;
    if (axis == Axis::rc &&
        (w.kind == Kind::backward_weight || (s.vector == Axis::g && random.percent(chance::kOneChannelAGroup))))
      continue;
    set_extent(w, axis, random.percent(chance) ? random.pick({2, 2, 3, 3, 4, 5, 8}) : 1);
  }
  if (w.kind == Kind::backward_weight) w.width += random.between(0, 8);
  fit_extents(subject, random);
  // Enough outputs that a lane which is wrong for only some values shows.
  if (volume(sum_shape(w)) < 8 && w.kind != Kind::backward_weight && random.percent(chance::kLargerBatch))
    w.batch *= random.between(4, 12);
  if (random.percent(chance::kChannelShuffle)) w.shuffle = random.between(2, 4);
  w.pool_window = {random.between(1, 2), random.between(2, 3)};
  if (s.pool_across) w.pool_window = {1, std::min(s.lanes + (s.lanes == 1 ? 7 : 0), 64)};
  w.pad_value = random.pick({1, -1, 3, 127, -128, 255});
}

void draw_layouts(Case& subject, Dice random) {
  Workload& w = subject.workload;
  const Schedule& s = subject.schedule;
  const auto set = [&](const std::string& input, const std::string& weight, const std::string& output) {
    w.input_layout = input;
    w.weight_layout = weight;
    w.output_layout = output;
  };
  const bool dots = s.dot > 1 && !is_summed(s.vector) && s.dot_axis == Axis::rc;
  const std::string inner = dots ? fmt::format("{}i", s.dot) : "";
  const bool channel_lanes = s.vector == Axis::f || s.vector == Axis::g;
  if (w.kind == Workload::Kind::backward_weight) {
    set("NHWC", "IHWO", "NHWC");
  } else if (channel_lanes && !s.scalable && random.percent(chance::kBlockedChannels)) {
    const int block = s.vector == Axis::g ? s.lanes : dots ? s.dot : random.pick({1, 2, 4, s.lanes});
    set(fmt::format("NCHW{}c", block), fmt::format("OIHW{}o{}", s.lanes, inner), fmt::format("NCHW{}c", s.lanes));
  } else if (channel_lanes || (s.vector == Axis::none && random.percent(chance::kScalarChannelsLast))) {
    set("NHWC", "HWIO" + inner, "NHWC");
  } else if (s.vector == Axis::rc) {
    set("NHWC", "OHWI", "NHWC");
  } else {
    set(dots ? fmt::format("NCHW{}c", s.dot) : "NCHW", dots ? "OHWI" : "OIHW", "NCHW");
    if (random.percent(chance::kInputChannelsLast)) w.input_layout = "NHWC";
    if (random.percent(chance::kOutputChannelsLast)) w.output_layout = "NHWC";
  }
  for (const auto& [name, member, letters] : kLayoutFields) {
    if (random.percent(chance::kAnyLayout)) w.*member = draw_layout(std::string(letters), random);
  }
}

}  // namespace convfuzz::gen
