#include "generator/cases/data.hpp"

#include <bit>
#include <cmath>

namespace convfuzz::gen {
namespace {

/// Wrong extensions and saturations show at the ends of a range, so a third of the values lie there.
int64_t draw_integer(Range range, Random& random) {
  const uint64_t word = random.next();
  const uint64_t span = static_cast<uint64_t>(range.high) - static_cast<uint64_t>(range.low) + 1;
  switch (word >> 60) {
    case 0:
    case 1: return range.low;
    case 2:
    case 3: return range.high;
    case 4: return range.clamp(static_cast<int64_t>(word % 3) - 1);
    case 5: return range.clamp(range.high / 2 + static_cast<int64_t>(word % 2));
    default: return static_cast<int64_t>(range.low + (span == 0 ? random.next() : random.next() % span));
  }
}

Elements draw_integers(Element element, Range range, int64_t count, Random& random) {
  if (element == Element::u64 && range.high == INT64_MAX) range.low = INT64_MIN;
  Elements elements(count);
  for (Bits& bits : elements) bits = ir::truncate(draw_integer(range, random), type_of(element).bits);
  return elements;
}

/// Whole numbers up to `most`, divided by 2 to the power `shift`. At the last level most are 0.
Elements draw_floats(Element element, int most, int shift, int64_t count, int level, Random& random) {
  Elements elements(count);
  for (Bits& bits : elements) {
    const int value = level + 1 == kDataLevels && random.percent(60) ? 0 : random.between(-most, most);
    bits = ir::from_double(std::ldexp(value, -shift), type_of(element));
  }
  return elements;
}

Elements draw_factors(const Workload& w, Element element, Range range, int64_t count, int level, Random& random) {
  if (is_float(element)) {
    const int precision = is_float(w.accumulator) ? std::min(precision_of(element), precision_of(w.accumulator)) : 8;
    const int most = precision == 24 ? 100 : precision == 11 ? 12 : 6;
    return draw_floats(element, level == 0 ? most : level == 1 ? 3 : 1, level == 0 ? 1 : 0, count, level, random);
  }
  if (level > 0) {
    const int64_t most = level == 1 ? 15 : level == 2 ? 3 : 1;
    range = {range.clamp(-most), range.clamp(most)};
  }
  return draw_integers(element, range, count, random);
}

}  // namespace

Range weight_range(const Workload& w) {
  const Range range = range_of(w.weight);
  if (w.weight_values != Workload::Values::seven_bit) return range;
  const Range seven = integer_range(7, is_signed(w.weight));
  return {range.clamp(seven.low), range.clamp(seven.high)};
}

Shape operand_shape(const Workload& w, const Fused& fused, bool before) {
  if (fused.operand == Fused::Operand::tensor) return sum_shape(w);
  if (fused.operand == Fused::Operand::scalar) return {1, 1, 1, 1};
  return {1, before ? w.channels : w.filters, 1, 1};
}

Elements draw_input(const Workload& w, int level, Random& random) {
  return draw_factors(w, w.input, range_of(w.input), volume(input_shape(w)), level, random);
}

Elements draw_weights(const Workload& w, int level, Random& random) {
  const int64_t count = volume(weight_shape(w));
  const Range range = weight_range(w);
  const Type type = type_of(w.weight);
  const auto power = [&] {
    const int64_t magnitude =
        int64_t{1} << random.between(0, type.is_float() ? 2 : std::min(bits_of(w.weight), 32) - 1);
    return random.percent(25) && range.low < 0 ? -magnitude : magnitude;
  };
  if (w.weight_values == Workload::Values::uniform) {
    return Elements(count, whole(range.clamp(random.percent(60) ? random.pick({1, 1, 1, 2, 2, 3}) : power()), type));
  }
  if (w.weight_values == Workload::Values::powers) {
    Elements elements(count);
    // A kernel that shifts keeps its factors within those of the input.
    const int most = std::min({bits_of(w.weight) - (range.low < 0 ? 2 : 1), bits_of(w.input), 31});
    for (Bits& bits : elements) bits = whole(int64_t{1} << random.between(0, type.is_float() ? 2 : most), type);
    return elements;
  }
  if (w.weight_values != Workload::Values::simple) return draw_factors(w, w.weight, range, count, level, random);
  Elements elements(count);
  for (Bits& bits : elements) bits = whole(range.clamp(random.percent(60) ? random.between(-1, 1) : power()), type);
  return elements;
}

Elements draw_operand(const Fused& fused, Element element, int64_t count, int level, Random& random) {
  int64_t most = std::max<int64_t>(1, std::abs(int64_t{fused.value}));
  if (is_float(element)) {
    most = std::min<int64_t>(most, level == 0 ? range_of(element).high : 2);
    return draw_floats(element, static_cast<int>(most), fused.shift, count, 0, random);
  }
  const Range range = range_of(element);
  return draw_integers(element, {range.clamp(-most - 1), range.clamp(most)}, count, random);
}

Elements folded_operand(const Case& subject, const Fused& fused, Element element, int64_t count) {
  Random random(subject.seed + (static_cast<uint64_t>(fused.value) << 32));
  Elements elements = draw_operand(fused, element, count, bits_of(element) == 16 ? 1 : 0, random);
  // A back end treats a lane that is 0, 1 or a power of two apart from its neighbours.
  const int special = random.pick({0, 30, 70, 100});
  const int top = is_float(element) ? 1 : std::bit_width(static_cast<uint64_t>(std::abs(int64_t{fused.value})) | 1);
  for (Bits& bits : elements) {
    if (!random.percent(special)) continue;
    const int64_t power = int64_t{1} << random.between(0, top);
    bits = whole(random.pick<int64_t>({0, 0, 1, -1, power, power, power - 1}), type_of(element));
  }
  return elements;
}

Elements constant_weights(const Case& subject) {
  Random random(subject.seed);
  const Workload& w = subject.workload;
  // They cannot be made smaller later, so they start small enough for sums in 16 bits.
  return draw_weights(w, is_float(w.weight) && w.accumulator != Element::f32 ? 1 : 0, random);
}

}  // namespace convfuzz::gen
