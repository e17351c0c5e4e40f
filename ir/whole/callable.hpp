#pragma once
#include "ir/interpreter/interpreter.hpp"

// Makes a module callable with no knowledge of its signatures, and with nothing to link but mathematics and allocation.
namespace convfuzz::ir {

/// A function of the harness that calls one of the user's. It takes the address of a frame, from which it loads the
/// arguments and the module's variables, and in which it stores the result and those variables afterwards.
struct Entry {
  Name name;
  Name callee;
  std::vector<int64_t> offsets;    ///< Of each argument in the frame.
  std::vector<std::string> frame;  ///< The type of each value in it.
  bool is_public = true;           ///< The callee is not private to the module.
};

struct Callable {
  Module module;
  std::vector<Entry> entries;
  std::vector<std::string> obstacles;  ///< Why a function has no entry.

  /// Which entry stands at each place of the table that a caller finds them in.
  using Table = std::vector<std::optional<size_t>>;
  /// The module with no other entries.
  Module with_entries(const Table& table) const;
  /// Text to append to that, or to a copy of it.
  std::string entry_table(const Table& table) const;
};

/// A `main` is left out. Each callee that is not defined becomes a stub that keeps its last arguments as results, and
/// each variable that is not defined gets a definition.
Callable make_callable(const Module& module, const Environment& environment);

/// One number, pointer or vector in a value of any type.
struct Leaf {
  Type type;
  size_t offset = 0;
  std::string indices;  ///< As extractvalue takes them: ", 1, 0".
};

/// Sizes and offsets of a module's types.
class TypeLayout {
 public:
  TypeLayout(const Module& module, const Environment& environment);
  ~TypeLayout();
  /// Nothing for a type whose layout is not known.
  std::optional<size_t> bytes(Type type) const;
  /// Nothing for such a type, or when there are more than `most`.
  std::optional<std::vector<Leaf>> leaves(Type type, size_t most) const;
  /// The first number in it.
  Type first_lane(Type type) const;

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

/// `text` with these globals renamed.
std::string rename_globals(std::string_view text, const std::unordered_map<Name, Name>& names);
/// "@harness.ROLE.NAME" for "@NAME", also where that is quoted.
Name harness_name(std::string_view role, Name global);

}  // namespace convfuzz::ir
