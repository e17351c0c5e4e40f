#include "generator/cases/emit/address.hpp"

#include <fmt/format.h>

namespace convfuzz::gen {
namespace {

Index index_term(Context& c, const Layout& layout, size_t dimension, const Coord& coord, int64_t step) {
  const Index position = coord.clamp_to > 0 ? clamp(c, coord.base + step, {0, coord.clamp_to - 1}) : coord.base + step;
  return layout.term(
      dimension, position, [&](const Index& index, int64_t by) { return quotient(c, index, by); },
      [&](const Index& index, int64_t by) { return remainder(c, index, by); });
}

/// Lets Layout::term compute with vectors at run time.
struct VectorTerm {
  Context* c;
  Value value;

  VectorTerm with(Operation operation, int64_t number) const {
    return {c, c->apply(operation, {value, c->number(value.type, number)})};
  }
  VectorTerm operator*(int64_t by) const {
    return by == 1 ? *this : by == 0 ? VectorTerm{c, c->number(value.type, 0)} : with(Op::mul, by);
  }
  VectorTerm operator+(const VectorTerm& other) const {
    return value.is(0) ? other : VectorTerm{c, c->apply(Op::add, {value, other.value})};
  }
  VectorTerm limited(Predicate beyond, int64_t bound) const {
    return {c, c->apply(Op::select, {with(beyond, bound).value, c->number(value.type, bound), value})};
  }
};

Value vector_offsets(Context& c, const Layout& layout, std::span<const Coord> at, const Grid& grid) {
  Index uniform;
  VectorTerm sum{&c, c.number(grid.of(kIndexType), 0)};
  for (size_t d = 0; d < at.size(); ++d) {
    if (!at[d].varies()) {
      uniform = uniform + index_term(c, layout, d, at[d], 0);
      continue;
    }
    VectorTerm position{&c, c.coordinates(at[d], grid, kIndexType)};
    if (at[d].clamp_to > 0) position = position.limited(Predicate::slt, 0).limited(Predicate::sgt, at[d].clamp_to - 1);
    sum = sum + layout.term(
                    d, position, [](const VectorTerm& term, int64_t by) { return term.with(Op::udiv, by); },
                    [](const VectorTerm& term, int64_t by) { return term.with(Op::urem, by); });
  }
  return (VectorTerm{&c, c.coordinates({uniform}, grid, kIndexType)} + sum).value;
}

Range offset_range(const Context& c, const Layout& layout, std::span<const Coord> at, const Grid& grid) {
  Range sum;
  for (size_t d = 0; d < at.size(); ++d) {
    sum = sum + layout.term(
                    d, at[d].clamp_to > 0 ? Range{0, at[d].clamp_to - 1} : c.range(at[d], grid),
                    [](Range range, int64_t by) {
                      return Range{floor_div(range.low, by), floor_div(range.high, by)};
                    },
                    [](Range, int64_t by) {
                      return Range{0, by - 1};
                    });
  }
  return sum;
}

Range assumed_vscale(const Case& subject) {
  const int actual = subject.configuration.vscale();
  switch (subject.schedule.vscale_range) {
    case Schedule::VscaleRange::exact: return {actual, actual};
    case Schedule::VscaleRange::at_least: return {actual, 16};
    default: return {1, 16};
  }
}

std::vector<ir::Attachment> cache_hint(const Context& c, const Memory& memory) {
  const bool streamed = memory.role == Memory::Role::input || memory.role == Memory::Role::output;
  if (!streamed || c.schedule.cache != Schedule::Cache::nontemporal) return {};
  return {{"!nontemporal", "!0"}};
}

}  // namespace

void touch(Memory& memory, Range elements, int element_bytes) {
  memory.touched.low = std::min(memory.touched.low, elements.low * element_bytes);
  memory.touched.high = std::max(memory.touched.high, (elements.high + 1) * element_bytes - 1);
}

Range reach(const Context& c, const Index& offset, Type type) {
  return offset.range() + Range{0, std::max(1, type.lanes) * (type.scalable ? c.vscale.high : 1) - 1};
}

bool Address::is_contiguous() const {
  for (size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] != static_cast<int64_t>(i)) return false;
  }
  return !offsets.empty();
}

