#pragma once
#include <memory>

#include "ir/edit/edit.hpp"

// Makes functions of parts of functions.
namespace convfuzz::ir {

/// A module whose only definitions are `definitions`. The others of `module` are declared where they are needed.
Module with_definitions(const Module& module, std::vector<Function> definitions);

/// Whether a value of this type can be a parameter, be returned and be stored.
bool is_passable(Type type);

/// The type of a pointer to it, in a module of that dialect.
inline Type pointer_to(Type type, bool opaque_pointers) {
  return opaque_pointers ? Type::opaque_pointer() : Type::pointer_to(type);
}

/// The instructions of a function by their position, from which any set can be made a function of its own.
class Body {
 public:
  Body(const Function& function, bool opaque_pointers);

  /// One for each definition with more than `above` instructions, and at most `most`.
  static std::vector<std::shared_ptr<const Body>> of(const Module& module, size_t above, size_t most = SIZE_MAX);

  const Function& function() const { return function_; }
  size_t size() const { return instructions_.size(); }
  const Instruction& operator[](size_t position) const { return *instructions_[position]; }
  std::optional<size_t> definition(Name name) const;
  /// Whether it means anything in straight-line code.
  bool is_movable(size_t position) const;

  /// One block of the instructions at `kept`, which is sorted, that returns the result of the one at `root`.
  std::optional<Function> slice(const std::vector<size_t>& kept, size_t root) const;
  /// One block of the instructions at `kept`, which is sorted, that stores each result that is used elsewhere.
  std::optional<Function> part(const std::vector<size_t>& kept) const;
  /// The same for all that can be moved from `begin` to `end`.
  std::optional<Function> range(size_t begin, size_t end) const;
  /// The same for what the interpreter knows in one block. Without `addresses`, each is a parameter.
  std::optional<Function> block(size_t index, bool addresses = true) const;

 private:
  /// Without a terminator. What it needs from elsewhere becomes a parameter.
  std::optional<Function> flatten(const std::vector<size_t>& kept) const;

  const Function& function_;
  bool opaque_pointers_;
  std::vector<const Instruction*> instructions_;
  std::vector<size_t> block_starts_{0};
  std::vector<std::vector<size_t>> users_;
  std::unordered_map<Name, size_t> positions_;
  std::unordered_map<Name, const Value*> parameters_;
};

}  // namespace convfuzz::ir
