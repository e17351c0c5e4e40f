#pragma once
#include <memory>

#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

class MappedFile;

/// The functions of one libLLVM. Their bounds come from its table for unwinding, which a stripped one has too.
class FunctionTable {
 public:
  explicit FunctionTable(const Toolchain& toolchain);
  ~FunctionTable();

  /// Whether the library has its full symbol table, with the functions that it does not export.
  static bool has_names(const Toolchain& toolchain);

  /// The start of the function around an address, which stands for the function below.
  uint32_t start_of(uint32_t address) const;
  /// How many other functions call it directly. A helper has many.
  uint32_t callers(uint32_t function) const;
  /// Without parameters, and the same for all the clones and parts that a compiler has made of it. One that a stripped
  /// library does not export goes by its address and an exported neighbour.
  std::string name(uint32_t function) const;

 private:
  std::unique_ptr<MappedFile> file_;
  bool is_stripped_ = false;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> callers_;
  std::vector<std::pair<uint32_t, const char*>> symbols_;
};

}  // namespace convfuzz
