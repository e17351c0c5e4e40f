#include "ir/edit/edit.hpp"

#include <fmt/format.h>

#include <variant>

#include "ir/text/cursor.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {

bool has_effect(const Instruction& instruction) {
  const Op op = instruction.op;
  if (instruction.verbatim || is_terminator(op) || op == Op::store || op == Op::call) return true;
  return is_intrinsic(op) ? instruction.type.is_void() : (instruction.flags & kVolatile) != 0;
}

void replace_uses(Function& function, const Replacements& replacements) {
  // Chains are shortened as they are walked. In unreachable code they can be cycles, so the walk is bounded.
  Replacements ends = replacements;
  for (auto& [name, end] : ends) {
    std::vector<Value*> path{&end};
    for (auto next = ends.find(end.name); next != ends.end() && path.size() <= ends.size();
         next = ends.find(next->second.name)) {
      path.push_back(&next->second);
    }
    for (Value* step : path) *step = *path.back();
  }
  for_each_instruction(function, [&](Instruction& instruction) {
    if (const auto found = ends.find(instruction.callee); found != ends.end() && found->second.name)
      instruction.callee = found->second.name;
    for (Value& operand : instruction.operands) {
      const auto found = ends.find(operand.name);
      if (found == ends.end()) continue;
      const Value& by = found->second;
      operand = {by.type, by.kind, operand.as_metadata, by.name, by.bits, by.contents, std::move(operand.attributes)};
    }
  });
}

Names used_names(const Function& function) {
  Names used;
  for_each_instruction(function,
                       [&](const Instruction& user) { for_each_use(user, [&](Name name) { used.insert(name); }); });
  return used;
}

void remove_dead_code(Function& function) {
  std::unordered_map<Name, const Instruction*> unused;
  std::vector<const Instruction*> pending;
  for_each_instruction(function, [&](const Instruction& instruction) {
    if (has_effect(instruction)) {
      pending.push_back(&instruction);
    } else {
      unused[instruction.name] = &instruction;
    }
  });
  while (!pending.empty()) {
    const Instruction* user = pending.back();
    pending.pop_back();
    for_each_use(*user, [&](Name name) {
      if (auto used = unused.extract(name)) pending.push_back(used.mapped());
    });
  }
  for (Block& block : function.blocks) {
    std::erase_if(block.instructions, [&](const Instruction& instruction) {
      return unused.contains(instruction.name) && !has_effect(instruction);
    });
  }
}

void remove_unused_parameters(Function& function) {
  const Names used = used_names(function);
  std::erase_if(function.parameters, [&](const Value& parameter) { return !used.contains(parameter.name); });
}

void drop_unwind(Instruction& invoke) {
  invoke.op = Op::call;
  invoke.operands.resize(invoke.operands.size() - 2);
}

void drop_attributes(Attributes& attributes, std::initializer_list<Attr> kinds) {
  std::erase_if(attributes, [&](const Attribute& attribute) { return has(kinds, attribute.kind); });
}

void remove_unused_entities(Module& module) {
  using Part = std::variant<const Entity*, const NamedType*, const Variable*, const Function*>;
  std::unordered_map<Name, Part> unused;
  std::vector<Part> pending;
  const auto consider = [&](const auto& parts, auto is_always_needed) {
    for (const auto& part : parts) {
      if (is_always_needed(part)) {
        pending.emplace_back(&part);
      } else {
        unused.emplace(part.name, &part);
      }
    }
  };
  // Numbered types must stay in sequence, and named metadata is never referred to.
  consider(module.entities,
           [](const Entity& entity) { return !entity.name || entity.kind == Entity::Kind::named_node; });
  consider(module.types, [](const NamedType& type) { return is_numbered(type.name.text()); });
  consider(module.variables, [](const Variable&) { return false; });
  consider(module.functions, [](const Function& function) { return function.is_defined(); });
  const OnName need = [&](Name name) {
    if (auto part = unused.extract(name)) pending.push_back(part.mapped());
  };
  while (!pending.empty()) {
    const Part part = pending.back();
    pending.pop_back();
    std::visit([&](const auto* one) { for_each_reference(*one, need); }, part);
  }
  const auto is_unused = [&](const auto& part) { return unused.contains(part.name); };
  std::erase_if(module.entities, is_unused);
  std::erase_if(module.types, is_unused);
  std::erase_if(module.variables, is_unused);
  std::erase_if(module.functions, is_unused);
}

