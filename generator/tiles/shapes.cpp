// The types, constants and shuffle masks of tiles.
#include <bit>
#include <cmath>

#include "generator/tiles/builder.hpp"
#include "ir/model/arithmetic.hpp"
#include "targets/features.hpp"

namespace convfuzz::tile {
namespace {

constexpr int kMostLanes = 64, kMostBits = 2048;

/// The mask's entry for `lane` of `count`, from two operands of `lanes` each. `k` is a small number, and at least 1.
struct Pattern {
  int weight;
  int (*count)(int lanes, int k);
  int (*entry)(int lane, int count, int lanes, int k);
};

constexpr auto kSame = [](int lanes, int) { return lanes; };
constexpr auto kTwice = [](int lanes, int) { return 2 * lanes; };
constexpr auto kPart = [](int lanes, int k) { return std::max(lanes / (k + 1), 1); };
constexpr auto kHalfAsMany = [](int lanes, int) { return (lanes + 1) / 2; };
constexpr auto kIdentity = [](int lane, int, int, int) { return lane; };

constexpr Pattern kPatterns[] = {
    {8, kHalfAsMany, [](int lane, int count, int, int k) { return lane + k % 2 * count; }},
    {4, kPart, [](int lane, int count, int, int k) { return lane + k / 2 * count; }},
    {4, [](int lanes, int k) { return std::max(lanes - k, 1); }, kIdentity},
    {8, kTwice, kIdentity},
    {3, [](int lanes, int k) { return lanes + k; }, kIdentity},
    {5, [](int lanes, int k) { return static_cast<int>(std::bit_ceil(lanes + 1U)) << k / 3; },
     [](int lane, int, int lanes, int) { return std::min(lane, lanes); }},
    {3, kSame, [](int lane, int count, int, int) { return count - 1 - lane; }},
    {5, kTwice, [](int lane, int, int lanes, int) { return lane / 2 + lane % 2 * lanes; }},
    {5, kSame, [](int lane, int, int lanes, int k) { return lane / 2 + lane % 2 * lanes + k % 2 * (lanes / 2); }},
    {6, kHalfAsMany, [](int lane, int, int, int k) { return 2 * lane + k % 2; }},
    {5, kSame, [](int lane, int, int, int k) { return 2 * lane + k % 2; }},
    {4, kPart, [](int lane, int, int, int k) { return lane * (k + 1) + k / 2; }},
    {3, kSame, [](int lane, int, int lanes, int k) { return (lane & ~1) + k % 2 + lane % 2 * lanes; }},
    {4, kSame, [](int, int, int, int k) { return k - 1; }},
    {5, kSame, [](int lane, int, int, int k) { return lane + k; }},
    {3, kSame, [](int lane, int, int lanes, int k) { return (lane + k) % lanes; }},
    {5, kSame, [](int lane, int, int lanes, int k) { return lane + lane / k % 2 * lanes; }},
    {3, kSame, [](int lane, int count, int lanes, int k) { return lane < count - k ? lane : lane + lanes; }},
    {4, kSame, [](int lane, int, int, int k) { return lane ^ k; }},
    {3, kSame, [](int lane, int, int, int k) { return lane / (k + 1); }},
    {3, kTwice, [](int lane, int, int lanes, int k) { return k % 2 == 0 ? lane / 2 : lane % lanes; }},
    {3, kSame, [](int lane, int, int lanes, int k) { return lane % (k + 1) == 0 ? lane / (k + 1) : lanes; }},
    {2, kSame,
     [](int lane, int count, int, int k) { return lane % (k + 1) * std::max(count / (k + 1), 1) + lane / (k + 1); }},
};

}  // namespace

Type draw_odd_width(Dice random) { return Type::integer(random.pick({2, 4, 4, 7, 12, 24, 33, 48, 128, 128})); }

Type draw_lane_type(const Dialect& dialect, Dice random) {
  if (dialect.short_float && random.coin()) return *dialect.short_float;
  if (random.percent(chance::kFloatLanes))
    return random.percent(chance::kSinglePrecision) || dialect.short_float ? Type::f32() : Type::f64();
  if (!dialect.scalable && random.percent(chance::kOddWidth)) return draw_odd_width(random);
  return Type::integer(random.percent(chance::kBitLanes) ? 1 : random.pick({8, 8, 8, 16, 16, 16, 32, 32, 32, 64}));
}

int draw_lanes(Type lane, const Dialect& dialect, Dice random) {
  const int bits = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(lane.bits, 8))));
  if (dialect.scalable) return std::clamp(random.pick({32, 64, 128, 128, 128, 256, 512}) / bits, 2, 32);
  if (random.percent(chance::kOddLaneCount))
    return random.percent(chance::kFewOddLanes) ? random.pick({1, 2, 3, 3, 3, 5, 6, 6, 7, 12, 12, 24})
                                                : random.between(9, std::min(48, kMostBits / bits));
  const int registers = random.pick({32, 64, 64, 128, 128, 128, 128, 256, 256, 256, 512, 512});
  return std::clamp(registers / bits, 2, kMostLanes);
}

