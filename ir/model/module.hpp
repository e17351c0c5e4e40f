#pragma once
#include <unordered_map>

#include "ir/model/instruction.hpp"

// The model of a module, for the text of any LLVM from 6. Linking LLVM would tie it to the dialect of one version.
// Groups of attributes are written out where they are used, and numbered values have names, so that any can be deleted.
namespace convfuzz::ir {

/// The names of what convfuzz adds to a module, other than `main`, start with this.
constexpr std::string_view kHarnessPrefix = "harness.";
bool is_harness_name(Name name);
/// The functions of a harness that call a user's whole functions are numbered after this.
constexpr std::string_view kEntryPrefix = "@harness.entry";
/// The function of a harness that puts a buffer before an unmapped page.
inline Name guard_name() { return Name("@harness.guard"); }

/// `bytes` as the initializer of an array of i8.
std::string byte_array(std::string_view bytes);

struct Block {
  Name label;
  std::vector<Instruction> instructions;
};

struct Function {
  Name name;
  Type type = Type::none();  ///< What it returns.
  std::vector<Value> parameters;
  std::vector<Block> blocks;     ///< None in a declaration.
  Attributes result_attributes;  ///< With its linkage and calling convention.
  Attributes attributes;
  bool variadic = false;
  std::vector<Attachment> metadata;

  bool is_defined() const { return !blocks.empty(); }
  bool is_main() const;
  /// Whether it is `main`, or one of the helpers that emit_main gives it.
  bool is_harness() const;
  bool is_intrinsic() const;
  Type signature() const;
  size_t size() const;
};

struct Variable {
  /// The lists that LLVM itself reads.
  enum class Role : uint8_t { data, constructors, destructors, kept };

  Name name;
  Value initial;  ///< Only a type when it is defined elsewhere.
  Attributes attributes;
  bool constant = false;
  size_t alignment = 0;
  Attributes placement;  ///< What follows the initializer: a section, a comdat.
  std::vector<Attachment> metadata;

  Role role() const;
};

struct NamedType {
  Name name;
  Type body;
};

/// Any other line outside the functions, as text.
struct Entity {
  enum class Kind : uint8_t { source_name, triple, layout, assembly, comdat, alias, node, named_node, unknown };

  Kind kind;
  Name name;  ///< What it defines, if anything.
  std::string text;
};

struct Module {
  std::vector<Entity> entities;
  std::vector<NamedType> types;
  std::vector<Variable> variables;
  std::vector<Function> functions;

  const Function* function(Name name) const;
  const Entity* entity(Entity::Kind kind) const;
  /// The definition of `main`, or null.
  const Function* main() const;
  std::string text() const;
};

/// Never fails: what it does not understand it keeps as text.
Module parse_module(std::string_view text);
/// Gives `visit` each definition as it has been read. The result has their bodies only as `visit` leaves them.
Module parse_module(std::string_view text, const std::function<void(Function&)>& visit);

/// The bodies of a module's named structs.
class Structs {
 public:
  explicit Structs(const Module& module);
  /// `type`, or its body when it is a name.
  Type resolve(Type type) const;
  /// The type that `indices` lead to in an aggregate or vector. It may be unknown.
  Type member(Type type, std::span<const Value> indices) const;
  /// The type that a getelementptr points to.
  Type target(const Instruction& address) const;

 private:
  std::unordered_map<Name, Type> bodies_;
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
