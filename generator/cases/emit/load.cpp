#include "generator/cases/emit/address.hpp"

// Reads any lanes of a tensor, in the best form that their addresses and the schedule allow.
namespace convfuzz::gen {
namespace {

using Strided = Schedule::Strided;
constexpr Type kByte = Type::integer(8);

/// Whether one wide load and a shuffle waste little.
bool is_dense(const Address& address) {
  const auto count = static_cast<int64_t>(address.offsets.size());
  return count > 0 && address.span() <= std::clamp<int64_t>(4 * count, 16, std::max<int64_t>(256, count));
}

Value pick_lanes(Context& c, const Value& wide, const Address& address, int64_t skip = 0) {
  std::vector<int> mask;
  for (const int64_t offset : address.offsets) mask.push_back(static_cast<int>(offset + skip));
  return c.shuffle(wide, mask);
}

Value low_nibbles(Context& c, const Value& bytes, bool with_sign) {
  if (!with_sign) return c.apply(Op::and_, {bytes, c.number(bytes.type, 15)});
  const Value four = c.number(bytes.type, 4);
  return c.apply(Op::ashr, {c.apply(Op::shl, {bytes, four}), four});
}

Value unpack_nibbles(Context& c, const Value& bytes, bool with_sign) {
  const Type nibbles = bytes.type.with_element(Type::integer(4)).with_lanes(2 * bytes.type.lanes);
  if (c.schedule.unpack == Schedule::Unpack::bitcast || nibbles.scalable) {
    return c.resize(c.bitcast(bytes, nibbles), kByte, with_sign);
  }
  const Value low = low_nibbles(c, bytes, with_sign);
  const Value high = c.apply(with_sign ? Op::ashr : Op::lshr, {bytes, c.number(bytes.type, 4)});
  return c.zip(low, high, nibbles.lanes);
}

Value load_one(Context& c, Memory& memory, const Index& offset) {
  if (bits_of(memory.element) != 4) return c.read(memory, offset, type_of(memory.element));
  Value byte = c.read(memory, quotient(c, offset, 2), kByte);
  const Value shift = c.resize(materialize(c, remainder(c, offset, 2) * 4), kByte, false);
  if (!shift.is(0)) byte = c.apply(Op::lshr, {byte, shift});
  return low_nibbles(c, byte, is_signed(memory.element));
}

Value load_each(Context& c, Memory& memory, const Address& address, Type type) {
  if (type.scalable) throw Refusal("scalable vectors of 4-bit elements must be whole, adjacent bytes");
  Value vector = ir::Value::undef(type);
  for (int i = 0; i < type.lanes; ++i) vector = c.insert(vector, load_one(c, memory, address.lane(i)), i);
  return vector;
}

Value load_nibbles(Context& c, Memory& memory, const Address& address, Type type) {
  const Index odd = remainder(c, address.base, 2);
  const bool whole_bytes = address.is_contiguous() && odd.constant == 0 && type.lanes % 2 == 0;
  if (!odd.terms.empty() || !(whole_bytes || (!type.scalable && is_dense(address)))) {
    return load_each(c, memory, address, type);
  }
  const int count = whole_bytes ? type.lanes / 2 : static_cast<int>(ceil_div(address.span() + odd.constant, 2));
  const Value bytes = c.read(memory, quotient(c, address.base, 2), type.with_lanes(count));
  const Value nibbles = unpack_nibbles(c, bytes, is_signed(memory.element));
  return whole_bytes ? nibbles : pick_lanes(c, nibbles, address, odd.constant);
}

/// The same few elements in every group, as dot products want: one scalar load of them all, broadcast.
std::optional<Value> load_as_word(Context& c, Memory& memory, const Address& address, const Grid& grid, Type type) {
  const int width = grid.dot * type.bits;
  if (grid.dot == 1 || (width != 16 && width != 32 && width != 64) || address.offsets.empty()) return std::nullopt;
  for (size_t i = 0; i < address.offsets.size(); ++i) {
    if (address.offsets[i] != static_cast<int64_t>(i) % grid.dot) return std::nullopt;
  }
  const Value word = c.bitcast(c.read(memory, address.base, type.element().with_lanes(grid.dot)), Type::integer(width));
  return c.bitcast(c.splat(word, type.with_lanes(grid.lanes)), type);
}

Value load_dense(Context& c, Memory& memory, const Address& address, Type type) {
  if (c.schedule.strided == Strided::shuffle) {
    return pick_lanes(c, c.read(memory, address.base, type.with_lanes(static_cast<int>(address.span()))), address);
  }
  // Whole vectors, as ld2 and ld3 read them.
  const auto vectors = static_cast<int>(ceil_div(address.span(), type.lanes));
  return pick_lanes(c, c.read(memory, address.base, type.with_lanes(vectors * type.lanes)), address);
}

std::optional<Value> fold_constants(Context& c, const Memory& memory, const Address& address, Type type) {
  if (memory.content.empty() || address.offsets.empty() || !address.base.terms.empty()) return std::nullopt;
  if (type.scalable && address.span() > 1) return std::nullopt;
  std::vector<Bits> lanes;
  for (const int64_t offset : address.offsets) {
    const int64_t at = Range{0, memory.layout.size - 1}.clamp(address.base.constant + offset);
    lanes.push_back(element_at(memory.content, at, memory.element));
  }
  return c.constant(type, lanes);
}

/// Nothing when only a gather will do.
std::optional<Value> load_unmasked(Context& c, Memory& memory, const Address& address, const Grid& grid, Type type) {
  const Strided strided = c.schedule.strided;
  if (grid.lanes == 0 || (address.offsets.size() > 1 && address.span() == 1)) {
    return c.splat(load_one(c, memory, address.lane(0)), type);
  }
  if (bits_of(memory.element) == 4) return load_nibbles(c, memory, address, type);
  if (address.is_contiguous()) return c.read(memory, address.base, type);
  if (strided != Strided::shuffle || grid.scalable) {
    if (auto words = load_as_word(c, memory, address, grid, type)) return words;
  }
  if (strided == Strided::gather || grid.scalable) return std::nullopt;
  if (strided != Strided::scalar && is_dense(address)) return load_dense(c, memory, address, type);
  return load_each(c, memory, address, type);
}

}  // namespace

Value Context::load(const Tensor& tensor, std::span<const Coord> at, const Grid& grid, const Guarding& guarding) {
  const Bounds& guards = guarding.bounds;
  const Value* fill = guarding.fill;
  const bool complete = guarding.complete && !guards.empty();
  Memory& memory = *tensor.memory;
  const Type type = grid.of(type_of(memory.element));
  const Address address = locate(*this, tensor.layout, at, grid);
  const auto masked = [&](Op op, const Value& where, int64_t alignment) {
    const Value flags = lane_flags(*this, guards, grid);
    return access_masked(*this, op, fill != nullptr ? *fill : number(type, 0), where, alignment, flags);
  };

  std::optional<Value> value = fold_constants(*this, memory, address, type);
  if (!value && !guards.empty() && grid.lanes > 0 && address.is_contiguous() && bits_of(memory.element) != 4) {
    // What the guards mask off gets no margin, so that reading it faults.
    if (!complete) touch(memory, reach(*this, address.base, type), type.bits / 8);
    if (compresses(guards, grid))
      return masked(Op::expandload, pointer_to(*this, memory, address.base, type.element()), 0);
    return masked(Op::masked_load, pointer_to(*this, memory, address.base, type),
                  alignment_of(*this, address.base, type));
  }
  if (!value) value = load_unmasked(*this, memory, address, grid, type);
  if (value) return fill != nullptr ? where(guards, grid, *value, *fill) : *value;
  return masked(Op::masked_gather, pointers_to(*this, tensor, at, grid, address, complete), type.bits / 8);
}

}  // namespace convfuzz::gen
