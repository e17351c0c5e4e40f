#pragma once
#include "ir/text/references.hpp"

// Edits that keep a module well formed. Each takes time linear in what it is given.
namespace convfuzz::ir {

using Replacements = std::unordered_map<Name, Value>;

/// Whether it stays even when its result is not used.
bool has_effect(const Instruction& instruction);
/// Replaces each use of a key by its value, through chains. The uses keep their types and attributes.
void replace_uses(Function& function, const Replacements& replacements);
/// The local names that some instruction uses.
Names used_names(const Function& function);
void remove_dead_code(Function& function);
void remove_unused_parameters(Function& function);
/// Removes unreachable blocks and needless phis, and joins blocks that always follow each other.
void simplify_control_flow(Function& function);
/// Makes a plain call of an invoke.
void drop_unwind(Instruction& invoke);
void drop_attributes(Attributes& attributes, std::initializer_list<Attr> kinds);

/// Removes the declarations, globals, types and metadata that no definition needs.
void remove_unused_entities(Module& module);
/// Without `main` and its helpers, and what only they use.
Module without_harness(Module program);
/// Dead code, unused parameters and unused entities, all at once.
void sweep(Module& module);
/// The declaration that a call needs.
Function declaration_for(const Instruction& call);
/// Declares each intrinsic as its calls use it.
void redeclare_intrinsics(Module& module);
/// Gives short names, in order, to the values and blocks of every function but the harness.
void tidy_names(Module& module);

/// Hands out local names that a function does not have yet.
class NameSource {
 public:
  explicit NameSource(const Function& function);
  /// `name` with `ending`, and a number if that is taken.
  Name derive(Name name, std::string_view ending);

 private:
  Names taken_;
};

}  // namespace convfuzz::ir
