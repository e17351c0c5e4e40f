// What a program can learn from addresses: distances and order within one object, alignment, and that objects differ.
// Of objects with a position it can learn everything.
#include <array>

#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir::machine {
namespace {

// No object lies this near to address 0, on either side.
constexpr int64_t kFirstPage = 4096;
constexpr Cell kOpen{0, 1};

struct Place {
  Object* object;
  int64_t offset;  ///< Or the number itself, where there is no object.

  bool is_inside() const { return offset >= 0 && static_cast<size_t>(offset) <= object->size; }
  bool is_at_end() const { return static_cast<size_t>(offset) == object->size; }
};

Place place_of(Memory& memory, Cell cell, bool is_pointer) {
  Object* object = is_pointer || cell.address ? memory.find(cell.bits) : nullptr;
  return {object, object != nullptr ? memory.offset_of(cell.bits) : static_cast<int64_t>(cell.bits)};
}

Cell compare_places(const Inputs& in, Place a, Place b) {
  const auto compare = [&](int64_t x, int64_t y) {
    return in.step.arithmetic
        ->apply(Type::integer(64), Type::integer(1), std::array{static_cast<Bits>(x), static_cast<Bits>(y)})
        .bits;
  };
  const Predicate predicate = in.step.source->predicate;
  const bool equality = predicate == Predicate::eq || predicate == Predicate::ne;
  if (a.object == b.object) {
    if (a.object == nullptr || equality) return {compare(a.offset, b.offset)};
    return std::min(a.offset, b.offset) < -kFirstPage ? kOpen
                                                      : Cell{compare(a.offset + kFirstPage, b.offset + kFirstPage)};
  }
  for (const Place place : {a, b}) {
    if (place.object != nullptr ? !place.is_inside() : place.offset >= kFirstPage || place.offset < -kFirstPage)
      return kOpen;
  }
  if (a.object == nullptr || b.object == nullptr)
    return {compare(a.object != nullptr ? kFirstPage : a.offset, b.object != nullptr ? kFirstPage : b.offset)};
  const bool may_merge = !a.object->writable && !b.object->writable && (a.object->mergeable || b.object->mergeable);
  if (may_merge || !a.object->live || !b.object->live) return kOpen;
  const bool may_touch = (a.is_at_end() && b.offset == 0) || (b.is_at_end() && a.offset == 0);
  if (equality) return may_touch ? kOpen : Cell{compare(0, 1)};
  const auto [older, younger] = std::minmax(a.object->address, b.object->address);
  const bool a_first =
      (in.machine.choices.choose(Choices::Subject::order, 2, older, younger) == 0) == (a.object->address == older);
  const Bits apart = a_first ? compare(0, 1) : compare(1, 0);
  const bool touches = a_first ? a.is_at_end() && b.offset == 0 : b.is_at_end() && a.offset == 0;
  return touches && apart != compare(0, 0) ? kOpen : Cell{apart};
}

}  // namespace

std::optional<Cell> apply_to_addresses(const Inputs& in, Cell a, Cell b) {
  Memory& memory = in.machine.memory;
  const bool pointers = in.shape(0).pointer;
  if ((!a.known() && !a.address) || (!b.known() && !b.address)) return std::nullopt;
  const Place first = place_of(memory, a, pointers), second = place_of(memory, b, pointers);
  if (in.step.op == Op::icmp) {
    if (a.origin != 0 || b.origin != 0) {
      const Cell x = memory.as_pointer(a), y = memory.as_pointer(b);
      return x.known() && y.known() ? compare_places(in, place_of(memory, x, true), place_of(memory, y, true)) : kOpen;
    }
    const auto x = memory.position_of(a.bits), y = memory.position_of(b.bits);
    if (pointers && x && y)
      return apply_to_lane(*in.step.arithmetic, Type::integer(64), Type::integer(1), in.step.flags,
                           std::array{Cell{*x}, Cell{*y}}, false);
    if (pointers && first.object != nullptr && second.object != nullptr) {
      memory.reveal_address(a.bits, b.bits);
      memory.reveal_address(b.bits, a.bits);
    }
    return compare_places(in, first, second);
  }
  const bool adds = in.step.op == Op::add;
  if (!adds && in.step.op != Op::sub) return std::nullopt;
  if (!adds && first.object == second.object) {
    return (in.step.flags & kNoUnsignedWrap) != 0 && first.offset < second.offset
               ? kPoison
               : Cell{static_cast<Bits>(first.offset - second.offset)};
  }
  if (adds && b.address) std::swap(a, b);
  const Bits moved = adds ? a.bits + b.bits : a.bits - b.bits;
  if (!a.address || b.address || !Memory::same_origin(moved, a.bits)) return std::nullopt;
  const bool may_wrap = static_cast<int64_t>(b.bits) < 0 || memory.offset_of(moved) < -kFirstPage;
  return (in.step.flags & kNoUnsignedWrap) != 0 && may_wrap ? kPoison : Cell{moved, a.unknown, false, true};
}

Lanes run_address_cast(const Inputs& in) {
  if (in.result().wide() || in.shape(0).wide()) unsupported(in.step.name() + " of a wide integer");
  const int bits = in.result().lane.bits;
  Lanes result = in[0];
  for (Cell& cell : result) {
    if (in.step.op == Op::inttoptr) {
      cell = in.machine.memory.as_pointer(cell);
      continue;
    }
    cell = in.machine.memory.as_integer(cell);
    if (bits < 64) cell = {truncate(cell.bits, bits), truncate(cell.unknown, bits), cell.poison};
  }
  return result;
}

}  // namespace convfuzz::ir::machine
