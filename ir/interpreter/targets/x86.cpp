#include "ir/interpreter/targets/lane_reader.hpp"

namespace convfuzz::ir::machine {
namespace {

constexpr bool kLeft = true, kRight = false;

/// Each 128 bits of the result hold the narrowed lanes of one operand, then of the other.
template <bool Signed>
Number pack_lanes(LaneReader& in, size_t lane) {
  const auto half = static_cast<size_t>(64 / in.width());
  return in.saturate(in.read(lane / half % 2, lane / (2 * half) * half + lane % half, kSigned), Signed);
}

Number absolute_differences(LaneReader& in, size_t lane) {
  Number sum = 0;
  for (size_t at = lane * 8; at < lane * 8 + 8; ++at) {
    const Number difference = in.read(0, at, kUnsigned) - in.read(1, at, kUnsigned);
    sum += std::max(difference, -difference);
  }
  return sum;
}

Number shuffle_bytes(LaneReader& in, size_t lane) {
  const Number index = in.read(1, lane, kSigned);
  return index < 0 ? 0 : in.read(0, lane / 16 * 16 + static_cast<size_t>(index % 16), kUnsigned);
}

/// The immediate is a truth table, with the first operand as the highest bit of the row.
Number ternary_logic(LaneReader& in, size_t lane) {
  const Number a = in.read(0, lane, kUnsigned), b = in.read(1, lane, kUnsigned), c = in.read(2, lane, kUnsigned);
  const Number table = in.read(3, 0, kUnsigned);
  Number result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

template <bool Left, bool Signed>
Number shifted(LaneReader& in, size_t lane, Number count) {
  const Number value = in.read(0, lane, Signed);
  if (count >= in.width()) return value < 0 ? -1 : 0;
  return Left ? value << count : value >> count;
}

/// The count is a scalar, or the low 64 bits of a vector.
template <bool Left, bool Signed>
Number shift_all(LaneReader& in, size_t lane) {
  Number count = 0;
  for (size_t at = 0; at < in.lanes(1) && static_cast<int>(at) * in.width(1) < 64; ++at)
    count |= in.read(1, at, kUnsigned) << (at * in.width(1));
  return shifted<Left, Signed>(in, lane, count);
}

template <bool Left, bool Signed>
Number shift_each(LaneReader& in, size_t lane) {
  return shifted<Left, Signed>(in, lane, in.read(1, lane, kUnsigned));
}

/// In each 128 bits, the neighbours of one operand and then of the other.
template <int Sign, bool Saturate>
Number across_pairs(LaneReader& in, size_t lane) {
  const auto half = static_cast<size_t>(64 / in.width());
  const size_t operand = lane / half % 2, at = lane / (2 * half) * 2 * half + lane % half * 2;
  const Number value = in.read(operand, at, kSigned) + Sign * in.read(operand, at + 1, kSigned);
  return Saturate ? in.saturate(value, kSigned) : value;
}

Number apply_sign(LaneReader& in, size_t lane) {
  const Number sign = in.read(1, lane, kSigned);
  return in.read(0, lane, kSigned) * std::clamp<Number>(sign, -1, 1);
}

Number blend_by_sign(LaneReader& in, size_t lane) {
  return in.read(in.read(2, lane, kSigned) < 0 ? 1 : 0, lane, kUnsigned);
}

Number permute_all(LaneReader& in, size_t lane) {
  return in.read(0, static_cast<size_t>(in.read(1, lane, kUnsigned)) % in.lanes(), kUnsigned);
}

Number permute_two(LaneReader& in, size_t lane) {
  const auto index = static_cast<size_t>(in.read(1, lane, kUnsigned));
  return in.read(index / in.lanes() % 2 * 2, index % in.lanes(), kUnsigned);
}

/// Within each 128 bits. For doubles it is the second bit of the index that counts.
Number permute_within(LaneReader& in, size_t lane) {
  const auto count = static_cast<size_t>(128 / in.width()), index = static_cast<size_t>(in.read(1, lane, kUnsigned));
  return in.read(0, lane / count * count + (count == 2 ? index / 2 : index) % count, kUnsigned);
}

/// What does not fit gives the least number.
template <bool Truncate>
Number round_to_dword(LaneReader& in, size_t lane) {
  const double value = Truncate ? std::trunc(in.real(0, lane)) : std::nearbyint(in.real(0, lane));
  return std::abs(value) < 0x1p31 ? static_cast<int32_t>(value) : INT32_MIN;
}

/// Of two that are equal, as the zeros are, the second.
template <bool Larger>
Number pick_real(LaneReader& in, size_t lane) {
  const double a = in.real(0, lane), b = in.real(1, lane);
  return in.of_real((Larger ? a > b : a < b) ? a : b);
}

Number gather_signs(LaneReader& in, size_t) {
  Number bits = 0;
  for (size_t at = 0; at < in.lanes(0); ++at) bits |= Number{in.read(0, at, kSigned) < 0 ? 1 : 0} << at % 64;
  return bits;
}

/// Calls `visit(lane, address)` where the second operand is negative.
template <class Visit>
void where_negative(const Inputs& in, Visit visit) {
  const int width = in.shape(1).lane.bits;
  for (size_t lane = 0; lane < in[1].size(); ++lane) {
    if (!in[1][lane].known()) undefined("an undefined lane in a mask");
    Cell address = in[0].at(0);
    address.bits += lane * width / 8;
    if (to_signed(in[1][lane].bits, width) < 0) visit(lane, address);
  }
}

Lanes run_load_by_sign(const Inputs& in) {
  Lanes result(in.result().cells);
  where_negative(in, [&](size_t lane, Cell address) {
    result.at(lane) = in.machine.memory.load(address, in.machine.shapes[in.result().lane], 1).at(0);
  });
  return result;
}

Lanes run_store_by_sign(const Inputs& in) {
  where_negative(in, [&](size_t lane, Cell address) {
    in.machine.memory.store(address, in.machine.shapes[in.shape(2).lane], {&in[2].at(lane), 1}, 1);
  });
  return {};
}

/// AVX2's: the lanes to keep, a base, indices, a mask of signs and a scale. Lanes that have no index are zero.
Lanes run_gather_by_sign(const Inputs& in) {
  if (in.size() != 5 || in.shape(3).lane.bits != in.result().lane.bits)
    unsupported("this signature of " + in.step.name());
  Lanes result(in.result().cells);
  for (size_t lane = 0; lane < std::min(result.size(), in[2].size()); ++lane) {
    const Cell mask = in[3].at(lane), index = in[2][lane];
    if (!mask.known()) undefined("an undefined lane in a mask");
    result[lane] = in[0].at(lane);
    if (to_signed(mask.bits, in.result().lane.bits) >= 0) continue;
    if (!index.known()) undefined("an access through an undefined pointer");
    const Bits address = in.number(1) + static_cast<Bits>(to_signed(index.bits, in.shape(2).lane.bits)) * in.number(4);
    if (!Memory::same_origin(address, in.number(1))) unsupported("a gather from outside the object of its base");
    result[lane] = in.machine.memory.load({address}, in.machine.shapes[in.result().lane], 1).at(0);
  }
  return result;
}

constexpr NamedHandler kX86Intrinsics[] = {
    {"pmadd.wd", by_lane<dot_product<false, 2, kSigned, kSigned>>},
    {"pmaddw.d", by_lane<dot_product<false, 2, kSigned, kSigned>>},
    {"pmadd.ub.sw", by_lane<dot_product<false, 2, kUnsigned, kSigned, true>>},
    {"pmaddubs.w", by_lane<dot_product<false, 2, kUnsigned, kSigned, true>>},
    {"vpdpbusd", by_lane<dot_product<true, 4, kUnsigned, kSigned>>},
    {"vpdpbusds", by_lane<dot_product<true, 4, kUnsigned, kSigned, true>>},
    {"vpdpbssd", by_lane<dot_product<true, 4, kSigned, kSigned>>},
    {"vpdpbsud", by_lane<dot_product<true, 4, kSigned, kUnsigned>>},
    {"vpdpbuud", by_lane<dot_product<true, 4, kUnsigned, kUnsigned>>},
    {"vpdpwssd", by_lane<dot_product<true, 2, kSigned, kSigned>>},
    {"vpdpwssds", by_lane<dot_product<true, 2, kSigned, kSigned, true>>},
    {"dpbf16ps", by_lane<bfloat_dot>},
    {"pmulh.w", by_lane<high_product<kSigned, 0, false, false>>},
    {"pmulhu.w", by_lane<high_product<kUnsigned, 0, false, false>>},
    {"pmul.hr.sw", by_lane<high_product<kSigned, 1, true, false>>},
    {"packsswb", by_lane<pack_lanes<kSigned>>},
    {"packssdw", by_lane<pack_lanes<kSigned>>},
    {"packuswb", by_lane<pack_lanes<kUnsigned>>},
    {"packusdw", by_lane<pack_lanes<kUnsigned>>},
    {"psad.bw", by_lane<absolute_differences>},
    {"pshuf.b", by_lane<shuffle_bytes>},
    {"pternlog.d", by_lane<ternary_logic>},
    {"pternlog.q", by_lane<ternary_logic>},
    {"pavg.b", by_lane<average_lanes<kUnsigned, 1>>},
    {"pavg.w", by_lane<average_lanes<kUnsigned, 1>>},
    {"phadd.w", by_lane<across_pairs<1, false>>},
    {"phadd.d", by_lane<across_pairs<1, false>>},
    {"phadd.sw", by_lane<across_pairs<1, true>>},
    {"phsub.w", by_lane<across_pairs<-1, false>>},
    {"phsub.d", by_lane<across_pairs<-1, false>>},
    {"phsub.sw", by_lane<across_pairs<-1, true>>},
    {"pblendvb", by_lane<blend_by_sign>},
    {"blendvps", by_lane<blend_by_sign>},
    {"blendvpd", by_lane<blend_by_sign>},
    {"blendv.ps", by_lane<blend_by_sign>},
    {"blendv.pd", by_lane<blend_by_sign>},
    {"permd", by_lane<permute_all>},
    {"permps", by_lane<permute_all>},
    {"cvtps2dq", by_lane<round_to_dword<false>>},
    {"cvt.ps2dq", by_lane<round_to_dword<false>>},
    {"cvttps2dq", by_lane<round_to_dword<true>>},
    {"cvtt.ps2dq", by_lane<round_to_dword<true>>},
    {"min.ps", by_lane<pick_real<false>>},
    {"min.pd", by_lane<pick_real<false>>},
    {"max.ps", by_lane<pick_real<true>>},
    {"max.pd", by_lane<pick_real<true>>},
    {"pmovmskb", by_lane<gather_signs>},
};

// Each of these is followed by the kind of its lanes, which the types tell as well.
constexpr NamedHandler kX86ForAnyLane[] = {
    {"psll", by_lane<shift_all<kLeft, kUnsigned>>},
    {"pslli", by_lane<shift_all<kLeft, kUnsigned>>},
    {"psllv", by_lane<shift_each<kLeft, kUnsigned>>},
    {"psrl", by_lane<shift_all<kRight, kUnsigned>>},
    {"psrli", by_lane<shift_all<kRight, kUnsigned>>},
    {"psrlv", by_lane<shift_each<kRight, kUnsigned>>},
    {"psra", by_lane<shift_all<kRight, kSigned>>},
    {"psrai", by_lane<shift_all<kRight, kSigned>>},
    {"psrav", by_lane<shift_each<kRight, kSigned>>},
    {"psign", by_lane<apply_sign>},
    {"permvar", by_lane<permute_all>},
    {"vpermi2var", by_lane<permute_two>},
    {"vpermilvar", by_lane<permute_within>},
    {"movmsk", by_lane<gather_signs>},
    {"maskload", run_load_by_sign},
    {"maskstore", run_store_by_sign},
};

}  // namespace

Handler find_x86_intrinsic(std::string_view name) {
  if (name.starts_with("gather.d.") || name.starts_with("gather.q.")) return run_gather_by_sign;
  const Handler exact = find_handler(kX86Intrinsics, name);
  const size_t dot = name.find('.');
  const bool names_a_lane = dot != std::string_view::npos && name.size() - dot <= 3 && !name.ends_with(".dq");
  return exact != nullptr || !names_a_lane ? exact : find_handler(kX86ForAnyLane, name.substr(0, dot));
}

}  // namespace convfuzz::ir::machine
