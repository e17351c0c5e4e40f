#include <numeric>

#include "generator/cases/emit/address.hpp"

namespace convfuzz::gen {
namespace {

/// Reads what is about to be partly overwritten.
Value read_again(Context& c, Memory& memory, const Index& offset, Type type) {
  const bool changing = std::exchange(memory.changing, true);
  Value value = c.read(memory, offset, type);
  memory.changing = changing;
  return value;
}

/// Without a `flag` the store always happens; with one that is clear, memory gets back what it held.
void store_one(Context& c, Memory& memory, const Index& offset, Value value, const std::optional<Value>& flag) {
  const bool nibble = bits_of(memory.element) == 4;
  const Index place = nibble ? quotient(c, offset, 2) : offset;
  if (nibble || flag) {
    const Value old = read_again(c, memory, place, value.type);
    if (nibble) {
      const Value shift = c.resize(materialize(c, remainder(c, offset, 2) * 4), value.type, false);
      const Value field = c.apply(Op::shl, {c.number(value.type, 15), shift});
      const Value kept = c.apply(Op::and_, {old, c.apply(Op::xor_, {field, c.number(value.type, -1)})});
      value = c.apply(Op::or_, {kept, c.apply(Op::and_, {c.apply(Op::shl, {value, shift}), field})});
    }
    if (flag) value = c.apply(Op::select, {*flag, value, old});
  }
  c.write(memory, place, value);
}

void store_each(Context& c, Memory& memory, const Address& address, const Context::Store& what) {
  if (what.grid.scalable) throw Refusal("scalable vectors of 4-bit elements are stored only whole and unmasked");
  std::optional<Value> flags;
  if (!what.guards.empty()) flags = c.mask(what.guards, what.grid);
  for (int i = 0; i < std::max(1, what.grid.count()); ++i) {
    const Value lane = c.extract(what.value, i);
    store_one(c, memory, address.lane(i), lane, flags ? std::optional(c.extract(*flags, i)) : std::nullopt);
  }
}

/// Stores adjacent elements, unless they are 4-bit ones that do not fill whole bytes.
bool store_adjacent(Context& c, Memory& memory, const Index& offset, const Value& value) {
  if (bits_of(memory.element) != 4) {
    c.write(memory, offset, value);
    return true;
  }
  if (offset.alignment(2) != 2 || value.type.lanes % 2 != 0) return false;
  const Type bytes = value.type.with_lanes(value.type.lanes / 2);
  Value packed;
  if (c.schedule.unpack == Schedule::Unpack::bitcast || bytes.scalable) {
    packed = c.bitcast(c.resize(value, Type::integer(4), false), bytes);
  } else {
    packed = c.apply(Op::or_, {c.apply(Op::and_, {c.slice(value, 0, bytes.lanes, 2), c.number(bytes, 15)}),
                               c.apply(Op::shl, {c.slice(value, 1, bytes.lanes, 2), c.number(bytes, 4)})});
  }
  c.write(memory, quotient(c, offset, 2), packed);
  return true;
}

void store_flagged(Context& c, Memory& memory, const Index& offset, const Value& value, const Value& flags,
                   bool blend) {
  if (blend) {
    c.write(memory, offset, c.apply(Op::select, {flags, value, read_again(c, memory, offset, value.type)}));
    return;
  }
  access_masked(c, Op::masked_store, value, pointer_to(c, memory, offset, value.type),
                alignment_of(c, offset, value.type), flags);
}

void store_compressed(Context& c, Memory& memory, const Index& offset, const Context::Store& what) {
  const Value& value = what.value;
  if (c.schedule.tail == Schedule::Tail::select) {
    return c.write(memory, offset, c.where(what.guards, what.grid, value, read_again(c, memory, offset, value.type)));
  }
  const Value flags = lane_flags(c, what.guards, what.grid);
  access_masked(c, Op::compressstore, value, pointer_to(c, memory, offset, value.type.element()), 0, flags);
}

/// For each element of the span, the lane that goes there, or -1.
std::vector<int> sources_of(const std::vector<int64_t>& offsets) {
  std::vector<int> sources(std::ranges::max(offsets) + 1, -1);
  for (size_t i = 0; i < offsets.size(); ++i) sources[offsets[i]] = static_cast<int>(i);
  return sources;
}

/// Spreads the lanes over their span, and keeps what lies between them.
void store_spread(Context& c, Memory& memory, const Address& address, const Value& value) {
  std::vector<int> sources = sources_of(address.offsets);
  std::vector<Bits> flags;
  for (int& source : sources) {
    flags.push_back(source >= 0 ? 1 : 0);
    source = std::max(source, 0);
  }
  const Value spread = c.shuffle(value, sources);
  store_flagged(c, memory, address.base, spread, c.constant(spread.type.with_element(Type::integer(1)), flags),
                c.schedule.strided == Schedule::Strided::shuffle);
}

}  // namespace

void Context::store(const Tensor& tensor, const Store& what) {
  using enum Schedule::Strided;
  Memory& memory = *tensor.memory;
  const auto& [at, grid, guards, value] = what;
  const Address address = locate(*this, tensor.layout, at, grid);
  if (grid.lanes > 0 && guards.empty() && address.is_contiguous() &&
      store_adjacent(*this, memory, address.base, value)) {
    return;
  }
  if (grid.lanes == 0 || bits_of(memory.element) == 4) return store_each(*this, memory, address, what);
  if (address.is_contiguous() && compresses(guards, grid)) return store_compressed(*this, memory, address.base, what);
  if (address.is_contiguous()) {
    return store_flagged(*this, memory, address.base, value, lane_flags(*this, guards, grid),
                         schedule.tail == Schedule::Tail::select);
  }
  if (grid.scalable || schedule.strided == gather || (!guards.empty() && schedule.tail != Schedule::Tail::select)) {
    const Value pointers = pointers_to(*this, tensor, at, grid, address, true);
    access_masked(*this, Op::masked_scatter, value, pointers, value.type.bits / 8, lane_flags(*this, guards, grid));
    return;
  }
  if (guards.empty() && schedule.strided != scalar && !address.offsets.empty() && address.span() <= 4 * grid.count()) {
    return store_spread(*this, memory, address, value);
  }
  store_each(*this, memory, address, what);
}

void Context::store_together(const Tensor& tensor, const std::vector<Store>& stores) {
  const auto interleaved = [&] {
    Index base;
    std::vector<int64_t> offsets;
    Values values;
    for (const Store& what : stores) {
      if (what.grid.lanes == 0 || what.grid.scalable || !what.guards.empty()) return false;
      const Address address = locate(*this, tensor.layout, what.at, what.grid);
      if (values.empty()) base = address.base;
      if (address.offsets.empty() || address.base.terms != base.terms) return false;
      for (const int64_t offset : address.offsets) offsets.push_back(address.base.constant + offset);
      values.push_back(what.value);
    }
    base.constant = std::ranges::min(offsets);
    for (int64_t& offset : offsets) offset -= base.constant;
    if (std::ranges::max(offsets) + 1 != std::ssize(offsets)) return false;
    const std::vector<int> sources = sources_of(offsets);
    if (std::ranges::min(sources) < 0) return false;
    return store_adjacent(*this, *tensor.memory, base, shuffle(concatenate(values), sources));
  };
  if (schedule.interleave && stores.size() > 1 && interleaved()) return;
  for (const Store& what : stores) store(tensor, what);
}

}  // namespace convfuzz::gen
