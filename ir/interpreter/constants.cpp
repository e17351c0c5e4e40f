// Evaluates constants, and lays out globals when they are first named.
#include <fmt/format.h>

#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir::machine {
namespace {

void append_undef(const Shape& shape, Lanes& value) {
  if (!shape.aggregate) value.insert(value.end(), shape.cells, Cell::undef(shape.lane.bits));
  for (size_t index = 0; shape.aggregate && shape.cells > 0 && index < shape.members; ++index) {
    append_undef(*shape.member(index).shape, value);
  }
}

void append_number(Bits bits, const Shape& shape, Lanes& value) {
  if (!shape.wide()) return value.push_back({bits});
  const Lanes limbs = wide_constant(std::to_string(static_cast<int64_t>(bits)), shape);
  value.insert(value.end(), limbs.begin(), limbs.end());
}

/// A comparison may not tell it from an equal one.
bool is_mergeable(const Attributes& attributes) { return find(attributes, Attr::unnamed_address) != nullptr; }

}  // namespace

Lanes Machine::constant(const Value& value) {
  using enum Value::Kind;
  const Nesting nesting(depth_);
  const Shape& shape = shapes[value.type];
  spend(shape.cells);
  Lanes lanes;
  const auto append = [&](const Lanes& part) { lanes.insert(lanes.end(), part.begin(), part.end()); };
  switch (value.kind) {
    case zero: lanes.resize(shape.cells); break;
    case poison: lanes.assign(shape.cells, kPoison); break;
    case undef: append_undef(shape, lanes); break;
    case Value::Kind::global: lanes = {{this->global(value.name)}}; break;
    case number: append_number(value.bits, shape, lanes); break;
    case digits: lanes = wide_constant(value.contents->text, shape); break;
    case Value::Kind::expression: lanes = this->expression(*value.contents->expression); break;
    case numbers:
      for (const Bits bits : value.contents->numbers) append_number(bits, *shape.member(0).shape, lanes);
      break;
    case bytes:
      for (const char byte : value.contents->text) lanes.push_back({static_cast<unsigned char>(byte)});
      break;
    case list:
      for (const Value& item : value.contents->items) append(constant(item));
      break;
    case splat:
      for (const Lanes lane = constant(value.contents->items.front()); !lane.empty() && lanes.size() < shape.cells;)
        append(lane);
      break;
    default: unsupported("the constant " + value.text().substr(0, 80));
  }
  if (lanes.size() != shape.cells) unsupported("a constant that does not fit " + value.type.text());
  if (!shape.aggregate) forget_nans(lanes, shape.lane);
  return lanes;
}

Lanes Machine::expression(const Instruction& instruction) {
  Routine routine;
  const Step step = prepare(instruction, routine);
  if (step.handler == nullptr || is_call(step.op)) unsupported("a constant " + step.name());
  std::vector<const Lanes*> operands;
  return compute(step, routine.registers, operands);
}

Bits Machine::place(const Variable& variable) {
  for (const Attribute& attribute : variable.attributes) {
    if (attribute.kind == Attr::unknown) unsupported(fmt::format("the attribute {}", attribute.key.text()));
  }
  read_annotations(variable.metadata, nodes, aliasing);
  const Shape& shape = shapes[variable.initial.type];
  Object& object = memory.allocate(Object::Home::global, shape.stride,
                                   variable.alignment > 0 ? variable.alignment : shape.alignment);
  globals_[variable.name] = object.address;
  if (variable.initial.kind == Value::Kind::zero &&
      !variable.initial.type.contains([](Type part) { return part.is_numeric() && part.bits % 8 != 0; })) {
    std::ranges::fill(object.bytes, Byte{0, 0});
  } else {
    const Lanes initial = variable.initial.kind == Value::Kind::none
                              ? Lanes{{memory.allocate(Object::Home::global, 0, 8).address}}
                              : constant(variable.initial);
    if (initial.size() != shape.cells) unsupported(fmt::format("the type of {}", variable.name.text()));
    // It is no access of the call that first names the variable.
    const auto restrictions = std::exchange(memory.restrictions, {});
    const Aliasing::ClaimId claim = aliasing.suspend();
    memory.store({object.address}, shape, initial, 1);
    object.marks.clear();
    aliasing.restore(claim);
    memory.restrictions = restrictions;
  }
  object.usage = {};
  object.writable = !variable.constant;
  object.mergeable = variable.constant && is_mergeable(variable.attributes);
  return object.address;
}

bool Machine::has_changed_variables() {
  return std::ranges::any_of(globals_,
                             [&](const auto& entry) { return memory.find(entry.second)->usage.stored.has_value(); });
}

Bits Machine::global(Name name) {
  if (const auto found = globals_.find(name); found != globals_.end()) return found->second;
  if (const auto found = variables_.find(name); found != variables_.end()) {
    if (found->second->initial.kind != Value::Kind::none || is_stream(name)) return place(*found->second);
  }
  const auto found = functions_.find(name);
  if (found == functions_.end() || !found->second->is_defined())
    unsupported(fmt::format("the address of {}", name.text()));
  Object& object = memory.allocate(Object::Home::global, 1, 1);
  object.function = found->second;
  object.writable = false;
  object.mergeable = is_mergeable(found->second->attributes);
  return globals_[name] = object.address;
}

}  // namespace convfuzz::ir::machine
