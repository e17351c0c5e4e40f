#pragma once
#include "generator/functions/formula.hpp"
#include "generator/functions/writer.hpp"

namespace convfuzz::functions {

/// Writes a kernel with parameters of its own, and a caller that takes them all out of one piece of memory. The caller
/// is not optimized, so the compiler knows no more of the kernel's arguments than their attributes say.
class KernelWriter : public Writer {
 public:
  KernelWriter(ir::Module& into, const Dialect& of, Dice dice, std::string_view name);

  // Each of these adds a parameter.
  /// In a kernel without `noalias`, it may lie over an earlier array, a few elements off.
  Value array(Type element, size_t size);
  Value scalar(Type type);
  /// From 0 to `most`.
  Value count(Type type, int most);
  /// A constant or a parameter.
  Value invariant(Type type);

  /// Stores a value where it will be checked.
  void give(const Value& value);
  /// Adds both functions to the module, the caller last.
  void finish_with(const std::optional<Value>& result);

  const bool is_restricted;  ///< Whether its arrays are `noalias`.

 private:
  struct Region {
    Type element;
    size_t size;
    size_t alignment;
  };
  struct Argument {
    enum Kind : uint8_t { address, value, count } kind;
    Type type;
    size_t region;
    int most = 0;
    std::optional<size_t> shift_region;  ///< It holds how many elements the address is moved on by.
  };

  size_t region(Type element, size_t size, size_t alignment = 0);
  void write_caller(const ir::Function& kernel);

  const bool states_sizes_;
  std::vector<Region> regions_;
  std::vector<Argument> arguments_;
  std::optional<std::pair<Value, size_t>> results_;  ///< The parameter and the region of what is given.
};

/// Whether a function has the form of such a caller.
bool is_caller(const ir::Function& function);
/// Contents for the memory of such a module's caller, each in another style.
std::vector<std::string> draw_memories(const ir::Module& module, uint64_t seed);

}  // namespace convfuzz::functions
