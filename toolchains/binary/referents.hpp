#pragma once
#include <span>
#include <unordered_map>

#include "toolchains/binary/elf.hpp"

namespace convfuzz {

/// Tells what lies at an address of a linked file with symbols, by a number that is the same in another build.
class Referents {
 public:
  explicit Referents(const Elf& elf);

  /// That of a symbol. The clones and parts that a compiler makes of a function have the function's.
  static uint64_t key_of(std::string_view name);

  /// A function goes by its name, also through a stub or the table of offsets. A variable goes by its name and the
  /// offset, and a constant by its content too. 0 for what has no symbol.
  uint64_t at(uint64_t address) const;
  /// Whether a number in the code may be an address, as only in a program that is not position independent.
  bool may_be_address(uint64_t number) const { return number >= fixed_.first && number < fixed_.second; }

  struct Function {
    uint64_t key;
    Elf64_Sym symbol;
  };
  /// Ascending, with one name for each.
  std::span<const Function> functions() const { return functions_; }

 private:
  struct Extent {
    uint64_t start;
    uint64_t size;
    uint64_t identity;
    bool is_data;
  };

  void add_symbols(const Elf& elf, const Elf64_Shdr& table);
  void add_relocations(const Elf& elf, const Elf64_Shdr& section);

  std::vector<Extent> extents_;
  std::vector<Function> functions_;
  std::unordered_map<uint64_t, uint64_t> exact_;  ///< The starts of functions, stubs, and slots of the table.
  std::pair<uint64_t, uint64_t> fixed_;
};

}  // namespace convfuzz
