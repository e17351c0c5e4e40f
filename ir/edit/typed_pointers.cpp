// use_typed_pointers, of ir/edit/portable.hpp.
#include <algorithm>

#include "ir/edit/edit.hpp"
#include "ir/edit/portable.hpp"

namespace convfuzz::ir {
namespace {

using Types = std::unordered_map<Name, Type>;
constexpr Type kByte = Type::integer(8);

bool is_plain_pointer(Type type) { return type.element() == Type::opaque_pointer(); }
Type pointing_to(Type shape, Type pointee) { return shape.with_element(Type::pointer_to(pointee)); }

/// A pointer that nothing gives a better type points to bytes.
Type with_byte_pointers(Type type) {
  return type.transformed([](Type part) { return is_plain_pointer(part) ? pointing_to(part, kByte) : part; });
}

/// The type that the pointer operand at `index` must have.
Type required_type(const Instruction& user, size_t index) {
  Type pointee = kByte;
  if (user.op == Op::load || user.op == Op::masked_load) pointee = user.type;
  if ((user.op == Op::store || user.op == Op::masked_store) && index == 1) pointee = user.operands[0].type;
  if (user.op == Op::masked_gather || user.op == Op::expandload) pointee = user.type.element();
  if (user.op == Op::masked_scatter || user.op == Op::compressstore) pointee = user.operands[0].type.element();
  if (user.op == Op::getelementptr) pointee = user.subject;
  return pointing_to(user.operands[index].type, with_byte_pointers(pointee));
}

/// Gives each pointer of one function the type of its definition, and casts it where a use needs another.
class PointerTyper {
 public:
  PointerTyper(Function& function, const Structs& structs, const Types& globals, bool fixed_signature)
      : function_(function), globals_(globals), names_(function) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      if (!is_plain_pointer(instruction.type)) return;
      Type pointee = instruction.op == Op::alloca ? instruction.subject : kByte;
      if (instruction.op == Op::getelementptr) pointee = structs.target(instruction);
      types_[instruction.name] = pointing_to(instruction.type, with_byte_pointers(pointee));
    });
    // A parameter that no caller constrains takes the type of its first use, which saves a cast.
    for_each_instruction(function, [&](const Instruction& user) {
      for (size_t index = 0; index < user.operands.size() && !fixed_signature; ++index) {
        const Value& operand = user.operands[index];
        if (operand.is_local() && is_plain_pointer(operand.type))
          types_.emplace(operand.name, required_type(user, index));
      }
    });
    for (Value& parameter : function.parameters) {
      parameter.type = types_.emplace(parameter.name, with_byte_pointers(parameter.type)).first->second;
    }
    function.type = with_byte_pointers(function.type);
  }

  void run() {
    std::unordered_map<Name, std::vector<Instruction>> edge_casts;
    for (Block& block : function_.blocks) {
      std::vector<Instruction> typed;
      for (Instruction& instruction : block.instructions) {
        for (size_t index = 0; index < instruction.operands.size() && !instruction.verbatim; ++index) {
          const bool on_edge = instruction.op == Op::phi && index % 2 == 0;
          type_operand(instruction, index, on_edge ? edge_casts[instruction.operands[index + 1].name] : typed);
        }
        instruction.type =
            is_plain_pointer(instruction.type) ? types_[instruction.name] : with_byte_pointers(instruction.type);
        instruction.subject = with_byte_pointers(instruction.subject);
        rename_intrinsic(instruction, false);
        typed.push_back(std::move(instruction));
      }
      block.instructions = std::move(typed);
    }
    for (Block& block : function_.blocks) {
      const auto& casts = edge_casts[block.label];
      if (!block.instructions.empty())
        block.instructions.insert(block.instructions.end() - 1, casts.begin(), casts.end());
    }
  }

 private:
  void type_operand(Instruction& user, size_t index, std::vector<Instruction>& casts) {
    Value& operand = user.operands[index];
    if (!is_plain_pointer(operand.type)) {
      operand.type = with_byte_pointers(operand.type);
      return;
    }
    operand.type = required_type(user, index);
    const Types& known = operand.is_local() ? types_ : globals_;
    const auto actual = known.find(operand.name);
    if (actual == known.end() || actual->second == operand.type) return;
    Instruction cast{{}, Op::bitcast, operand.type, {{actual->second, operand.kind, false, operand.name}}};
    if (operand.is_local()) {
      operand.name = cast.name = names_.derive(operand.name, "cast");
      casts.push_back(std::move(cast));
      return;
    }
    Attributes attributes = std::move(operand.attributes);
    operand = Value::expression(std::move(cast));
    operand.attributes = std::move(attributes);
  }

  Function& function_;
  const Types& globals_;
  NameSource names_;
  Types types_;
};

bool calls_through_pointer(const Module& module) {
  bool found = false;
  for_each_instruction(module, [&](const Instruction& call) { found = found || call.callee.is_local(); });
  return found;
}

}  // namespace

void use_typed_pointers(Module& module) {
  if (!uses_opaque_pointers(module) || calls_through_pointer(module)) return;
  Module typed = module;
  Types globals;
  for (NamedType& named : typed.types) named.body = with_byte_pointers(named.body);
  for (Variable& variable : typed.variables) {
    bool names_a_global = false;
    variable.initial = variable.initial.transformed([&](Value part) {
      names_a_global = names_a_global || part.kind == Value::Kind::global;
      part.type = with_byte_pointers(part.type);
      return part;
    });
    if (names_a_global) return;
    globals[variable.name] = Type::pointer_to(variable.initial.type);
  }
  for (const Function& function : typed.functions)
    globals[function.name] = Type::pointer_to(with_byte_pointers(function.signature()));
  const Structs structs(typed);
  const Names referenced = referenced_globals(typed);
  for (Function& function : typed.functions) {
    if (function.is_defined()) {
      PointerTyper(function, structs, globals, referenced.contains(function.name)).run();
      continue;
    }
    function.type = with_byte_pointers(function.type);
    for (Value& parameter : function.parameters) parameter.type = with_byte_pointers(parameter.type);
  }
  redeclare_intrinsics(typed);
  if (!uses_opaque_pointers(typed)) module = std::move(typed);
}

}  // namespace convfuzz::ir
