// The statements that touch memory.
#include <fmt/format.h>

#include <numeric>

#include "generator/scalar/program.hpp"

namespace convfuzz::scalar {
namespace {

constexpr int kBytes = 160, kStarts = 64;

/// The model keeps an atomic instruction as text around its operands.
Value add_atomic(KernelWriter& k, Op op, Type type, std::vector<std::string> text, std::vector<Value> operands) {
  for (Value& operand : operands) operand.type = Type::unknown();
  return k.add({.op = op,
                .type = type,
                .operands = std::move(operands),
                .verbatim = std::make_shared<const std::vector<std::string>>(std::move(text))});
}

}  // namespace

Value Program::nearby(Type type) {
  if (!bytes_) bytes_ = k.array(kByte, kBytes);
  const int size = static_cast<int>(bytes_of(type)), way = k.random.between(0, 9);
  const int wanted = way < 5   ? last_end_
                     : way < 7 ? last_end_ - size
                     : way < 9 ? last_end_ - k.random.between(1, 9)
                               : k.random.between(0, kStarts);
  const int offset = (wanted + kStarts) % kStarts;
  last_end_ = offset + size;
  return k.as_pointer_to(type, k.element(*bytes_, number(kOffset, offset)));
}

Value Program::indexed(Type type) {
  if (type.bits <= 16 && k.random.percent(chance::kByteAsIndex)) {
    const Value middle = k.element(k.array(type, 256), number(kOffset, 128));
    return k.element(middle, as_index(leaf(kByte), true));
  }
  const int mask = k.random.pick({1, 3, 7, 15}), scale = k.random.pick({1, 1, 2, 3, 4, 5}),
            start = k.random.pick({0, 0, 1, 2, 33});
  const Value base = k.array(type, mask * scale + start + 1);
  Value index = leaf(draw_integer());
  if (k.random.percent(chance::kIndexFromHighBits))
    index = k.with(lshr, index, k.random.between(1, index.type.bits - 1));
  index = k.with(and_, index, mask);
  // Below the pointer, by an index whose sign matters.
  if (k.random.percent(chance::kNegativeIndex)) {
    const Value below = k.convert(k.apply(sub, {Value::zero(index.type), index}), kOffset, true);
    return k.element(k.element(base, number(kOffset, mask + start)), below);
  }
  index = k.with(Op::add, k.with(mul, index, scale), start, k.random.coin() ? ir::kNoSignedWrap : 0U);
  return k.element(base, as_index(index, k.random.coin()));
}

Value Program::as_index(const Value& value, bool with_sign) {
  return with_sign && k.random.percent(chance::kIndexStaysNarrow) ? value : k.convert(value, kOffset, with_sign);
}

void Program::access() {
  const Type type = draw_type();
  for (bool first = true; first || k.random.percent(chance::kAnotherAccess); first = false) {
    const Value address = k.random.percent(chance::kIndexedAccess) ? indexed(type) : nearby(type);
    const int way = k.random.between(0, 9);
    if (way < 5) note(k.load(address, 1));
    if (way >= 3) k.store(way < 7 ? expression(type) : way < 8 ? leaf(type) : k.invariant(type), address, 1);
  }
}

/// The order of the pieces of an integer in memory: little-endian, big-endian or neither.
static std::vector<int> draw_piece_order(int count, Dice random) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (random.percent(chance::kPiecesReversed)) std::ranges::reverse(order);
  if (random.percent(chance::kPieceMisplaced)) {
    const int other = random.between(0, count - 1);
    order[random.below(count)] = other;
  }
  return order;
}

void Program::store_pieces() {
  const Type piece = Type::integer(k.random.pick({8, 8, 16, 32}));
  const int count = std::min(k.random.pick({2, 2, 4, 4, 8}), 64 / piece.bits);
  const int unused = k.random.percent(chance::kBitField) ? k.random.between(1, piece.bits - 1) : 0;
  const Value whole = leaf(Type::integer(piece.bits * count - unused)), base = nearby(piece);
  const std::vector<int> order = draw_piece_order(count, k.random);
  for (int at = 0; at < count; ++at) {
    const Value value = k.convert(k.with(lshr, whole, order[at] * piece.bits), piece, false);
    k.store(value, k.element(base, number(kOffset, at)), 1);
    if (k.random.percent(chance::kAccessBetweenPieces)) access();
  }
}

void Program::load_pieces() {
  const Type piece = Type::integer(k.random.pick({8, 8, 16, 32}));
  const int count = std::min(k.random.pick({2, 2, 3, 4, 4, 8}), 64 / piece.bits);
  const Type type = count * piece.bits > 32 || k.random.coin() ? kOffset : kWord;
  const Value base = nearby(piece);
  const std::vector<int> order = draw_piece_order(count, k.random);
  std::optional<Value> whole;
  for (int at = 0; at < count; ++at) {
    const Value loaded = k.load(k.element(base, number(kOffset, at)), 1);
    const Value value =
        k.with(shl, k.convert(loaded, type, k.random.percent(chance::kSignedPiece)), order[at] * piece.bits);
    whole = whole ? k.apply(or_, {*whole, value}) : value;
    if (k.random.percent(chance::kAccessBetweenPieces)) access();
  }
  note(whole.value());
}

