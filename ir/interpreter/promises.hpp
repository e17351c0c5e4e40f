#pragma once
#include "ir/interpreter/memory.hpp"

// What attributes and metadata promise. Reading one that is not modelled stops the run, by its name.
namespace convfuzz::ir::machine {

/// About an argument, a result or a loaded value.
struct Promise {
  bool is_empty = true;
  bool noundef = false;
  bool nonnull = false;
  std::vector<std::pair<Bits, Bits>> ranges;  ///< It is in one of them. The ends are excluded, and may wrap.
  unsigned excluded_classes = 0;
  size_t alignment = 0;
  size_t dereferenceable = 0;
  size_t dereferenceable_or_null = 0;
  bool writable = false;
  bool returned = false;
  const Shape* by_value = nullptr;  ///< The callee gets a copy of this.
  std::vector<std::pair<size_t, size_t>> initialized;
  std::optional<Terms> terms;  ///< For a result, `exclusive` says that it is newly allocated.

  /// Makes poison of the lanes that break it, and throws for what is undefined at once.
  void apply(Lanes& value, const Shape& shape, Memory& memory) const;
};

/// What a function, or one call of it, promises.
struct Contract {
  bool is_empty = true;
  std::vector<Promise> arguments;
  Promise result;
  Effects effects;
  bool noreturn = false;
  bool norecurse = false;
  bool willreturn = false;
  bool nofree = false;
  bool speculatable = false;
  bool makes_no_poison = false;
  Flags flags = 0;  ///< For the float operations within.
  Name convention;  ///< Empty for that of C.
};

/// Only the C library's allocators may have the attributes that say so.
Contract read_contract(const Attributes& of_result, std::span<const Value> arguments, const Attributes& of_function,
                       Shapes& shapes, int vscale, bool is_library);

/// What the metadata of an instruction says.
struct Annotations {
  Promise result;
  Aliasing::ClaimId claim = 0;
  Name access_groups;
  bool invariant = false;
  bool approximate = false;
  /// The parts of a copy that `!tbaa.struct` gives types to.
  struct Field {
    size_t offset;
    size_t size;
    Aliasing::ClaimId claim;
  };
  std::vector<Field> fields;
};

Annotations read_annotations(const std::vector<Attachment>& metadata, Nodes& nodes, Aliasing& aliasing);

}  // namespace convfuzz::ir::machine
