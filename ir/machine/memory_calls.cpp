// The intrinsics that touch memory, and the few functions of the C library that a `main` needs.
#include "ir/machine/machine.hpp"

namespace convfuzz::ir::machine {
namespace {

constexpr size_t kPageSize = 4096;

/// Calls `visit(lane, address)` for each active lane of a masked access, whose pointer or vector of
/// pointers is at `pointer`. From LLVM 22 no alignment follows that operand. The active lanes of a `packed` access
/// lie side by side in memory.
template <class Visit>
void for_active_lanes(const Inputs& in, size_t pointer, const Shape& data, bool packed, Visit visit) {
  if (data.element == nullptr || data.lane.bits % 8 != 0) unsupported("a masked access to parts of bytes");
  const bool has_alignment = in.size() == 4, contiguous = in.shape(pointer).element == nullptr;
  size_t alignment = has_alignment ? in.number(pointer + 1) : std::max<size_t>(in.step.alignment, 1);
  if (alignment == 0) alignment = data.element->alignment;
  const Value& mask = in[pointer + (has_alignment ? 2 : 1)];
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
Value run_masked_load(const Inputs& in) {
  Value result = in[in.size() - 1];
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
Value run_masked_store(const Inputs& in) {
  mark_as_output(in);
  for_active_lanes(in, 1, in.shape(0), Packed, [&](size_t lane, Cell address) {
    in.machine.memory.store(address, *in.shape(0).element, std::span(in[0]).subspan(lane, 1), 1);
  });
  return {};
}

/// The bytes at a pointer argument, as many as the third argument says.
std::span<Byte> byte_range(const Inputs& in, size_t pointer, bool writes) {
  const size_t size = in.number(2);
  if (size == 0) return {};
  in.machine.spend(size / 8);
  const size_t alignment = stated_alignment(in.step.source->operands.at(pointer + 1).attributes);
  return in.machine.memory.access(in[pointer].at(0), size, alignment, writes);
}

/// The C functions return their first argument, and the intrinsics nothing.
Value destination_of(const Inputs& in) { return in.result().cells > 0 ? in[0] : Value(); }

template <bool MayOverlap>
Value run_copy(const Inputs& in) {
  const std::span<Byte> source = byte_range(in, 1, false);
  const std::vector<Byte> bytes(source.begin(), source.end());
  const Bits to = in[0].at(0).bits, from = in[1].at(0).bits;
  if (!MayOverlap && to != from && std::min(to - from, from - to) < bytes.size()) undefined("a memcpy that overlaps");
  std::ranges::copy(bytes, byte_range(in, 0, true).begin());
  return destination_of(in);
}

Value run_memset(const Inputs& in) {
  const Cell fill = in[1].at(0);
  std::ranges::fill(byte_range(in, 0, true),
                    Byte{static_cast<uint8_t>(fill.bits), static_cast<uint8_t>(fill.unknown), fill.poison});
  return destination_of(in);
}

Value run_memcmp(const Inputs& in) {
  const std::span<Byte> a = byte_range(in, 0, false), b = byte_range(in, 1, false);
  for (size_t at = 0; at < a.size(); ++at) {
    if (a[at].poison || b[at].poison || (a[at].unknown | b[at].unknown) != 0) return {Cell::undef(32)};
    if (a[at].bits != b[at].bits) return {{truncate(Bits{a[at].bits} - b[at].bits, 32)}};
  }
  return {Cell{}};
}

Object& object_at(const Inputs& in, size_t index) {
  Object* object = in.machine.memory.find(in.number(index));
  if (object == nullptr) undefined(in.step.name + " of a pointer to nothing");
  return *object;
}

template <bool Starts>
Value run_lifetime(const Inputs& in) {
  Object& object = object_at(in, in.size() - 1);
  object.live = Starts;
  in.machine.spend(object.bytes.size() / 64);
  if (Starts) std::ranges::fill(object.bytes, Byte{});
  return {};
}

Value run_mmap(const Inputs& in) {
  constexpr Bits read_write = 3, private_anonymous = 0x22;
  if (in.number(0) != 0 || in.number(2) != read_write || in.number(3) != private_anonymous)
    unsupported("this kind of mmap");
  const Bits address = in.machine.memory.allocate(in.number(1), kPageSize);
  std::ranges::fill(in.machine.memory.find(address)->bytes, Byte{0, 0});
  return {{address}};
}

Value run_mprotect(const Inputs& in) {
  Object& object = object_at(in, 0);
  if (in.number(0) % kPageSize != 0 || in.number(2) != 0) unsupported("this kind of mprotect");
  const size_t offset = in.number(0) - object.address;
  object.protected_ranges.emplace_back(offset, offset + (in.number(1) + kPageSize - 1) / kPageSize * kPageSize);
  return {Cell{}};
}

Value run_free(const Inputs& in) {
  if (in.number(0) == 0) return {};
  Object& object = object_at(in, 0);
  if (!object.live || object.address != in.number(0)) undefined("a free of something that is not allocated");
  object.live = false;
  return {};
}

constexpr NamedHandler kMemoryCalls[] = {
    {"masked.load", run_masked_load<false>},
    {"masked.gather", run_masked_load<false>},
    {"masked.store", run_masked_store<false>},
    {"masked.scatter", run_masked_store<false>},
    {"masked.expandload", run_masked_load<true>},
    {"masked.compressstore", run_masked_store<true>},
    {"memcpy", run_copy<false>},
    {"memmove", run_copy<true>},
    {"memset", run_memset},
    {"lifetime.start", run_lifetime<true>},
    {"lifetime.end", run_lifetime<false>},
    {"@memcpy", run_copy<false>},
    {"@memmove", run_copy<true>},
    {"@memset", run_memset},
    {"@memcmp", run_memcmp},
    {"@bcmp", run_memcmp},
    {"@mmap", run_mmap},
    {"@mprotect", run_mprotect},
    {"@malloc", [](const Inputs& in) { return Value{{in.machine.memory.allocate(in.number(0), 16)}}; }},
    {"@free", run_free},
    {"@exit",
     [](const Inputs& in) -> Value {
       throw Stop{{Interpretation::Status::returned, static_cast<int>(in.number(0))}};
     }},
};

}  // namespace

Handler find_memory_call(std::string_view name) { return find_handler(kMemoryCalls, name); }

}  // namespace convfuzz::ir::machine
