// The intrinsics that touch memory.
#include <bit>

#include "ir/interpreter/bytes.hpp"

namespace convfuzz::ir::machine {
namespace {

/// Calls `visit(lane, address)` for each active lane of a masked access, whose pointer or vector of
/// pointers is at `pointer`. From LLVM 22 no alignment follows that operand. The active lanes of a `packed` access
/// lie side by side in memory.
template <class Visit>
void for_active_lanes(const Inputs& in, size_t pointer, const Shape& data, bool packed, Visit visit) {
  if (data.element == nullptr || !std::has_single_bit(static_cast<unsigned>(data.lane.bits)) || data.lane.bits < 8)
    unsupported("a masked access to parts of bytes");
  const bool has_alignment = in.size() == 4, contiguous = in.shape(pointer).element == nullptr;
  size_t alignment = has_alignment ? in.number(pointer + 1) : std::max<size_t>(in.step.alignment, 1);
  if (alignment == 0) alignment = data.element->alignment;
  const Lanes& mask = in[pointer + (has_alignment ? 2 : 1)];
  for (size_t lane = 0, active = 0; lane < data.cells; ++lane) {
    if (!mask.at(lane).known()) undefined("an undefined lane in a mask");
    if (mask[lane].bits == 0) continue;
    Cell address = in[pointer].at(contiguous ? 0 : lane);
    in.machine.memory.claim_alignment(address, alignment);
    if (contiguous) address.bits += (packed ? active++ : lane) * data.element->bytes;
    visit(lane, address);
  }
}

template <bool Packed>
Lanes run_masked_load(const Inputs& in) {
  Lanes result = in[in.size() - 1];
  for_active_lanes(in, 0, in.result(), Packed, [&](size_t lane, Cell address) {
    result.at(lane) = in.machine.memory.load(address, *in.result().element, 1).at(0);
  });
  return result;
}

/// Even with no active lane, a masked store names an output, whose bytes a reproducer must check.
void mark_as_output(const Inputs& in) {
  if (Object* object = in.machine.memory.find(in[1].at(0).bits); object != nullptr && !object->usage.stored) {
    object->usage.stored = in.shape(0).lane;
  }
}

template <bool Packed>
Lanes run_masked_store(const Inputs& in) {
  mark_as_output(in);
  for_active_lanes(in, 1, in.shape(0), Packed, [&](size_t lane, Cell address) {
    in.machine.memory.store(address, *in.shape(0).element, std::span(in[0]).subspan(lane, 1), 1);
  });
  return {};
}

/// The C functions return their first argument, and the intrinsics nothing.
Lanes destination_of(const Inputs& in) { return in.result().cells > 0 ? in[0] : Lanes(); }

/// Up to LLVM 6 these take the alignment of their pointers as an operand.
template <Handler Run>
Lanes with_old_alignment(const Inputs& in) {
  for (size_t index = 0; in.size() == 5 && index < 2; ++index) {
    if (in.shape(index).pointer) in.machine.memory.claim_alignment({in.number(index)}, in.number(3));
  }
  return Run(in);
}

template <bool Starts>
Lanes run_lifetime(const Inputs& in) {
  Object& object = object_at(in, in.size() - 1);
  if (object.home != Object::Home::stack || object.bytes.size() != object.size ||
      in.machine.memory.offset_of(in.number(in.size() - 1)) != 0)
    unsupported("the lifetime of what is not a whole alloca");
  object.live = Starts;
  in.machine.spend(object.size / 64);
  std::ranges::fill(object.bytes, Byte{});
  std::ranges::fill(object.traces, Trace{});
  return {};
}

Lanes run_scope_declaration(const Inputs& in) {
  const Value& scopes = in.step.source->operands.at(0);
  if (scopes.contents) in.machine.aliasing.declare(Name(scopes.contents->text));
  return {};
}

constexpr HandlerOf<Op> kMemoryIntrinsics[] = {
    {Op::masked_load, run_masked_load<false>},
    {Op::masked_gather, run_masked_load<false>},
    {Op::masked_store, run_masked_store<false>},
    {Op::masked_scatter, run_masked_store<false>},
    {Op::expandload, run_masked_load<true>},
    {Op::compressstore, run_masked_store<true>},
    {Op::memcpy, with_old_alignment<run_copy>},
    {Op::memmove, with_old_alignment<run_move>},
    {Op::memset, with_old_alignment<run_memset>},
    {Op::lifetime_start, run_lifetime<true>},
    {Op::lifetime_end, run_lifetime<false>},
    {Op::scope_declaration, run_scope_declaration},
    {Op::trap, run_trap},
};

}  // namespace

std::span<Byte> byte_range(const Inputs& in, size_t pointer, size_t size, bool writes) {
  if (size == 0) return {};
  in.machine.spend(std::min<size_t>(size / 8, 1 << 22));
  return in.machine.memory.access(in[pointer].at(0), size, 1, writes);
}

Object& object_at(const Inputs& in, size_t pointer) {
  Object* object = in.machine.memory.find(in.number(pointer));
  if (object == nullptr) undefined(in.step.name() + " of a pointer to nothing");
  return *object;
}

Lanes run_move(const Inputs& in) {
  Memory& memory = in.machine.memory;
  const size_t size = in.number(2);
  if (size == 0) return destination_of(in);
  // LLVM may turn the copy into accesses of these types.
  const auto access_fields = [&](size_t pointer, bool writes) {
    for (const auto& [offset, length, claim] : in.step.annotations.fields) {
      if (offset + length > size) continue;
      const Aliasing::ClaimId outer = in.machine.aliasing.enter(claim);
      memory.access({in.number(pointer) + offset}, length, 1, writes);
      in.machine.aliasing.restore(outer);
    }
  };
  access_fields(1, false);
  const std::span<Byte> source = byte_range(in, 1, size, false);
  const std::vector<Byte> bytes(source.begin(), source.end());
  const auto& known = object_at(in, 1).histories;
  const size_t from = memory.offset_of(in.number(1));
  const std::vector<std::pair<size_t, std::pair<Bits, History>>> histories(known.lower_bound(from),
                                                                           known.lower_bound(from + size));
  access_fields(0, true);
  std::ranges::copy(bytes, byte_range(in, 0, size, true).begin());
  for (const auto& [offset, history] : histories)
    object_at(in, 0).histories[offset - from + memory.offset_of(in.number(0))] = history;
  return destination_of(in);
}

Lanes run_copy(const Inputs& in) {
  Memory& memory = in.machine.memory;
  if (in.number(2) > 0 && &object_at(in, 0) == &object_at(in, 1)) {
    const auto distance = static_cast<Bits>(std::abs(memory.offset_of(in.number(0)) - memory.offset_of(in.number(1))));
    if (distance != 0 && distance < in.number(2)) undefined("a memcpy that overlaps");
  }
  return run_move(in);
}

Lanes run_memset(const Inputs& in) {
  const Cell fill = in[1].at(0);
  std::ranges::fill(byte_range(in, 0, in.number(2), true),
                    Byte{static_cast<uint8_t>(fill.bits), static_cast<uint8_t>(fill.unknown), fill.poison});
  return destination_of(in);
}

Lanes run_trap(const Inputs&) { throw Stop{{Interpretation::Status::returned, Interpretation::kTrapped}}; }

Handler find_memory_intrinsic(Op op) { return find_handler(kMemoryIntrinsics, op); }

}  // namespace convfuzz::ir::machine
