#pragma once
#include "toolchains/coverage/images.hpp"

namespace convfuzz {

/// The functions of one LLVM. Their bounds come from the tables for unwinding, which a stripped build has too.
class FunctionTable {
 public:
  explicit FunctionTable(const Toolchain& toolchain);

  /// Whether it has its full symbol table, with the functions that it does not export.
  static bool has_names(const Toolchain& toolchain);

  /// The start of the function around an address, which stands for the function below.
  uint32_t start_of(uint32_t address) const;
  /// How many other functions call it directly. A helper has many.
  uint32_t callers(uint32_t function) const;
  /// Without parameters, and the same for all the clones and parts that a compiler has made of it. One that a stripped
  /// library does not export goes by its address and an exported neighbour.
  std::string name(uint32_t function) const;
  /// As a Job's `disabled` names it.
  std::string place_of(uint32_t function) const;

 private:
  struct Symbol {
    uint32_t start;
    const char* name;
  };

  Toolchain toolchain_;
  std::vector<CodeFile> images_;
  bool is_stripped_ = false;
  std::vector<uint32_t> starts_;
  mutable std::vector<uint32_t> callers_;  ///< Counted when first asked for.
  std::vector<Symbol> symbols_;
};

}  // namespace convfuzz