void sweep(Module& module) {
  for (Function& function : module.functions) remove_dead_code(function);
  remove_unused_entities(module);
  const Names referenced = referenced_globals(module);
  for (Function& function : module.functions) {
    if (function.is_defined() && !referenced.contains(function.name)) remove_unused_parameters(function);
  }
}

Function declaration_for(const Instruction& call) {
  Function declaration{call.callee, call.type};
  for (const Value& argument : call.arguments())
    declaration.parameters.push_back({argument.as_metadata ? Type::metadata() : argument.type});
  return declaration;
}

void redeclare_intrinsics(Module& module) {
  Names seen;
  std::vector<Function> declarations;
  for_each_instruction(module, [&](const Instruction& call) {
    if (is_intrinsic(call.op) && !call.verbatim && call.subject == Type::unknown() && seen.insert(call.callee).second)
      declarations.push_back(declaration_for(call));
  });
  std::erase_if(module.functions, [&](const Function& function) { return seen.contains(function.name); });
  module.functions.insert(module.functions.end(), declarations.begin(), declarations.end());
  const Names referenced = referenced_globals(module);
  std::erase_if(module.functions, [&](const Function& function) {
    return function.is_intrinsic() && !referenced.contains(function.name);
  });
}

void tidy_names(Module& module) {
  for (Function& function : module.functions) {
    if (!function.is_defined() || function.is_harness()) continue;
    std::unordered_map<Name, Name> names;
    int pointers = 0, others = 0, blocks = 0, values = 0;
    const auto rename = [&](Name& name, const std::string& tidy) {
      Name& known = names[name];
      name = known = Name(tidy);
    };
    const auto numbered = [](const char* stem, int& count) { return stem + std::to_string(count++); };
    for (Value& parameter : function.parameters)
      rename(parameter.name, parameter.type.is_pointer() ? numbered("%p", pointers) : numbered("%a", others));
    for (Block& block : function.blocks)
      rename(block.label, &block == function.blocks.data() ? "%entry" : numbered("%block", blocks));
    for_each_instruction(function, [&](Instruction& instruction) {
      if (instruction.name) rename(instruction.name, numbered("%v", values));
    });
    for_each_instruction(function, [&](Instruction& instruction) {
      for_each_use(instruction, [&](Name& name) {
        if (const auto found = names.find(name); found != names.end()) name = found->second;
      });
    });
  }
}

NameSource::NameSource(const Function& function) {
  for (const Value& parameter : function.parameters) taken_.insert(parameter.name);
  for (const Block& block : function.blocks) taken_.insert(block.label);
  for_each_instruction(function, [&](const Instruction& instruction) { taken_.insert(instruction.name); });
}

Name NameSource::derive(Name name, std::string_view ending) {
  const std::string stem =
      fmt::format("{}.{}", name.is_local() && !name.text().ends_with('"') ? name.text() : "%x", ending);
  Name result(stem);
  for (size_t number = taken_.size(); !taken_.insert(result).second; ++number)
    result = Name(stem + std::to_string(number));
  return result;
}

Module without_harness(Module program) {
  // One that the rest still calls, such as a stub, stays declared.
  for (Function& function : program.functions) {
    if (!function.is_harness()) continue;
    function.blocks.clear();
    function.metadata.clear();
    drop_attributes(function.result_attributes, {Attr::linkage});
    drop_attributes(function.attributes, {Attr::personality, Attr::comdat});
  }
  remove_unused_entities(program);
  return program;
}

}  // namespace convfuzz::ir
