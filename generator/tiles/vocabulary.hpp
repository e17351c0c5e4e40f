// The steps and idioms of tiles. Each takes a value further, and has a row in vocabulary.cpp.
#pragma once
#include "generator/tiles/builder.hpp"

namespace convfuzz::tile {

using ir::Predicate;
using enum ir::Op;

// Families of operations that take the same operands. A name that comes twice is drawn twice as often.
inline const std::vector<Op> kIntegerPairs{add,  add,  add,  sub,  sub,  mul,  mul,      and_,     and_,     or_,
                                           xor_, xor_, smin, smax, umin, umax, sadd_sat, uadd_sat, ssub_sat, usub_sat};
inline const std::vector<Op> kShifts{shl, shl, shl, lshr, lshr, lshr, ashr, ashr, ashr, sshl_sat, ushl_sat};
inline const std::vector<Op> kDivisions{sdiv, udiv, srem, urem};
inline const std::vector<Op> kFloatPairs{fadd,   fadd,    fsub,    fmul,     fmul,       fdiv,      minnum,
                                         maxnum, minimum, maximum, copysign, minimumnum, maximumnum};
inline const std::vector<Op> kFloatSingles{fabs, fneg, sqrt, floor, ceil, ftrunc, round, roundeven, rint, nearbyint};
inline const std::vector<Op> kIntegerReductions{reduce_add,  reduce_add,  reduce_add,  reduce_add,
                                                reduce_mul,  reduce_and,  reduce_or,   reduce_xor,
                                                reduce_smin, reduce_smax, reduce_umin, reduce_umax};
inline const std::vector<Op> kFunnels{fshl, fshr}, kCounts{ctlz, cttz, abs}, kBitwise{ctpop, bitreverse},
    kFused{fma, fmuladd};

// In steps.cpp.
/// The same kind of lane, `factor` times as wide.
Type widened(Type type, int factor);
Value either_order(TileBuilder& b, ir::Operation operation, const Value& x, const Value& y);
Value arithmetic(TileBuilder& b, const Value& x);
Value shift(TileBuilder& b, const Value& x);
Value compare(TileBuilder& b, const Value& x);
/// A mask for the lanes of `x`.
Value mask_for(TileBuilder& b, const Value& x);
Value divide(TileBuilder& b, const Value& x);
Value funnel(TileBuilder& b, const Value& x);
Value single(TileBuilder& b, const Value& x);
Value fused(TileBuilder& b, const Value& x);
Value fixed_point(TileBuilder& b, const Value& x);
Value three_way(TileBuilder& b, const Value& x);
Value with_overflow(TileBuilder& b, const Value& x);
Value choose(TileBuilder& b, const Value& x);
Value extend(TileBuilder& b, const Value& x);
Value narrow(TileBuilder& b, const Value& x);
Value any_conversion(TileBuilder& b, const Value& x);
Value reshape(TileBuilder& b, const Value& x);
Value rearrange(TileBuilder& b, const Value& x);
Value take_lane(TileBuilder& b, const Value& x);
Value put_lanes(TileBuilder& b, const Value& x);
Value reduce(TileBuilder& b, const Value& x);

// In idioms.cpp.
/// As vectorizers wrote a reduction before it had an intrinsic.
Value reduce_by_halves(TileBuilder& b, const Value& x);
/// Neighbouring lanes, or the two halves, meet.
Value across_lanes(TileBuilder& b, const Value& x);
/// Splits into channels, works on each, and weaves them together again.
Value by_channels(TileBuilder& b, const Value& x);
/// Arithmetic in wider lanes, as C's promotions write it: sums, products, averages and distances.
Value in_wider_lanes(TileBuilder& b, const Value& x);
Value sum_of_products(TileBuilder& b, const Value& x);
/// To about the range of narrower lanes, and mostly into them.
Value clamp(TileBuilder& b, const Value& x);
/// A choice between simple terms of the values that are compared: distances, saturation and signs, and their near
/// misses.
Value by_cases(TileBuilder& b, const Value& x);
/// Bitwise logic on up to three values, in which one may come twice.
Value logic(TileBuilder& b, const Value& x);
/// The low bits of each lane from one value and the high bits from another, as packing does.
Value merge_fields(TileBuilder& b, const Value& x);
/// How many lanes of a mask are set, whether any is, or which is the first.
Value survey(TileBuilder& b, const Value& x);
Value tail_mask(TileBuilder& b, const Value& x);
/// The intrinsics that stand for shuffles, and that scalable vectors need.
Value rearrange_by_name(TileBuilder& b, const Value& x);
/// The same work on each lane by itself, for a vectorizer or a back end to put together again.
Value lane_by_lane(TileBuilder& b, const Value& x);

// In unrolled.cpp.
/// End to end with a twin.
Value join(TileBuilder& b, const Value& x);
/// One step on each half, and together again.
Value by_halves(TileBuilder& b, const Value& x);
/// Loads pixels of two to four channels, takes one step on each channel, and mostly weaves them together again.
Value by_pixels(TileBuilder& b, const Value& x);

// In accesses.cpp.
bool is_plain_in_memory(Type type);
/// Stores it, perhaps over another value, and loads some of those bytes as anything.
Value through_memory(TileBuilder& b, const Value& x);
/// Loads that overlap or follow each other, as the taps of a filter do.
Value neighbouring_loads(TileBuilder& b, const Value& x);
/// Lane by lane or part by part, to addresses that follow each other, as an unrolled tail does.
Value store_in_pieces(TileBuilder& b, const Value& x);
/// A vector of scalar loads that repeat, follow each other or skip, with gaps, as padding and strides leave it.
Value load_in_pieces(TileBuilder& b, const Value& x);
Value masked_access(TileBuilder& b, const Value& x);
/// An address that depends on data.
Value look_up(TileBuilder& b, const Value& x);

}  // namespace convfuzz::tile
