#include "ir/interpreter/targets/lane_reader.hpp"

namespace convfuzz::ir::machine {
namespace {

/// In each 128 bits, a 2x8 matrix times the transpose of another.
template <bool SignedA, bool SignedB>
Number matrix_product(LaneReader& in, size_t lane) {
  const size_t segment = lane / 4 * 16;
  Number sum = in.read(0, lane, kSigned);
  for (size_t at = segment; at < segment + 8; ++at) {
    sum += in.read(1, at + lane / 2 % 2 * 8, SignedA) * in.read(2, at + lane % 2 * 8, SignedB);
  }
  return sum;
}

template <bool Signed>
Number long_product(LaneReader& in, size_t lane) {
  return in.read(0, lane, Signed) * in.read(1, lane, Signed);
}

template <bool Signed, int Sign>
Number saturating_sum(LaneReader& in, size_t lane) {
  return in.saturate(in.read(0, lane, Signed) + Sign * in.read(1, lane, Signed), Signed);
}

template <bool Signed>
Number absolute_difference(LaneReader& in, size_t lane) {
  const Number difference = in.read(0, lane, Signed) - in.read(1, lane, Signed);
  return std::max(difference, -difference);
}

/// Neighbouring lanes, of the first operand and then of the second.
template <bool Signed>
Number pair_sum(LaneReader& in, size_t lane) {
  const size_t operand = 2 * lane < in.lanes(0) ? 0 : 1, at = 2 * lane - operand * in.lanes(0);
  return in.read(operand, at, Signed) + in.read(operand, at + 1, Signed);
}

template <bool Signed>
Number long_sum(LaneReader& in, size_t) {
  Number sum = 0;
  for (size_t at = 0; at < in.lanes(0); ++at) sum += in.read(0, at, Signed);
  return sum;
}

template <bool SignedSource, bool SignedResult>
Number narrow_lane(LaneReader& in, size_t lane) {
  return in.saturate(in.read(0, lane, SignedSource), SignedResult);
}

enum class Overflow { wrap, saturate, to_unsigned };

template <bool Signed, Overflow How>
Number fitted(const LaneReader& in, Number value) {
  return How == Overflow::wrap ? value : in.saturate(value, Signed && How == Overflow::saturate);
}

/// The low byte of the amount counts. A negative one shifts right.
template <bool Signed, bool Round, Overflow How>
Number shift_by_lane(LaneReader& in, size_t lane) {
  const Number value = in.read(0, lane, Signed);
  const int64_t amount = std::max<int64_t>(to_signed(static_cast<Bits>(in.read(1, lane, kSigned)), 8), -66);
  if (amount >= in.width()) return fitted<Signed, How>(in, std::clamp<Number>(value, -1, 1) << 64);
  return fitted<Signed, How>(in, amount >= 0 ? value << amount : (value + (Number{Round} << (-amount - 1))) >> -amount);
}

template <bool Signed, bool Round, Overflow How>
Number narrowing_shift(LaneReader& in, size_t lane) {
  const Number amount = in.read(1, 0, kUnsigned);
  if (amount < 1 || amount > in.width()) return in.unknown();
  return fitted<Signed, How>(in, (in.read(0, lane, Signed) + (Number{Round} << (amount - 1))) >> amount);
}

template <int Sign>
Number rounded_high_half(LaneReader& in, size_t lane) {
  return (in.read(0, lane, kUnsigned) + Sign * in.read(1, lane, kUnsigned) + (Number{1} << (in.width() - 1))) >>
         in.width();
}

template <bool Signed>
Number half_difference(LaneReader& in, size_t lane) {
  return (in.read(0, lane, Signed) - in.read(1, lane, Signed)) >> 1;
}

template <bool Saturate>
Number magnitude(LaneReader& in, size_t lane) {
  const Number value = in.read(0, lane, kSigned);
  return Saturate ? in.saturate(std::max(value, -value), kSigned) : std::max(value, -value);
}

Number negated(LaneReader& in, size_t lane) { return in.saturate(-in.read(0, lane, kSigned), kSigned); }

Number doubled_product(LaneReader& in, size_t lane) {
  return in.saturate(2 * long_product<kSigned>(in, lane), kSigned);
}

/// The operand and the lane of one `side` of a result's lane. `pairs` are neighbours, as in pair_sum.
std::pair<size_t, size_t> source_of(size_t lanes, size_t lane, size_t side, bool pairs) {
  return pairs ? std::pair((2 * lane + side) / lanes, (2 * lane + side) % lanes) : std::pair(side, lane);
}

template <bool Signed, bool Larger, bool Pairs>
Number pick_integer(LaneReader& in, size_t lane) {
  const auto side = [&](size_t which) {
    const auto [operand, at] = source_of(in.lanes(), lane, which, Pairs);
    return in.read(operand, at, Signed);
  };
  return Larger ? std::max(side(0), side(1)) : std::min(side(0), side(1));
}

/// -0 is less than +0.
template <bool Larger>
Number pick_float(LaneReader& in, size_t lane) {
  const auto side = [&](size_t operand) {
    const double value = in.real(operand, lane);
    return std::pair(value, !std::signbit(value));
  };
  return in.of_real((Larger ? std::max(side(0), side(1)) : std::min(side(0), side(1))).first);
}

Lanes run_float_pairs(const Inputs& in) {
  Lanes result(in.result().cells);
  const Type type = in.result().lane;
  for (size_t lane = 0; lane < result.size(); ++lane) {
    const auto [operand, at] = source_of(result.size(), lane, 0, true);
    const std::array pair{in[operand].at(at), in[operand].at(at + 1)};
    result[lane] =
        apply_to_lane(*find_arithmetic(Op::fadd), type, type, in.step.flags, pair, in.machine.keeps_history());
  }
  return result;
}

/// Up to LLVM 8, faddp had this name too.
Lanes run_pairs(const Inputs& in) {
  return in.result().lane.is_float() ? run_float_pairs(in) : by_lane<pair_sum<kSigned>>(in);
}

template <bool Signed, double (*Round)(double)>
Number round_to_integer(LaneReader& in, size_t lane) {
  const double value = in.real(0, lane);
  return in.known() ? in.saturate(static_cast<Number>(std::clamp(Round(value), -0x1p65, 0x1p65)), Signed) : 0;
}

template <bool Signed, bool Larger>
Number extreme_lane(LaneReader& in, size_t) {
  Number best = in.read(0, 0, Signed);
  for (size_t at = 1; at < in.lanes(0); ++at)
    best = Larger ? std::max(best, in.read(0, at, Signed)) : std::min(best, in.read(0, at, Signed));
  return best;
}

/// The result is declared wider than a lane. Front ends truncate it, and LLVM's versions differ in the rest.
template <Number (*Compute)(LaneReader&, size_t)>
Lanes run_across(const Inputs& in) {
  Lanes result = by_lane<Compute>(in);
  result.at(0).unknown = truncate(~truncate(~Bits{0}, in.shape(0).lane.bits), in.result().lane.bits);
  result[0].bits &= ~result[0].unknown;
  return result;
}

/// An index past the tables gives 0, or the lane of a first operand that is `Kept`.
template <size_t Kept, size_t Tables>
Number look_up(LaneReader& in, size_t lane) {
  const auto index = static_cast<size_t>(in.read(Kept + Tables, lane, kUnsigned));
  if (index < 16 * Tables) return in.read(Kept + index / 16, index % 16, kUnsigned);
  return Kept > 0 ? in.read(0, lane, kUnsigned) : 0;
}

/// The address of a lane of one of `count` vectors, which are `interleaved` or end to end.
Cell lane_address(Cell start, const Shape& lane, size_t cell, size_t lanes, size_t count, bool interleaved) {
  start.bits += (interleaved ? cell % lanes * count + cell / lanes : cell) * lane.bytes;
  return start;
}

template <size_t Count, bool Interleaved>
Lanes run_load_group(const Inputs& in) {
  if (in.result().members != Count) unsupported("this signature of " + in.step.name());
  const Shape& vector = *in.result().member(0).shape;
  const Shape& lane = in.machine.shapes[vector.lane];
  Lanes result(in.result().cells);
  for (size_t cell = 0; cell < result.size(); ++cell)
    result[cell] =
        in.machine.memory.load(lane_address(in[0].at(0), lane, cell, vector.cells, Count, Interleaved), lane, 1).at(0);
  return result;
}

template <bool Interleaved>
Lanes run_store_group(const Inputs& in) {
  const size_t count = in.size() - 1, lanes = in[0].size();
  const Shape& lane = in.machine.shapes[in.shape(0).lane];
  for (size_t cell = 0; cell < count * lanes; ++cell)
    in.machine.memory.store(lane_address(in[count].at(0), lane, cell, lanes, count, Interleaved), lane,
                            {&in[cell / lanes].at(cell % lanes), 1}, 1);
  return {};
}

/// Loads one element for each vector of the result: into every lane, or else into one lane of the operands.
template <bool Repeats>
Lanes run_load_elements(const Inputs& in) {
  const size_t count = in.result().members;
  const Shape& vector = *in.result().member(0).shape;
  const Shape& lane = in.machine.shapes[vector.lane];
  Lanes result;
  for (size_t index = 0; index < count; ++index) {
    const Cell address = lane_address(in[in.size() - 1].at(0), lane, index, 1, count, false);
    const Cell element = in.machine.memory.load(address, lane, 1).at(0);
    Lanes loaded = Repeats ? Lanes(vector.cells, element) : in[index];
    if (!Repeats) loaded.at(in.number(count)) = element;
    result.insert(result.end(), loaded.begin(), loaded.end());
  }
  return result;
}

Lanes run_store_elements(const Inputs& in) {
  const size_t count = in.size() - 2;
  const Shape& lane = in.machine.shapes[in.shape(0).lane];
  for (size_t index = 0; index < count; ++index)
    in.machine.memory.store(lane_address(in[count + 1].at(0), lane, index, 1, count, false), lane,
                            {&in[index].at(in.number(count)), 1}, 1);
  return {};
}

Number bfloat_matrix(LaneReader& in, size_t lane) {
  return in.accumulate_floats(lane, Type::bf16(), lane / 2 * 4, lane / 4 * 8 + lane % 2 * 4, 4);
}

template <bool Upper>
Number half_product(LaneReader& in, size_t lane) {
  const size_t at = lane + (Upper ? in.lanes() : 0);
  return in.accumulate_floats(lane, Type::f16(), at, at, 1);
}

constexpr NamedHandler kArmProducts[] = {
    {"sdot", by_lane<dot_product<true, 4, kSigned, kSigned>>},
    {"udot", by_lane<dot_product<true, 4, kUnsigned, kUnsigned>>},
    {"usdot", by_lane<dot_product<true, 4, kUnsigned, kSigned>>},
    {"smmla", by_lane<matrix_product<kSigned, kSigned>>},
    {"ummla", by_lane<matrix_product<kUnsigned, kUnsigned>>},
    {"usmmla", by_lane<matrix_product<kUnsigned, kSigned>>},
    {"bfdot", by_lane<bfloat_dot>},
    {"bfmmla", by_lane<bfloat_matrix>},
    {"sqdmulh", by_lane<high_product<kSigned, 1, false, true>>},
    {"sqrdmulh", by_lane<high_product<kSigned, 1, true, true>>},
};

constexpr NamedHandler kNeonIntrinsics[] = {
    {"smull", by_lane<long_product<kSigned>>},
    {"umull", by_lane<long_product<kUnsigned>>},
    {"addp", run_pairs},
    {"saddlp", by_lane<pair_sum<kSigned>>},
    {"uaddlp", by_lane<pair_sum<kUnsigned>>},
    {"sqxtn", by_lane<narrow_lane<kSigned, kSigned>>},
    {"uqxtn", by_lane<narrow_lane<kUnsigned, kUnsigned>>},
    {"sqxtun", by_lane<narrow_lane<kSigned, kUnsigned>>},
    {"shadd", by_lane<average_lanes<kSigned, 0>>},
    {"uhadd", by_lane<average_lanes<kUnsigned, 0>>},
    {"srhadd", by_lane<average_lanes<kSigned, 1>>},
    {"urhadd", by_lane<average_lanes<kUnsigned, 1>>},
    {"sqadd", by_lane<saturating_sum<kSigned, 1>>},
    {"uqadd", by_lane<saturating_sum<kUnsigned, 1>>},
    {"sqsub", by_lane<saturating_sum<kSigned, -1>>},
    {"uqsub", by_lane<saturating_sum<kUnsigned, -1>>},
    {"sabd", by_lane<absolute_difference<kSigned>>},
    {"uabd", by_lane<absolute_difference<kUnsigned>>},
    {"fmlal", by_lane<half_product<false>>},
    {"fmlal2", by_lane<half_product<true>>},
    {"sshl", by_lane<shift_by_lane<kSigned, false, Overflow::wrap>>},
    {"srshl", by_lane<shift_by_lane<kSigned, true, Overflow::wrap>>},
    {"sqshl", by_lane<shift_by_lane<kSigned, false, Overflow::saturate>>},
    {"sqrshl", by_lane<shift_by_lane<kSigned, true, Overflow::saturate>>},
    {"sqshrn", by_lane<narrowing_shift<kSigned, false, Overflow::saturate>>},
    {"sqrshrn", by_lane<narrowing_shift<kSigned, true, Overflow::saturate>>},
    {"shsub", by_lane<half_difference<kSigned>>},
    {"smin", by_lane<pick_integer<kSigned, false, false>>},
    {"smax", by_lane<pick_integer<kSigned, true, false>>},
    {"sminp", by_lane<pick_integer<kSigned, false, true>>},
    {"smaxp", by_lane<pick_integer<kSigned, true, true>>},
    {"saddv", run_across<long_sum<kSigned>>},
    {"sminv", run_across<extreme_lane<kSigned, false>>},
    {"smaxv", run_across<extreme_lane<kSigned, true>>},
    {"fcvtns", by_lane<round_to_integer<kSigned, std::nearbyint>>},
    {"fcvtas", by_lane<round_to_integer<kSigned, std::round>>},
    {"fcvtms", by_lane<round_to_integer<kSigned, std::floor>>},
    {"fcvtps", by_lane<round_to_integer<kSigned, std::ceil>>},
    {"fcvtzs", by_lane<round_to_integer<kSigned, std::trunc>>},
    {"ushl", by_lane<shift_by_lane<kUnsigned, false, Overflow::wrap>>},
    {"urshl", by_lane<shift_by_lane<kUnsigned, true, Overflow::wrap>>},
    {"uqshl", by_lane<shift_by_lane<kUnsigned, false, Overflow::saturate>>},
    {"uqrshl", by_lane<shift_by_lane<kUnsigned, true, Overflow::saturate>>},
    {"uqshrn", by_lane<narrowing_shift<kUnsigned, false, Overflow::saturate>>},
    {"uqrshrn", by_lane<narrowing_shift<kUnsigned, true, Overflow::saturate>>},
    {"uhsub", by_lane<half_difference<kUnsigned>>},
    {"umin", by_lane<pick_integer<kUnsigned, false, false>>},
    {"umax", by_lane<pick_integer<kUnsigned, true, false>>},
    {"uminp", by_lane<pick_integer<kUnsigned, false, true>>},
    {"umaxp", by_lane<pick_integer<kUnsigned, true, true>>},
    {"uaddv", run_across<long_sum<kUnsigned>>},
    {"uminv", run_across<extreme_lane<kUnsigned, false>>},
    {"umaxv", run_across<extreme_lane<kUnsigned, true>>},
    {"fcvtnu", by_lane<round_to_integer<kUnsigned, std::nearbyint>>},
    {"fcvtau", by_lane<round_to_integer<kUnsigned, std::round>>},
    {"fcvtmu", by_lane<round_to_integer<kUnsigned, std::floor>>},
    {"fcvtpu", by_lane<round_to_integer<kUnsigned, std::ceil>>},
    {"fcvtzu", by_lane<round_to_integer<kUnsigned, std::trunc>>},
    {"sqshlu", by_lane<shift_by_lane<kSigned, false, Overflow::to_unsigned>>},
    {"sqshrun", by_lane<narrowing_shift<kSigned, false, Overflow::to_unsigned>>},
    {"sqrshrun", by_lane<narrowing_shift<kSigned, true, Overflow::to_unsigned>>},
    {"rshrn", by_lane<narrowing_shift<kUnsigned, true, Overflow::wrap>>},
    {"raddhn", by_lane<rounded_high_half<1>>},
    {"rsubhn", by_lane<rounded_high_half<-1>>},
    {"abs", by_lane<magnitude<false>>},
    {"sqabs", by_lane<magnitude<true>>},
    {"sqneg", by_lane<negated>},
    {"sqdmull", by_lane<doubled_product>},
    {"fmin", by_lane<pick_float<false>>},
    {"fmax", by_lane<pick_float<true>>},
    {"fminnm", by_lane<pick_float<false>>},
    {"fmaxnm", by_lane<pick_float<true>>},
    {"faddp", run_float_pairs},
    {"tbl1", by_lane<look_up<0, 1>>},
    {"tbx1", by_lane<look_up<1, 1>>},
    {"tbl2", by_lane<look_up<0, 2>>},
    {"tbx2", by_lane<look_up<1, 2>>},
    {"tbl3", by_lane<look_up<0, 3>>},
    {"tbx3", by_lane<look_up<1, 3>>},
    {"tbl4", by_lane<look_up<0, 4>>},
    {"tbx4", by_lane<look_up<1, 4>>},
    {"ld2", run_load_group<2, true>},
    {"st2", run_store_group<true>},
    {"ld1x2", run_load_group<2, false>},
    {"st1x2", run_store_group<false>},
    {"ld3", run_load_group<3, true>},
    {"st3", run_store_group<true>},
    {"ld1x3", run_load_group<3, false>},
    {"st1x3", run_store_group<false>},
    {"ld4", run_load_group<4, true>},
    {"st4", run_store_group<true>},
    {"ld1x4", run_load_group<4, false>},
    {"st1x4", run_store_group<false>},
    {"ld2r", run_load_elements<true>},
    {"ld2lane", run_load_elements<false>},
    {"st2lane", run_store_elements},
    {"ld3r", run_load_elements<true>},
    {"ld3lane", run_load_elements<false>},
    {"st3lane", run_store_elements},
    {"ld4r", run_load_elements<true>},
    {"ld4lane", run_load_elements<false>},
    {"st4lane", run_store_elements},
};

}  // namespace

Handler find_arm_product(std::string_view name) { return find_handler(kArmProducts, name); }
Handler find_neon_intrinsic(std::string_view name) { return find_handler(kNeonIntrinsics, name); }

}  // namespace convfuzz::ir::machine