Type draw_type(const Dialect& dialect, Dice random) {
  Type type = draw_lane_type(dialect, random);
  if (dialect.is_scalar || random.percent(chance::kScalarType)) return type;
  type.lanes = draw_lanes(type, dialect, random);
  type.scalable = dialect.scalable;
  return type;
}

Bits draw_number(Type lane, Dice random) {
  if (lane.is_float()) {
    const double size = random.percent(chance::kUsualFloat)
                            ? random.pick<double>({0, 0, 0.5, 1, 1, 2, 3, 6, 127, 128, 255, 0.1, HUGE_VAL})
                            : std::ldexp(1, random.between(-8, 32));
    return ir::from_double(random.percent(chance::kNegativeFloat) ? -size : size, lane);
  }
  const int bits = std::min(lane.bits, 64), kind = random.between(0, 99);
  const int edge =
      std::min(random.percent(chance::kUsualPower) ? random.pick({7, 8, 15, 16, 31, 32, bits - 1, bits / 2})
                                                   : random.between(0, bits - 1),
               bits - 1);
  const Bits power = Bits{1} << edge;
  const Bits number = kind < 25   ? random.pick<Bits>({0, 1, ~Bits{0}})
                      : kind < 42 ? random.between(-3, 17)
                      : kind < 58 ? power
                      : kind < 74 ? power - 1
                      : kind < 82 ? -power
                      : kind < 86 ? power + 1
                      : kind < 90 ? (power - 1) << random.between(0, bits - 1)
                                  : random.next() >> random.below(64);
  return ir::truncate(number, bits);
}

Value draw_constant(TileBuilder& builder, Type type, const std::function<Bits()>& draw) {
  Dice random = builder.random;
  const Bits first = draw();
  const int kind = random.between(0, 99);
  if (type.lanes < 2 || type.scalable || kind < 62) return builder.uniform(type, first);
  std::vector<Value> lanes(type.lanes, Value::number(type.element(), first));
  const size_t odd = random.below(lanes.size()), period = kind < 82 ? random.pick({2, 2, 4}) : lanes.size();
  if (kind < 70) {
    lanes[odd].bits = draw();
  } else if (kind < 75) {
    std::fill(lanes.begin() + static_cast<ptrdiff_t>(random.coin() ? odd : lanes.size() / 2), lanes.end(),
              Value::number(type.element(), draw()));
  } else if (kind < 95) {
    for (size_t lane = 1; lane < lanes.size(); ++lane)
      lanes[lane].bits = lane < period ? draw() : lanes[lane % period].bits;
  } else {
    for (size_t lane = 1; lane < lanes.size(); ++lane) lanes[lane].bits = kind < 98 ? first : draw();
    if (!random.is_ordinary()) lanes[odd] = Value::undef(type.element());
  }
  return Value::list(type, std::move(lanes));
}

Value draw_constant(TileBuilder& builder, Type type) {
  if (type.is_integer() && type.is_vector() && !type.scalable && builder.random.percent(chance::kStepConstant)) {
    std::vector<Bits> steps(type.lanes);
    const bool doubles = builder.random.percent(chance::kDoublingSteps);
    for (size_t lane = 0; lane < steps.size(); ++lane)
      steps[lane] = ir::truncate(doubles ? Bits{1} << lane % std::min(type.bits, 64) : lane, std::min(type.bits, 64));
    return Value::numbers(type, std::move(steps));
  }
  return draw_constant(builder, type, [&] {
    const auto related = builder.related_number(type.element());
    return related ? *related : draw_number(type.element(), builder.random);
  });
}

std::vector<int> draw_mask(int lanes, Dice random) {
  const Pattern& pattern = random.weighted(kPatterns, [](const Pattern& row) { return row.weight; });
  const int k = random.pick({1, 1, 1, 2, 2, 2, 3, 3, 4, 7});
  const auto count = static_cast<unsigned>(std::min(pattern.count(lanes, k), kMostLanes));
  std::vector<int> mask(random.is_ordinary() ? std::max(std::bit_floor(count), 2U) : count);
  const bool is_free = random.percent(chance::kFreeMask), is_swapped = random.percent(chance::kSwappedMask);
  const int reach = random.coin() ? lanes : 2 * lanes, group = random.pick({1, 1, 2, 4});
  for (int lane = 0; lane < std::ssize(mask); ++lane) {
    const int free = lane % group == 0 ? random.between(0, reach - 1) / group * group : mask[lane - 1] + 1;
    mask[lane] =
        ((is_free ? free : pattern.entry(lane, static_cast<int>(mask.size()), lanes, k)) + (is_swapped ? lanes : 0)) %
        (2 * lanes);
  }
  while (random.percent(chance::kSpoilMaskEntry)) {
    const size_t lane = random.below(mask.size());
    mask[lane] = random.percent(chance::kUndefinedMaskEntry) ? -1 : random.between(0, 2 * lanes - 1);
  }
  return mask;
}

}  // namespace convfuzz::tile
