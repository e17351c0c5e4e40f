#include "minimizer/passes/extract.hpp"

#include "support/text.hpp"

namespace convfuzz::passes {
namespace {

/// With these a function may be deleted unseen, or cannot be a declaration.
bool is_linkage(std::string_view word) {
  static constexpr std::string_view names[] = {"internal", "private", "linkonce",  "linkonce_odr",        "weak",
                                               "weak_odr", "hidden",  "protected", "available_externally"};
  return has(names, word);
}

ir::Function declaration_of(const ir::Function& function) {
  ir::Function declaration{function.name,    function.type, function.parameters, {}, function.prefix, {},
                           function.variadic};
  std::erase_if(declaration.prefix, is_linkage);
  for (ir::Operand& parameter : declaration.parameters) parameter.value.clear();
  return declaration;
}

/// The first half of a splat, or a widening shuffle: storing it would store undef.
bool has_undefined_lanes(const ir::Instruction& instruction) {
  if (instruction.verbatim || (instruction.opcode != "insertelement" && instruction.opcode != "shufflevector"))
    return false;
  const std::string& value = instruction.operands[instruction.opcode == "insertelement" ? 0 : 2].value;
  return ir::has_word(value, "undef") || ir::has_word(value, "poison");
}

}  // namespace

ir::Module with_definitions(const ir::Module& module, std::vector<ir::Function> definitions) {
  ir::Module result{module.entities, std::move(definitions)};
  ir::Names defined;
  for (ir::Function& function : result.functions) {
    std::erase_if(function.prefix, is_linkage);
    // A lone function must be free to change its signature, and must not count as a harness.
    if (result.functions.size() == 1) {
      bool recursive = false;
      ir::for_each_instruction(function, [&](const ir::Instruction& call) {
        recursive = recursive || (call.is_call() && call.operands[0].value == function.name);
      });
      if (recursive || function.is_harness()) {
        std::erase(function.suffix, "comdat");
        for (function.name = "@f";
             module.function(function.name) != nullptr || module.entity(function.name) != nullptr;) {
          function.name += 'f';
        }
      }
    }
    defined.insert(function.name);
  }
  for (const ir::Function& function : module.functions) {
    if (!defined.contains(function.name))
      result.functions.push_back(function.is_defined() ? declaration_of(function) : function);
  }
  // An alias must have a definition behind it.
  for (ir::Entity& entity : result.entities) {
    if (ir::has_word(entity.text, "alias") && contains(entity.text, ", ptr @"))
      entity.text = entity.name + " = external global i8";
  }
  ir::remove_unused_entities(result);
  return result;
}

bool is_passable(std::string_view type) {
  return !type.empty() && type != "void" && type != "token" && type != "x86_amx";
}

Body::Body(const ir::Function& function, bool opaque_pointers)
    : function_(function), opaque_pointers_(opaque_pointers), users_(function.size()) {
  for (const ir::Operand& parameter : function.parameters) parameters_[parameter.value] = &parameter;
  ir::for_each_instruction(function, [&](const ir::Instruction& instruction) {
    if (!instruction.name.empty()) positions_[instruction.name] = instructions_.size();
    instructions_.push_back(&instruction);
  });
  for (size_t user = 0; user < size(); ++user) {
    for (const ir::Operand& operand : instructions_[user]->operands) {
      if (const auto used = definition(operand)) users_[*used].push_back(user);
    }
  }
}

std::vector<std::shared_ptr<const Body>> Body::of(const ir::Module& module, size_t above, size_t most) {
  const bool opaque_pointers = ir::uses_opaque_pointers(module);
  std::vector<std::shared_ptr<const Body>> bodies;
  for (const ir::Function& function : module.functions) {
    if (function.size() <= above || function.size() > most) continue;
    bodies.push_back(std::make_shared<const Body>(function, opaque_pointers));
  }
  return bodies;
}

std::optional<size_t> Body::definition(const ir::Operand& operand) const {
  const auto found = positions_.find(operand.value);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

bool Body::is_movable(size_t position) const {
  const ir::Instruction& instruction = *instructions_[position];
  return instruction.is_call() || !(instruction.is_terminator() || instruction.is_debug_info() ||
                                    instruction.opcode == "phi" || instruction.opcode.ends_with("pad"));
}

std::optional<ir::Function> Body::flatten(const std::vector<size_t>& kept) const {
  ir::Function result{function_.name, "void", {}, {{function_.blocks[0].label}}};
  for (const std::string& word : function_.suffix) {
    if (!word.starts_with('!') && !word.starts_with("comdat") && !word.starts_with("personality"))
      result.suffix.push_back(word);
  }
  std::unordered_set<std::string_view> available;
  for (const size_t position : kept) {
    const ir::Instruction& instruction = *instructions_[position];
    for (const ir::Operand& operand : instruction.operands) {
      if (!operand.is_local() || !available.insert(operand.value).second) continue;
      if (const auto parameter = parameters_.find(operand.value); parameter != parameters_.end()) {
        std::string& attributes = result.parameters.emplace_back(*parameter->second).attributes;
        if (contains(attributes, "sret") || contains(attributes, "returned")) attributes.clear();
      } else if (const auto source = definition(operand)) {
        const std::string& type = operand.type.empty() ? instructions_[*source]->type : operand.type;
        if (!is_passable(type)) return std::nullopt;
        result.parameters.push_back({type, operand.value});
      }
    }
    ir::Instruction& copy = result.blocks[0].instructions.emplace_back(instruction);
    if (copy.opcode == "invoke") ir::drop_unwind(copy);
    if (copy.marker == "musttail") copy.marker.clear();
    // Blocks need not be written in the order in which they run, so a use may already have made this a parameter.
    if (!available.insert(instruction.name).second) copy.name.clear();
  }
  return result;
}

std::optional<ir::Function> Body::slice(const std::vector<size_t>& kept, size_t root) const {
  auto result = flatten(kept);
  if (!result) return std::nullopt;
  const ir::Instruction& last = *instructions_[root];
  const bool returns = !last.name.empty() && is_passable(last.type);
  if (returns) result->type = last.type;
  result->blocks[0].instructions.push_back(returns ? ir::make_return({{last.type, last.name}}) : ir::make_return());
  return result;
}

std::optional<ir::Function> Body::range(Chunk range) const {
  std::vector<size_t> kept;
  for (size_t position = range.begin; position < range.end; ++position) {
    if (is_movable(position)) kept.push_back(position);
  }
  auto result = flatten(kept);
  if (!result) return std::nullopt;
  ir::NameSource names(*result);
  auto& instructions = result->blocks[0].instructions;
  for (const size_t position : kept) {
    const ir::Instruction& source = *instructions_[position];
    if (!is_passable(source.type) || ir::is_pointer(ir::scalar_type(source.type)) || has_undefined_lanes(source))
      continue;
    const auto is_kept_user = [&](size_t user) { return user > position && user < range.end && is_movable(user); };
    if (std::ranges::all_of(users_[position], is_kept_user)) continue;
    result->parameters.push_back({opaque_pointers_ ? "ptr" : source.type + "*", names.derive(source.name, "out")});
    instructions.push_back(ir::make_store({source.type, source.name}, result->parameters.back()));
  }
  instructions.push_back(ir::make_return());
  ir::remove_dead_code(*result);
  ir::remove_unused_parameters(*result);
  return result;
}

}  // namespace convfuzz::passes
