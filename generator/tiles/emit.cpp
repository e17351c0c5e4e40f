// A tile as a function, and its inputs.
#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "generator/tiles/builder.hpp"
#include "ir/calls/values.hpp"
#include "ir/edit/edit.hpp"

namespace convfuzz::tile {
namespace {

/// Turns the offset of a step into a pointer.
void add_address(ir::Instruction& step, const Value& memory, std::vector<ir::Instruction>& body) {
  const auto add = [&](ir::Instruction instruction) {
    static thread_local std::vector<ir::Name> names;
    while (names.size() <= body.size()) names.emplace_back("%a" + std::to_string(names.size()));
    instruction.name = names[body.size()];
    return body.emplace_back(std::move(instruction)).result();
  };
  const auto cast = [&](const Value& pointer, Type pointee) {
    const Type type = Type::pointer_to(pointee);
    return pointer.type == type ? pointer : add({{}, Op::bitcast, type, {pointer}});
  };
  Value& address = step.operands[*address_operand(step.op)];
  const Type data = accessed_type(step);
  if (address.type.is_vector()) {
    const Value table = cast(memory, data.element());
    address = add({.op = Op::getelementptr,
                   .type = address.type.with_element(table.type),
                   .operands = {table, address},
                   .subject = data.element()});
    return;
  }
  const Bits offset = address.is_local() ? 1 : address.bits;
  if (step.alignment > 0) step.alignment = std::min(step.alignment, size_t{1} << std::countr_zero(offset | 64));
  const Value byte = offset == 0 ? memory
                                 : add({.op = Op::getelementptr,
                                        .type = memory.type,
                                        .operands = {memory, address},
                                        .subject = Type::integer(8)});
  address = cast(byte, step.op == Op::expandload || step.op == Op::compressstore ? data.element() : data);
}

}  // namespace

void emit(const Tile& tile, const Dialect& dialect, ir::Name name, ir::Module& module) {
  static const Value memory = Value::local(Type::pointer_to(Type::integer(8)), ir::Name("%memory"));
  static const ir::Name entry("%entry");
  std::vector<ir::Instruction> body;
  body.reserve(2 * tile.steps.size() + 1);
  for (ir::Instruction step : tile.steps) {
    if (address_operand(step.op)) add_address(step, memory, body);
    if (is_intrinsic(step.op)) {
      ir::rename_intrinsic(step, true);
      if (module.function(step.callee) == nullptr) module.functions.push_back(ir::declaration_for(step));
    }
    body.push_back(std::move(step));
  }
  body.push_back(ir::make_return());
  ir::Function& function = module.functions.emplace_back(ir::Function{name, Type::none(), {memory}});
  function.blocks.push_back({entry, std::move(body)});
  surround(function, dialect.setting);
  if (dialect.knows_vscale)
    function.attributes.emplace_back("vscale_range", fmt::format("({0},{0})", dialect.configuration.vscale()));
}

std::vector<std::string> draw_memories(const Tile& tile, const Dialect& dialect, uint64_t seed, size_t count) {
  using enum ir::Style;
  constexpr std::array styles{rich, random, extreme, small, narrow, tied, rich, sparse};
  Random noise(seed);
  const TileBuilder sizes(dialect, noise);
  size_t size = 0;
  for (const ir::Instruction& step : tile.steps) {
    const auto address = address_operand(step.op);
    if (!address) continue;
    const Value& offset = step.operands[*address];
    size = std::max(
        size, offset.kind == Value::Kind::number ? offset.bits + sizes.bytes_of(accessed_type(step)) : kTableBytes);
  }
  // What follows the last store is checked too.
  size = (size + 16 + 63) / 64 * 64;
  const std::vector<Bits> constants = ir::constants_of({.blocks = {{{}, tile.steps}}});
  std::vector<std::string> memories(count, std::string(size, '\0'));
  for (size_t index = 0; index < count; ++index) {
    char* bytes = memories[index].data();
    for (size_t at = 0; at < size; at += sizeof(Bits)) {
      const Bits bits = noise.next();
      std::memcpy(bytes + at, &bits, sizeof bits);
    }
    const ir::Style style = styles.at(index % styles.size());
    for (const ir::Instruction& step : tile.steps) {
      if (address_operand(step.op) != 0 || step.operands[0].kind != Value::Kind::number) continue;
      if (style == random && step.type.is_integer()) continue;
      const Type lane = step.type.bits > 64 || step.type.bits % 8 != 0 ? Type::integer(8) : step.type.element();
      const size_t begin = step.operands[0].bits, width = lane.bits / 8;
      for (size_t at = begin; at < begin + sizes.bytes_of(step.type); at += width) {
        const Bits bits = ir::draw_lane(lane, style, seed + index, at, constants);
        std::memcpy(bytes + at, &bits, width);
      }
    }
  }
  return memories;
}

Part part_of(const std::shared_ptr<const Tile>& tile, const std::shared_ptr<const Dialect>& dialect, uint64_t seed) {
  constexpr size_t trials = 8;
  static const ir::Name name("@tile");
  ir::Module module;
  emit(*tile, *dialect, name, module);
  Part part(
      std::move(module), [=](const ir::Module&) { return draw_memories(*tile, *dialect, seed, trials); },
      dialect->configuration, dialect->processor);
  // One that needs a helper for 16-bit floats keeps its whole function from being run.
  part.may_share_function = !dialect->short_float;
  return part;
}

std::optional<Part> defined_part_of(const Tile& tile, const Dialect& dialect, uint64_t seed) {
  if (tile.steps.empty()) return std::nullopt;
  Part part = part_of(std::make_shared<const Tile>(tile), std::make_shared<const Dialect>(dialect), seed);
  return part.trials().empty() ? std::nullopt : std::optional(std::move(part));
}

}  // namespace convfuzz::tile
