// What a vectorizing compiler may emit: one row for each step or idiom.
#include "generator/tiles/vocabulary.hpp"

#include "support/text.hpp"

namespace convfuzz::tile {
namespace {

enum Needs : unsigned {
  kAnything = 0,
  kInteger = 1,
  kVector = 2,
  kFixed = 4 | kVector,
  kNoMask = 8,
  kNarrow = 16,
  kTileOnly = 32
};

struct Row {
  int weight;
  unsigned needs;
  Value (*grow)(TileBuilder&, const Value&);
};

constexpr Row kRows[] = {
    {150, kAnything, arithmetic},
    {70, kInteger | kNoMask, shift},
    {12, kInteger | kNoMask | kNarrow, divide},
    {12, kInteger | kNoMask, funnel},
    {35, kNoMask, single},
    {18, kNoMask, fused},
    {3, kInteger | kNoMask | kNarrow | kTileOnly, fixed_point},
    {4, kInteger | kNoMask, three_way},
    {6, kInteger | kNoMask | kNarrow, with_overflow},
    {45, kNoMask, compare},
    {65, kAnything, choose},
    {70, kInteger | kNarrow, extend},
    {65, kInteger | kNoMask, narrow},
    {35, kAnything, any_conversion},
    {60, kTileOnly, reshape},
    {130, kFixed, rearrange},
    {35, kFixed, join},
    {20, kFixed, by_halves},
    {10, kFixed | kNoMask, by_pixels},
    {35, kNoMask, by_cases},
    {15, kVector, take_lane},
    {25, kTileOnly, put_lanes},
    {20, kVector, reduce},
    {4, kFixed, reduce_by_halves},
    {20, kFixed, across_lanes},
    {8, kFixed | kNoMask, by_channels},
    {55, kInteger | kNoMask | kNarrow, in_wider_lanes},
    {25, kInteger | kVector | kNoMask | kNarrow, sum_of_products},
    {28, kNoMask, clamp},
    {20, kInteger, logic},
    {12, kInteger | kNoMask | kNarrow, merge_fields},
    {18, kVector, survey},
    {4, kVector, tail_mask},
    {10, kVector, rearrange_by_name},
    {14, kNoMask | kTileOnly, through_memory},
    {12, kNoMask | kTileOnly, neighbouring_loads},
    {12, kFixed | kNoMask, store_in_pieces},
    {12, kFixed | kNoMask, load_in_pieces},
    {16, kVector, masked_access},
    {4, kInteger | kTileOnly, look_up},
    {6, kFixed | kNoMask, lane_by_lane},
    {4, kAnything, [](TileBuilder& b, const Value& x) { return b.apply(freeze, {x}); }},
    {55, kFixed, call_target_intrinsic},
};

}  // namespace

Value grow(TileBuilder& builder, const Value& value) {
  const Type type = value.type;
  // Scalars and very long vectors are soon brought back to a usual shape.
  if (!type.is_vector() && !builder.dialect.is_scalar &&
      builder.random.percent(builder.palette.empty() ? chance::kScalarToVector : chance::kScalarToVectorInPalette))
    return put_lanes(builder, value);
  if (type.bits * type.lanes > 1024 && builder.random.percent(chance::kShortenLongVector))
    return type.is_integer() && builder.random.percent(chance::kShortenByNarrowing)
               ? narrow(builder, value)
               : builder.fit(value, type.with_lanes(type.lanes / 2));
  const unsigned has = (type.is_integer() ? kInteger : 0U) |
                       (type.is_vector() ? (type.scalable ? kVector : kFixed) : 0U) | (type.bits > 1 ? kNoMask : 0U) |
                       (type.bits <= 64 ? kNarrow : 0U) | (builder.dialect.is_scalar ? 0U : kTileOnly);
  for (size_t tries = 0; tries < builder.palette.size(); ++tries) {
    const Row& row = kRows[builder.random.pick(builder.palette)];
    if ((row.needs & ~has) == 0) return row.grow(builder, value);
  }
  return builder.random.weighted(kRows, [&](const Row& row) { return (row.needs & ~has) == 0 ? row.weight : 0; })
      .grow(builder, value);
}

Op sibling_of(Op op, Dice random) {
  if (op == sext || op == zext) return op == sext ? zext : sext;
  for (const auto* family : {&kIntegerPairs, &kShifts, &kDivisions, &kFloatPairs, &kFloatSingles, &kIntegerReductions,
                             &kFunnels, &kCounts, &kBitwise, &kFused}) {
    if (has(*family, op)) return random.pick(*family);
  }
  return op;
}

Predicate draw_predicate(Type type, Dice random) {
  const auto [first, last] =
      type.is_float() ? std::pair(Predicate::oeq, Predicate::une) : std::pair(Predicate::eq, Predicate::sle);
  return static_cast<Predicate>(random.between(static_cast<int>(first), static_cast<int>(last)));
}

ir::Flags legal_flags(const ir::Instruction& step, int version) {
  const Op op = step.op;
  if (op == load || op == store) return ir::kVolatile;
  if (op == add || op == sub || op == mul || op == shl) return ir::kNoSignedWrap | ir::kNoUnsignedWrap;
  if (op == lshr || op == ashr || op == sdiv || op == udiv) return ir::kExact;
  if (op == or_) return version >= 18 ? ir::kDisjoint : 0U;
  if (op == zext || op == uitofp) return version >= (op == zext ? 18 : 19) ? ir::kNonNegative : 0U;
  if (op == trunc) return version >= 19 ? ir::kNoSignedWrap | ir::kNoUnsignedWrap : 0U;
  if (op == select && step.type.is_float()) return version >= 10 ? ir::kFastMath : 0U;
  if (op == icmp) return version >= 20 ? ir::kSameSign : 0U;
  return op == fcmp || (step.type.is_float() && (is_binary(op) || is_intrinsic(op))) ? ir::kFastMath : 0U;
}

ir::Flags draw_flags(const ir::Instruction& step, int version, Dice random) {
  return legal_flags(step, version) &
         static_cast<ir::Flags>(random.percent(chance::kAllFlags) ? ~Bits{0} : random.next());
}

Tile draw(const Dialect& dialect, Dice random) {
  constexpr size_t most_steps = 24;
  TileBuilder builder(dialect, random);
  const Type type = draw_type(dialect, random);
  // Some steps find their operands to be constant only once types are legal, and are folded by other code then.
  Value value = random.percent(chance::kStartFromConstant) ? draw_constant(builder, type) : builder.input(type);
  for (int rows = random.pick({0, 0, 0, 2, 3, 3, 4}); rows > 0; --rows)
    builder.palette.push_back(&random.weighted(kRows, [](const Row& row) { return row.weight; }) - kRows);
  for (int rows = random.pick({1, 2, 2, 3, 3, 3, 4, 4, 5, 6}) + (builder.palette.empty() ? 0 : 1);
       rows > 0 && builder.size() < most_steps; --rows) {
    const bool branches = random.percent(chance::kBranchFromEarlier);
    // A second use keeps LLVM from folding a value away, and is where many combines go wrong.
    if (random.percent(branches ? chance::kStoreAtBranch : chance::kStoreOnTheWay)) builder.output(value);
    value = grow(builder, branches ? builder.earlier() : value);
  }
  builder.output(value);
  return builder.finish();
}

}  // namespace convfuzz::tile