Address locate(Context& c, const Layout& layout, std::span<const Coord> at, const Grid& grid) {
  const int count = grid.scalable ? 2 * grid.dot : std::max(1, grid.count());
  Address address{.offsets = std::vector<int64_t>(count)};
  c.spend(count);
  std::vector<Index> uneven;
  for (size_t d = 0; d < at.size(); ++d) {
    const Coord& coord = at[d];
    const bool linear = !layout.is_split(d) && coord.clamp_to == 0;
    if (linear || !coord.varies()) {
      address.base = address.base + index_term(c, layout, d, coord, 0);
      const int64_t stride = layout.term(d, int64_t{1}, std::divides<>(), std::modulus<>());
      for (int i = 0; i < count && coord.varies(); ++i) address.offsets[i] += coord.step(grid, i) * stride;
      continue;
    }
    if (grid.scalable && coord.lane != 0) return {};
    uneven.resize(count);
    for (int i = 0; i < count; ++i) uneven[i] = uneven[i] + index_term(c, layout, d, coord, coord.step(grid, i));
  }
  if (std::ranges::any_of(uneven, [&](const Index& index) { return index.terms != uneven[0].terms; })) {
    for (int i = 0; i < count; ++i) uneven[i] = uneven[i] + address.base + address.offsets[i];
    return {.lanes = uneven};
  }
  for (size_t i = 0; i < uneven.size(); ++i) address.offsets[i] += uneven[i].constant;
  if (!uneven.empty()) address.base = address.base + Index{0, uneven[0].terms};
  const int64_t least = std::ranges::min(address.offsets);
  for (int64_t& offset : address.offsets) offset -= least;
  address.base.constant += least;
  return address;
}

Value pointer_to(Context& c, const Memory& memory, const Index& offset, Type type) {
  Value pointer = c.bitcast(memory.start(), Type::pointer_to(type.element()));
  if (offset.constant != 0 || !offset.terms.empty()) {
    const bool inside = (offset.range() * (type.bits / 8)).within({0, bytes_for(memory.layout.size, memory.element)});
    pointer = c.pure({{},
                      Op::getelementptr,
                      pointer.type,
                      {pointer, materialize(c, offset)},
                      inside ? ir::kInBounds : 0U,
                      Predicate::none,
                      type.element()});
  }
  return type.is_vector() ? c.bitcast(pointer, Type::pointer_to(type)) : pointer;
}

int64_t alignment_of(const Context& c, const Index& offset, Type type) {
  switch (c.schedule.alignment) {
    case Schedule::Alignment::byte: return 1;
    case Schedule::Alignment::proven: return (offset * (type.bits / 8)).alignment(64);
    default: return type.bits / 8;
  }
}

Value pointers_to(Context& c, const Tensor& tensor, std::span<const Coord> at, const Grid& grid, const Address& address,
                  bool masked) {
  const Type element = type_of(tensor.memory->element);
  if (!masked) touch(*tensor.memory, offset_range(c, tensor.layout, at, grid), element.bits / 8);
  const bool constant = !grid.scalable && !address.offsets.empty() && address.span() <= INT32_MAX;
  const Value offsets = constant
                            ? c.constant(grid.of(Type::integer(32)), {address.offsets.begin(), address.offsets.end()})
                            : vector_offsets(c, tensor.layout, at, grid);
  const Value base = pointer_to(c, *tensor.memory, constant ? address.base : Index{}, element);
  return c.pure({.op = Op::getelementptr,
                 .type = offsets.type.with_element(base.type),
                 .operands = {base, offsets},
                 .subject = element});
}

Value access_masked(Context& c, Op op, const Value& data, const Value& where, int64_t alignment, const Value& flags) {
  const bool loads = op == Op::masked_load || op == Op::masked_gather || op == Op::expandload;
  std::vector<ir::Value> arguments{where, flags};
  if (op != Op::expandload && op != Op::compressstore) arguments.insert(arguments.begin() + 1, word(alignment));
  arguments.insert(loads ? arguments.end() : arguments.begin(), data);
  // Most targets expand it to a branch for each lane.
  const int cost = data.type.scalable ? 4 : 2 + 5 * data.type.lanes;
  if (loads) return c.pure(ir::make_intrinsic(op, data.type, std::move(arguments)), cost);
  c.effect(ir::make_intrinsic(op, Type::none(), std::move(arguments)), cost);
  return {};
}

