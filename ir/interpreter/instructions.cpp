// The instructions that are not elementwise arithmetic or control flow.
#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir::machine {
namespace {

size_t claimed_alignment(const Inputs& in, const Shape& shape) {
  return in.step.alignment > 0 ? in.step.alignment : shape.alignment;
}

Lanes run_load(const Inputs& in) {
  return in.machine.memory.load(in[0].at(0), in.result(), claimed_alignment(in, in.result()));
}

Lanes run_store(const Inputs& in) {
  in.machine.memory.store(in[1].at(0), in.shape(0), in[0], claimed_alignment(in, in.shape(0)));
  return {};
}

Lanes run_alloca(const Inputs& in) {
  if (in.step.subject == nullptr) unsupported("an alloca of no type");
  const Bits count = in.size() > 0 ? std::min<Bits>(in.number(0), UINT32_MAX) : 1;
  Object& object = in.machine.allocate_local(in.step.subject->stride * count, claimed_alignment(in, *in.step.subject));
  object.live = !in.step.starts_dead;
  return {{object.address}};
}

Cell lane_or_scalar(const Lanes& value, size_t lane) { return value.at(value.size() == 1 ? 0 : lane); }

Cell offset_address(const Inputs& in, size_t lane) {
  Cell address = lane_or_scalar(in[0], lane);
  if (!address.known()) return kPoison;
  Object* object = in.machine.memory.find(address.bits);
  const auto is_inside = [&](Bits at) {
    const auto offset = static_cast<size_t>(in.machine.memory.offset_of(at));
    if (object == nullptr || !Memory::same_origin(at, address.bits) || offset > object->size) return false;
    object->usage.include(offset, offset);
    return true;
  };
  const Shape* shape = in.step.subject;
  for (size_t index = 1; index < in.size(); ++index) {
    if (shape == nullptr || in.shape(index).wide() || !shape->stride_is_fixed)
      unsupported("this form of getelementptr");
    const Cell cell = lane_or_scalar(in[index], lane);
    if (!cell.known()) return kPoison;
    const int64_t count = to_signed(cell.bits, in.shape(index).lane.bits);
    __int128 offset = 0;
    if (index == 1 || shape->element != nullptr) {
      if (index > 1 && !shape->aggregate && shape->element->stride * 8 != shape->element->limbs * shape->lane.bits)
        unsupported("getelementptr into a packed vector");
      if (index > 1) shape = shape->element;
      offset = __int128{count} * shape->stride;
    } else {
      offset = shape->member(cell.bits).offset;
      shape = shape->member(cell.bits).shape;
    }
    if (offset == 0) continue;
    const Bits moved = address.bits + static_cast<Bits>(offset);
    if (offset != static_cast<int64_t>(offset) || ((in.step.flags & kNoUnsignedWrap) != 0 && offset < 0))
      return kPoison;
    if ((in.step.flags & kInBounds) != 0 && !(is_inside(address.bits) && is_inside(moved))) return kPoison;
    if (object != nullptr ? !Memory::same_origin(moved, address.bits) : Memory::is_reserved(moved)) return kPoison;
    // Whether it wraps around 0 depends on where the object is.
    const bool may_wrap = offset < 0 && (object == nullptr || in.machine.memory.offset_of(moved) <
                                                                  -static_cast<int64_t>(object->position.value_or(0)));
    if ((in.step.flags & kNoSignedOffsetWrap) != 0 && may_wrap) return kPoison;
    address.bits = moved;
  }
  return address;
}

Lanes run_getelementptr(const Inputs& in) {
  Lanes result(in.result().cells);
  for (size_t lane = 0; lane < result.size(); ++lane) result[lane] = offset_address(in, lane);
  return result;
}

Lanes run_bitcast(const Inputs& in) {
  Lanes result = regroup(in[0], in.shape(0).lane.bits, in.result().lane.bits, in.result().cells);
  forget_nans(result, in.result().lane);
  if (!in.result().lane.is_float() && !in.result().wide()) return result;
  for (Cell& cell : result) cell = {cell.bits, cell.unknown, cell.poison, false, cell.history};
  return result;
}

Lanes run_select(const Inputs& in) {
  Lanes result(in.result().cells);
  for (size_t at = 0; at < result.size(); ++at) {
    const Cell condition = lane_or_scalar(in[0], at / in.result().limbs), yes = in[1].at(at), no = in[2].at(at);
    Cell cell = condition.bits != 0 ? yes : no;
    if (!condition.known()) {
      const Bits differing = in.result().pointer && yes.bits != no.bits ? ~Bits{0} : yes.bits ^ no.bits;
      cell = {yes.bits, yes.unknown | no.unknown | differing, condition.poison || yes.poison || no.poison};
    }
    result[at] = with_fast_math(cell, in.result().lane, in.step.flags);
  }
  return result;
}

Lanes run_freeze(const Inputs& in) {
  Lanes result = in[0];
  for (Cell& cell : result) {
    if (cell.poison) cell = Cell::undef(in.result().aggregate ? 64 : in.result().lane.bits);
  }
  return result;
}

/// The first cell of the lane that an operand names, if there is such a lane.
std::optional<size_t> indexed_lane(const Inputs& in, size_t operand) {
  if (in.shape(operand).wide()) unsupported("a wide index");
  const Cell index = in[operand].at(0);
  return index.known() && index.bits < in.shape(0).lanes() ? std::optional(index.bits * in.shape(0).limbs)
                                                           : std::nullopt;
}

Lanes run_extractelement(const Inputs& in) {
  Lanes result(in.result().cells, kPoison);
  const auto first = indexed_lane(in, 1);
  for (size_t limb = 0; first && limb < result.size(); ++limb) result[limb] = in[0].at(*first + limb);
  return result;
}

Lanes run_insertelement(const Inputs& in) {
  const auto first = indexed_lane(in, 2);
  if (!first) return Lanes(in[0].size(), kPoison);
  Lanes result = in[0];
  for (size_t limb = 0; limb < in[1].size(); ++limb) result.at(*first + limb) = in[1][limb];
  return result;
}

Lanes run_shufflevector(const Inputs& in) {
  const size_t cells = in[0].size(), limbs = in.result().limbs;
  Lanes result(in.result().cells);
  for (size_t at = 0; at < result.size(); ++at) {
    const Cell index = in[2].at(at / limbs);
    const size_t from = index.bits * limbs + at % limbs;
    result[at] = !index.known() ? kPoison : from < cells ? in[0][from] : in[1].at(from - cells);
  }
  return result;
}

/// Where the member that extractvalue or insertvalue names starts.
size_t member_start(const Inputs& in) {
  size_t start = 0;
  const Shape* shape = &in.shape(0);
  for (size_t index = in.step.op == Op::extractvalue ? 1 : 2; index < in.size(); ++index) {
    const Shape::Member member = shape->member(in.number(index));
    start += member.first_cell;
    shape = member.shape;
  }
  return start;
}

Lanes run_extractvalue(const Inputs& in) {
  Lanes result(in.result().cells);
  size_t at = member_start(in);
  for (Cell& cell : result) cell = in[0].at(at++);
  return result;
}

Lanes run_insertvalue(const Inputs& in) {
  Lanes result = in[0];
  size_t at = member_start(in);
  for (const Cell cell : in[1]) result.at(at++) = cell;
  return result;
}

constexpr HandlerOf<Op> kInstructions[] = {
    {Op::load, run_load},
    {Op::store, run_store},
    {Op::alloca, run_alloca},
    {Op::getelementptr, run_getelementptr},
    {Op::bitcast, run_bitcast},
    {Op::ptrtoint, run_address_cast},
    {Op::ptrtoaddr, run_address_cast},
    {Op::inttoptr, run_address_cast},
    {Op::select, run_select},
    {Op::freeze, run_freeze},
    {Op::extractelement, run_extractelement},
    {Op::insertelement, run_insertelement},
    {Op::shufflevector, run_shufflevector},
    {Op::extractvalue, run_extractvalue},
    {Op::insertvalue, run_insertvalue},
    {Op::unreachable, [](const Inputs&) -> Lanes { undefined("unreachable was reached"); }},
};

}  // namespace

Handler find_instruction(Op op) { return find_handler(kInstructions, op); }

}  // namespace convfuzz::ir::machine
