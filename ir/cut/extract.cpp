#include "ir/cut/extract.hpp"

#include "ir/interpreter/interpreter.hpp"

namespace convfuzz::ir {
namespace {

Function declaration_of(const Function& function) {
  Function declaration{function.name, function.type, {}, {}, function.result_attributes, {}, function.variadic};
  drop_attributes(declaration.result_attributes, {Attr::linkage});
  for (const Value& parameter : function.parameters)
    declaration.parameters.push_back({.type = parameter.type, .attributes = parameter.attributes});
  return declaration;
}

/// The first half of a splat, or a widening shuffle: storing it would store undef.
bool has_undefined_lanes(const Instruction& instruction) {
  if (!instruction.is(Op::insertelement) && !instruction.is(Op::shufflevector)) return false;
  bool found = false;
  instruction.operands[instruction.op == Op::insertelement ? 0 : 2].for_each_part(
      [&](const Value& part) { found = found || part.is_undefined(); });
  return found;
}

/// A lone function must be free to change its signature, and must not count as a harness.
void set_free(Function& function, const Module& module) {
  bool recursive = false;
  for_each_instruction(function,
                       [&](const Instruction& call) { recursive = recursive || call.callee == function.name; });
  if (!recursive && !function.is_harness()) return;
  drop_attributes(function.attributes, {Attr::comdat});
  const auto is_taken = [&](Name name) {
    return module.function(name) != nullptr || std::ranges::count(module.variables, name, &Variable::name) > 0;
  };
  for (std::string name = "@f"; is_taken(function.name = Name(name));) name += 'f';
}

}  // namespace

Module with_definitions(const Module& module, std::vector<Function> definitions) {
  Module result{module.entities, module.types, module.variables, std::move(definitions)};
  if (result.functions.size() == 1) set_free(result.functions.front(), module);
  Names defined;
  for (Function& function : result.functions) {
    drop_attributes(function.result_attributes, {Attr::linkage});
    defined.insert(function.name);
  }
  for (const Function& function : module.functions) {
    if (!defined.contains(function.name))
      result.functions.push_back(function.is_defined() ? declaration_of(function) : function);
  }
  // An alias must have a definition behind it.
  std::erase_if(result.entities, [&](const Entity& entity) {
    const bool is_alias = entity.kind == Entity::Kind::alias && uses_opaque_pointers({{entity}});
    if (is_alias) result.variables.push_back({entity.name, {Type::integer(8)}, {Attribute("external")}});
    return is_alias;
  });
  remove_unused_entities(result);
  return result;
}

bool is_passable(Type type) {
  return !type.is_void() && type != Type::unknown() && type.kind != Type::Kind::register_only;
}

Body::Body(const Function& function, bool opaque_pointers)
    : function_(function), opaque_pointers_(opaque_pointers), users_(function.size()) {
  for (const Value& parameter : function.parameters) parameters_[parameter.name] = &parameter;
  for_each_instruction(function, [&](const Instruction& instruction) {
    if (instruction.name) positions_[instruction.name] = instructions_.size();
    instructions_.push_back(&instruction);
  });
  for (const Block& each : function.blocks) block_starts_.push_back(block_starts_.back() + each.instructions.size());
  for (size_t user = 0; user < size(); ++user) {
    for_each_use(*instructions_[user], [&](Name name) {
      if (const auto used = definition(name)) users_[*used].push_back(user);
    });
  }
}

std::vector<std::shared_ptr<const Body>> Body::of(const Module& module, size_t above, size_t most) {
  const bool opaque_pointers = uses_opaque_pointers(module);
  std::vector<std::shared_ptr<const Body>> bodies;
  for (const Function& function : module.functions) {
    if (function.size() <= above || function.size() > most) continue;
    bodies.push_back(std::make_shared<const Body>(function, opaque_pointers));
  }
  return bodies;
}

std::optional<size_t> Body::definition(Name name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

bool Body::is_movable(size_t position) const {
  const Op op = instructions_[position]->op;
  return instructions_[position]->is(Op::invoke) ||
         !(is_terminator(op) || is_debug_info(op) || op == Op::phi || is_pad(op));
}

std::optional<Function> Body::flatten(const std::vector<size_t>& kept) const {
  Function result{.name = function_.name, .blocks = {{function_.blocks[0].label}}, .attributes = function_.attributes};
  drop_attributes(result.attributes, {Attr::comdat, Attr::personality});
  Names available;
  bool possible = true;
  for (const size_t position : kept) {
    Instruction& copy = result.blocks[0].instructions.emplace_back(*instructions_[position]);
    if (copy.op == Op::invoke) drop_unwind(copy);
    copy.flags &= ~kMustTail;
    for_each_use(copy, [&](Name name) {
      if (!available.insert(name).second) return;
      if (const auto parameter = parameters_.find(name); parameter != parameters_.end()) {
        drop_attributes(result.parameters.emplace_back(*parameter->second).attributes, {Attr::sret, Attr::returned});
      } else if (const auto source = definition(name)) {
        const auto use = std::ranges::find(copy.operands, name, &Value::name);
        result.parameters.push_back(
            Value::local(copy.verbatim || use == copy.operands.end() ? instructions_[*source]->type : use->type, name));
        possible = possible && is_passable(result.parameters.back().type);
      }
    });
    // Blocks need not be written in the order in which they run, so a use may already have made this a parameter.
    if (!available.insert(copy.name).second) copy.name = {};
  }
  return possible ? std::optional(std::move(result)) : std::nullopt;
}

std::optional<Function> Body::slice(const std::vector<size_t>& kept, size_t root) const {
  auto result = flatten(kept);
  if (!result) return std::nullopt;
  const Instruction& last = *instructions_[root];
  const bool returns = last.name && is_passable(last.type);
  if (returns) result->type = last.type;
  result->blocks[0].instructions.push_back(returns ? make_return(last.result()) : make_return());
  return result;
}

std::optional<Function> Body::range(size_t begin, size_t end) const {
  std::vector<size_t> kept;
  for (size_t position = begin; position < end; ++position) {
    if (is_movable(position)) kept.push_back(position);
  }
  return part(kept);
}

std::optional<Function> Body::block(size_t index, bool addresses) const {
  std::vector<size_t> kept;
  for (size_t position = block_starts_[index]; position < block_starts_[index + 1]; ++position) {
    const Instruction& instruction = *instructions_[position];
    if (is_movable(position) && is_self_contained(instruction) && (addresses || !instruction.type.is_pointer()))
      kept.push_back(position);
  }
  return part(kept);
}

std::optional<Function> Body::part(const std::vector<size_t>& kept) const {
  auto result = flatten(kept);
  if (!result) return std::nullopt;
  NameSource names(*result);
  auto& instructions = result->blocks[0].instructions;
  for (const size_t position : kept) {
    const Instruction& source = *instructions_[position];
    if (!is_passable(source.type) || source.type.kind == Type::Kind::pointer || has_undefined_lanes(source)) continue;
    const auto is_kept_user = [&](size_t user) { return user > position && std::ranges::binary_search(kept, user); };
    if (std::ranges::all_of(users_[position], is_kept_user)) continue;
    result->parameters.push_back(
        Value::local(pointer_to(source.type, opaque_pointers_), names.derive(source.name, "out")));
    instructions.push_back(make_store(source.result(), result->parameters.back()));
  }
  instructions.push_back(make_return());
  remove_dead_code(*result);
  remove_unused_parameters(*result);
  return result;
}

}  // namespace convfuzz::ir