void Program::copy_bytes() {
  const Value size = number(kOffset, k.random.coin() ? k.random.between(1, 17) : k.random.between(1, kBytes - kStarts));
  const Op op = k.random.pick({Op::memset, Op::memcpy, Op::memmove});
  const Value to = nearby(kByte);
  const Value from = op == Op::memset    ? k.invariant(kByte)
                     : op == Op::memmove ? nearby(kByte)
                                         : k.array(kByte, size.bits);
  // Older versions take an alignment too.
  if (k.dialect.version >= 7) k.add({{}, op, Type::none(), {to, from, size, number(kBit, 0)}});
}

void Program::use_stack() {
  const Type type = draw_type();
  const int count = k.random.pick({2, 4, 8});
  const Type all = Type::array(count, type);
  const Value base = k.as_pointer_to(type, k.add({.op = Op::alloca,
                                                  .type = Type::pointer_to(all),
                                                  .subject = all,
                                                  .alignment = k.random.pick<size_t>({16, 16, 32, 64})}));
  for (int at = 0; at < count; ++at) {
    const Value value = k.random.coin() ? leaf(type) : k.invariant(type);
    k.store(value, k.element(base, number(kOffset, at)));
  }
  const auto some = [&] { return k.element(base, k.with(and_, leaf(kOffset), count - 1)); };
  if (k.random.coin()) {
    const Value value = expression(type);
    k.store(value, some());
  }
  note(k.load(some()));
}

void Program::use_lanes() {
  const Type type = draw_vector();
  const Value address = nearby(type);
  Value vector = k.load(address, 1);
  const auto index = [&] {
    return k.random.percent(chance::kVariableLane) ? k.with(and_, leaf(draw_integer()), type.lanes - 1)
                                                   : tile::word(k.random.between(0, type.lanes - 1));
  };
  for (int steps = k.random.between(1, 3); steps > 0; --steps) {
    const int way = k.random.between(0, 9);
    if (way < 4) {
      note(k.add({{}, extractelement, type.element(), {vector, index()}}));
    } else if (way < 8) {
      vector = k.add({{}, insertelement, type, {vector, leaf(type.element()), index()}});
    } else {
      access();
    }
  }
  k.store(vector, k.random.coin() ? address : nearby(type), 1);
}

void Program::update_atomically() {
  const Type type = draw_integer();
  const Value address = k.array(type, 1);
  const std::string name = type.text(), order = k.random.pick({"monotonic", "acquire", "seq_cst"});
  // An operand must stay an instruction, since its place in the text is that of a name.
  const auto operand = [&] { return k.apply(xor_, {leaf(type), number(type, k.random.pick({0, 0, -1}))}); };
  if (k.random.percent(chance::kCompareAndExchange)) {
    const Value expected = k.random.coin() ? k.load(address) : operand();
    const Value both = add_atomic(k, cmpxchg, Type::structure({type, kBit}),
                                  {fmt::format("cmpxchg {}* ", name), fmt::format(", {} ", name),
                                   fmt::format(", {} ", name), fmt::format(" {} monotonic", order)},
                                  {address, expected, operand()});
    const int field = k.random.between(0, 1);
    return note(k.add({{}, extractvalue, field == 0 ? type : kBit, {both, tile::word(field)}}));
  }
  const auto [word, op] = k.random.pick<std::pair<const char*, Op>>({{"add", Op::add},
                                                                     {"sub", sub},
                                                                     {"and", and_},
                                                                     {"or", or_},
                                                                     {"xor", xor_},
                                                                     {"nand", and_},
                                                                     {"xchg", xor_},
                                                                     {"max", smax},
                                                                     {"min", smin},
                                                                     {"umax", umax},
                                                                     {"umin", umin}});
  // Constants and single bits have instructions of their own.
  const int way = k.random.between(0, 3);
  const Value value = way == 0   ? Value::number(type, tile::draw_number(type, k.random))
                      : way == 1 ? k.apply(shl, {number(type, 1), k.with(and_, leaf(type), type.bits - 1)})
                                 : operand();
  const std::string start = fmt::format("atomicrmw {} {}* ", word, name);
  const Value old =
      value.is_local()
          ? add_atomic(k, atomicrmw, type, {start, fmt::format(", {} ", name), " " + order}, {address, value})
          : add_atomic(k, atomicrmw, type, {start, fmt::format(", {} {}", value.text(), order)}, {address});
  if (k.random.percent(chance::kAtomicResultUnused)) return;
  const Value used = k.random.coin() ? old : k.combine(k.random.coin() ? op : and_, old, value);
  note(k.random.coin() ? used : k.with(tile::draw_predicate(type, k.random), used, k.random.between(-1, 1)));
}

}  // namespace convfuzz::scalar
