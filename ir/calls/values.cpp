#include "ir/calls/values.hpp"

#include <cmath>

#include "ir/model/arithmetic.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

Bits draw_integer(int bits, Style style, Random& random) {
  const Bits top = Bits{1} << (bits - 1);
  switch (style) {
    case Style::small: return random.below(8);
    case Style::narrow: return to_signed(truncate(random.next(), std::max(bits / 2 - 1, 1)), std::max(bits / 2 - 1, 1));
    case Style::extreme: {
      if (random.percent(60)) return random.pick<Bits>({0, 1, ~Bits{0}, top, top - 1, top + 1, ~Bits{1}});
      const Bits near = (Bits{1} << random.below(bits)) + random.between(-1, 1);
      return random.percent(35) ? -near : near;
    }
    case Style::spread: {
      const int width = random.between(1, bits);
      return to_signed(truncate(random.next(), width), width);
    }
    case Style::fractions: return random.between(-6, 9);
    default: return random.next();
  }
}

double draw_float(Type type, Style style, Random& random) {
  const double sign = random.percent(40) ? -1 : 1;
  switch (style) {
    case Style::small: return random.between(-3, 4);
    case Style::narrow: return random.between(-1100, 1100) / 4.0;
    case Style::extreme: {
      if (random.percent(50))
        return sign * random.pick<double>({0, 0.5, 1, 1.5, 2.5, 127.5, 128, 255, 255.5, HUGE_VAL});
      const double power = std::ldexp(1, random.between(-2, type == Type::f16() ? 15 : 65));
      return sign * (power + random.between(-1, 1));
    }
    case Style::fractions: return sign * static_cast<double>(random.next() >> 11) * 0x1p-53;
    default: {
      const double fraction = 1 + static_cast<double>(random.next() >> 11) * 0x1p-53;
      return sign * std::ldexp(fraction, style == Style::spread ? random.between(-13, 5) : random.between(-4, 9));
    }
  }
}

}  // namespace

Bits draw_lane(Type lane, Style style, uint64_t seed, uint64_t place, std::span<const Bits> constants) {
  Random random(Random(seed).next() ^ place * 0xd1342543de82ef95U);
  if (style == Style::sparse && random.percent(85)) return 0;
  if (style == Style::tied) random = Random(seed + random.below(3));
  if (style == Style::rich || style == Style::tied || style == Style::sparse) {
    if (lane.is_integer() && !constants.empty() && random.percent(15)) {
      const Bits constant = random.pick(constants);
      return truncate(constant + random.between(-1, 1), lane.bits);
    }
    style = random.pick({Style::small, Style::random, Style::extreme, Style::extreme, Style::narrow});
  }
  return lane.is_float() ? from_double(draw_float(lane, style, random), lane)
                         : truncate(draw_integer(lane.bits, style, random), lane.bits);
}

std::vector<Bits> constants_of(const Function& function) {
  constexpr size_t most = 64;
  std::vector<Bits> found;
  for_each_instruction(function, [&](const Instruction& instruction) {
    if (instruction.op == Op::shufflevector || instruction.op == Op::getelementptr) return;
    for (const Value& operand : instruction.operands) {
      if (!operand.type.is_integer() || operand.type.bits > 64) continue;
      operand.for_each_part([&](const Value& part) {
        if (part.kind != Value::Kind::number && part.kind != Value::Kind::numbers) return;
        const Bits bits =
            to_signed(part.kind == Value::Kind::number ? part.bits : part.contents->numbers.back(), part.type.bits);
        if (found.size() < most && !has(found, bits)) found.push_back(bits);
      });
    }
  });
  return found;
}

}  // namespace convfuzz::ir
