#include <bit>

#include "ir/interpreter/targets/lane_reader.hpp"

namespace convfuzz::ir::machine {
namespace {

/// How many of `lanes` a pattern names.
size_t lanes_by_pattern(size_t pattern, size_t lanes) {
  constexpr size_t all = 31, multiple_of_3 = 30, multiple_of_4 = 29, last_fixed = 13;
  if (pattern == 0) return std::bit_floor(lanes);
  if (pattern >= multiple_of_4) return pattern == all ? lanes : lanes - lanes % (pattern == multiple_of_3 ? 3 : 4);
  const size_t wanted = pattern <= 8 ? pattern : size_t{1} << (pattern - 5);
  return pattern <= last_fixed && wanted <= lanes ? wanted : 0;
}

Number true_by_pattern(LaneReader& in, size_t lane) {
  return lane < lanes_by_pattern(static_cast<size_t>(in.read(0, 0, kUnsigned)), in.lanes()) ? 1 : 0;
}

template <size_t Lanes128>
Lanes run_count(const Inputs& in) {
  return {{lanes_by_pattern(in.number(0), Lanes128 * in.machine.vscale())}};
}

template <bool Signed>
Number while_less(LaneReader& in, size_t lane) {
  return in.read(0, 0, Signed) + lane < in.read(1, 0, Signed) ? 1 : 0;
}

/// A predicate has a bit for each byte, of which a wider lane has the first.
Number convert_predicate(LaneReader& in, size_t lane) {
  return lane * in.lanes(0) % in.lanes() == 0 ? in.read(0, lane * in.lanes(0) / in.lanes(), kUnsigned) : 0;
}

Number duplicate(LaneReader& in, size_t) { return in.read(0, 0, kUnsigned); }
Number select_lanes(LaneReader& in, size_t lane) {
  return in.read(in.read(0, lane, kUnsigned) != 0 ? 1 : 2, lane, kUnsigned);
}

Cell compute_lane(const Inputs& in, Op op, std::span<const Cell> operands) {
  const Type type = in.result().lane;
  return apply_to_lane(*find_arithmetic(op), type, type, in.step.flags, operands, in.machine.keeps_history());
}

/// An inactive lane keeps the first data operand. In the forms that end in ".u" it is undefined.
template <class Compute>
Lanes where_active(const Inputs& in, Compute compute) {
  const bool keeps = !operation_name(*in.step.source).ends_with(".u");
  Lanes result = in[1];
  for (size_t lane = 0; lane < result.size(); ++lane) {
    const Cell active = in[0].at(lane);
    if (!active.known() || active.bits != 0 || !keeps)
      result[lane] = active.known() && active.bits != 0 ? compute(lane) : kPoison;
  }
  return result;
}

template <Op Operation>
Lanes run_predicated(const Inputs& in) {
  return where_active(in, [&](size_t lane) {
    if (Operation == Op::fma)
      return compute_lane(in, Operation, std::array{in[2].at(lane), in[3].at(lane), in[1].at(lane)});
    return compute_lane(in, Operation, std::array{in[1].at(lane), in[2].at(lane)});
  });
}

Lanes run_multiply_add(const Inputs& in) {
  return where_active(in, [&](size_t lane) {
    return compute_lane(
        in, Op::add, std::array{in[1].at(lane), compute_lane(in, Op::mul, std::array{in[2].at(lane), in[3].at(lane)})});
  });
}

/// Calls `visit(lane, address)`. The pointer follows the predicate.
template <class Visit>
void for_active_addresses(const Inputs& in, size_t predicate, const Shape& element, Visit visit) {
  for (size_t lane = 0; lane < in[predicate].size(); ++lane) {
    if (!in[predicate][lane].known()) undefined("an undefined lane in a mask");
    Cell address = in[predicate + 1].at(0);
    address.bits += lane * element.bytes;
    if (in[predicate][lane].bits != 0) visit(lane, address);
  }
}

Lanes run_predicated_load(const Inputs& in) {
  Lanes result(in.result().cells);
  const Shape& element = in.machine.shapes[in.result().lane];
  for_active_addresses(in, 0, element, [&](size_t lane, Cell address) {
    result.at(lane) = in.machine.memory.load(address, element, 1).at(0);
  });
  return result;
}

Lanes run_predicated_store(const Inputs& in) {
  const Shape& element = in.machine.shapes[in.shape(0).lane];
  for_active_addresses(in, 1, element, [&](size_t lane, Cell address) {
    in.machine.memory.store(address, element, {&in[0].at(lane), 1}, 1);
  });
  return {};
}

constexpr NamedHandler kSveIntrinsics[] = {
    {"ptrue", by_lane<true_by_pattern>},
    {"cntb", run_count<16>},
    {"cnth", run_count<8>},
    {"cntw", run_count<4>},
    {"cntd", run_count<2>},
    {"whilelo", by_lane<while_less<kUnsigned>>},
    {"whilelt", by_lane<while_less<kSigned>>},
    {"convert.to.svbool", by_lane<convert_predicate>},
    {"convert.from.svbool", by_lane<convert_predicate>},
    {"dup.x", by_lane<duplicate>},
    {"sel", by_lane<select_lanes>},
    {"ld1", run_predicated_load},
    {"st1", run_predicated_store},
};

constexpr NamedHandler kSvePredicated[] = {
    {"add", run_predicated<Op::add>},        {"sub", run_predicated<Op::sub>},
    {"mul", run_predicated<Op::mul>},        {"and", run_predicated<Op::and_>},
    {"orr", run_predicated<Op::or_>},        {"eor", run_predicated<Op::xor_>},
    {"smin", run_predicated<Op::smin>},      {"smax", run_predicated<Op::smax>},
    {"umin", run_predicated<Op::umin>},      {"umax", run_predicated<Op::umax>},
    {"fadd", run_predicated<Op::fadd>},      {"fsub", run_predicated<Op::fsub>},
    {"fmul", run_predicated<Op::fmul>},      {"fdiv", run_predicated<Op::fdiv>},
    {"fmin", run_predicated<Op::minimum>},   {"fmax", run_predicated<Op::maximum>},
    {"fminnm", run_predicated<Op::minimum>}, {"fmaxnm", run_predicated<Op::maximum>},
    {"fmla", run_predicated<Op::fma>},       {"mla", run_multiply_add},
};

}  // namespace

Handler find_sve_intrinsic(std::string_view name) {
  const Handler exact = find_handler(kSveIntrinsics, name);
  if (name.ends_with(".u")) name.remove_suffix(2);
  return exact != nullptr ? exact : find_handler(kSvePredicated, name);
}

}  // namespace convfuzz::ir::machine
