#pragma once
#include <unordered_map>

#include "ir/syntax.hpp"

// A light model of a module in the text of any LLVM from 6. Linking LLVM would tie it to the dialect of one version.
namespace convfuzz::ir {

struct Instruction {
  std::string name;  ///< "%x", or empty when there is no result or no use of it.
  std::string opcode;
  std::string type;  ///< Of the result: "void" for none, and empty when it is unknown.
  /// Labels are operands too. A call starts with its callee, which has no type. A phi has pairs of value and label.
  std::vector<Operand> operands;
  std::vector<std::string> flags;  ///< The words after the opcode, with the predicate of a comparison last.
  std::string subject;             ///< The type that alloca or getelementptr names, or a call's explicit signature.
  std::string suffix;              ///< ", align 4", " #0", or the indices of extractvalue.
  std::string metadata;            ///< ", !tbaa !3"
  std::string marker;              ///< "tail", "musttail" or "notail".
  /// Not understood. Its operands are then the local names in it, each with the text before it as `attributes`.
  bool verbatim = false;

  bool is_terminator() const;
  bool is_cast() const;
  bool is_binary() const;
  bool is_call() const { return !verbatim && (opcode == "call" || opcode == "invoke"); }
  /// A debug record, or a call of `llvm.dbg.*` in older IR.
  bool is_debug_info() const;
  /// The name of the intrinsic that it calls, without type suffixes, or else empty.
  std::string intrinsic() const { return is_call() ? intrinsic_name(operands[0].value) : std::string(); }
  std::string text() const;
};

struct Block {
  std::string label;  ///< "%entry"
  std::vector<Instruction> instructions;
};

struct Function {
  std::string name;  ///< "@conv2d"
  std::string type;  ///< What it returns.
  std::vector<Operand> parameters;
  std::vector<Block> blocks;        ///< None in a declaration.
  std::vector<std::string> prefix;  ///< Linkage, calling convention and the attributes of the result.
  std::vector<std::string> suffix;  ///< Attributes, personality and metadata.
  bool variadic = false;

  bool is_defined() const { return !blocks.empty(); }
  /// Whether it is `main`, or one of the helpers that emit_main gives it.
  bool is_harness() const;
  size_t size() const;
};

/// A line outside the functions.
struct Entity {
  std::string name;  ///< What it defines: "@table", "%struct.tensor", "#0", "!7". Empty for a triple and the like.
  std::string text;
};

struct Module {
  std::vector<Entity> entities;
  std::vector<Function> functions;

  const Function* function(std::string_view name) const;
  const Entity* entity(std::string_view name) const;
  /// The attributes of a function, with its groups written out.
  std::vector<std::string> attributes(const Function& function) const;
  std::string text() const;
};

/// A global variable's line, taken apart.
struct Variable {
  Operand initial;  ///< Its value is empty when it is defined elsewhere.
  bool constant = false;
  size_t alignment = 0;
};

/// Never fails: what it does not understand it keeps as text. Numbered values get names, so that any can be deleted.
Module parse_module(std::string_view text);
/// The result of getelementptr or extractvalue has no type yet; parse_module finds those.
Instruction parse_instruction(std::string_view line);
std::optional<Variable> parse_variable(const Entity& entity);
/// The number after "align" in a suffix or a list of attributes, or 0.
size_t stated_alignment(std::string_view text);

/// The bodies of a module's named structs.
class Structs {
 public:
  explicit Structs(const Module& module);
  /// `type`, or its body when it is a name.
  std::string_view resolve(std::string_view type) const;
  /// The type at `index` in an aggregate or vector, or empty.
  std::string member(std::string_view type, std::string_view index) const;
  /// The type that a getelementptr points to.
  std::string target(const Instruction& address) const;

 private:
  std::unordered_map<std::string, std::string> bodies_;
};

/// Calls `visit` on each instruction of a function, or of every function of a module.
template <class Owner, class Visit>
void for_each_instruction(Owner& owner, Visit&& visit) {
  if constexpr (requires { owner.functions; }) {
    for (auto& function : owner.functions) for_each_instruction(function, visit);
  } else {
    for (auto& block : owner.blocks) {
      for (auto& instruction : block.instructions) visit(instruction);
    }
  }
}

}  // namespace convfuzz::ir