Value lane_flags(Context& c, const Bounds& guards, const Grid& grid) {
  const Type type = grid.of(Type::integer(1));
  const Value mask = guards.empty() ? c.number(type, 1) : c.mask(guards, grid);
  return mask.type.is_vector() ? mask : c.splat(mask, type);
}

Context::Context(const Case& emitted) : subject(emitted), schedule(emitted.schedule), vscale(assumed_vscale(emitted)) {}

Tensor Context::declare(std::string name, Memory::Role role, Element element, const Layout& layout) {
  if (layout.size > INT32_MAX) throw Refusal(fmt::format("the {} buffer is too large", name));
  return {&memories.emplace_back(Memory{std::move(name), role, element, layout}), layout};
}

int64_t Context::parameter_place(const std::vector<Bits>& table) {
  if (parameters_ == nullptr) parameters_ = declare("parameters", Memory::Role::parameters, Element::i64, {}).memory;
  std::string& content = parameters_->content;
  const std::string_view bytes(reinterpret_cast<const char*>(table.data()), table.size() * sizeof(Bits));
  spend(std::ssize(table) + std::ssize(content) / 256);
  size_t place = 0;
  while (place < content.size() && content.compare(place, bytes.size(), bytes) != 0) place += sizeof(Bits);
  if (place == content.size()) content += bytes;
  parameters_->layout.size = static_cast<int64_t>(content.size() / sizeof(Bits));
  return static_cast<int64_t>(place / sizeof(Bits));
}

Value Context::look_up(const std::vector<Bits>& table, const Index& index) {
  const int64_t place = parameter_place(table);
  return read(*parameters_, index + place, kIndexType);
}

Value Context::read_table(const std::vector<Bits>& table, Type element) {
  const int in_word = 64 / element.bits;
  std::vector<Bits> words(ceil_div(std::ssize(table), in_word));
  for (size_t i = 0; i < table.size(); ++i) words[i / in_word] |= table[i] << (i % in_word * element.bits);
  const int64_t place = parameter_place(words);
  return read(*parameters_, {place * in_word}, element.with_lanes(static_cast<int>(table.size())));
}

Memory& Context::mask_memory() {
  if (masks_ == nullptr) masks_ = declare("masks", Memory::Role::scratch, Element::u64, {}).memory;
  return *masks_;
}

Value Context::extent(int64_t value) {
  return schedule.dynamic ? look_up({static_cast<Bits>(value)}, {}) : number(kIndexType, value);
}

Value Context::read(Memory& memory, const Index& offset, Type type) {
  touch(memory, reach(*this, offset, type), type.bits / 8);
  const Value pointer = pointer_to(*this, memory, offset, type);
  if (schedule.cache == Schedule::Cache::prefetch && memory.role == Memory::Role::input &&
      !std::exchange(prefetched_, true)) {
    const Value ahead = pointer_to(*this, memory, offset * (type.bits / 8) + 256, Type::integer(8));
    effect(ir::make_intrinsic(Op::prefetch, Type::none(), {ahead, word(0), word(subject.seed % 4), word(1)}));
  }
  ir::Instruction load{.op = Op::load, .type = type, .operands = {pointer}, .metadata = cache_hint(*this, memory)};
  load.alignment = alignment_of(*this, offset, type);
  return memory.changing ? fresh(std::move(load)) : pure(std::move(load));
}

void Context::write(Memory& memory, const Index& offset, const Value& value) {
  touch(memory, reach(*this, offset, value.type), value.type.bits / 8);
  ir::Instruction store = ir::make_store(value, pointer_to(*this, memory, offset, value.type));
  store.alignment = alignment_of(*this, offset, value.type);
  store.metadata = cache_hint(*this, memory);
  effect(std::move(store), 1 + value.type.lanes * value.type.bits / 128);
}

}  // namespace convfuzz::gen
