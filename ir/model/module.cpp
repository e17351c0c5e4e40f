#include "ir/model/module.hpp"

#include <algorithm>

namespace convfuzz::ir {

Type Function::signature() const {
  std::vector<Type> types(parameters.size());
  std::ranges::transform(parameters, types.begin(), &Value::type);
  return Type::function(type, std::move(types), variadic);
}

size_t Function::size() const {
  size_t count = 0;
  for (const Block& block : blocks) count += block.instructions.size();
  return count;
}

const Function* Module::function(Name name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

const Entity* Module::entity(Entity::Kind kind) const {
  const auto found = std::ranges::find(entities, kind, &Entity::kind);
  return found == entities.end() ? nullptr : &*found;
}

const Function* Module::main() const {
  const auto found = std::ranges::find_if(functions, &Function::is_main);
  return found != functions.end() && found->is_defined() ? &*found : nullptr;
}

Structs::Structs(const Module& module) {
  for (const NamedType& named : module.types) bodies_[named.name] = named.body;
}

Type Structs::resolve(Type type) const {
  const auto found = type.kind == Type::Kind::named ? bodies_.find(type.parts->name) : bodies_.end();
  return found == bodies_.end() ? type : found->second;
}

Type Structs::member(Type type, std::span<const Value> indices) const {
  for (const Value& index : indices) {
    type = resolve(type);
    const Bits field = type.kind == Type::Kind::structure ? index.bits : 0;
    const bool is_aggregate = type.kind == Type::Kind::structure || type.kind == Type::Kind::array;
    if (!type.is_vector() && (!is_aggregate || field >= type.members().size())) return Type::unknown();
    type = type.is_vector() ? type.element() : type.members()[field];
  }
  return type;
}

Type Structs::target(const Instruction& address) const {
  return member(address.subject, std::span(address.operands).subspan(std::min<size_t>(2, address.operands.size())));
}

}  // namespace convfuzz::ir
