#pragma once
#include "ir/model/module.hpp"

// What the parts of a module name, in what is modelled and in what is kept as text alike.
namespace convfuzz::ir {

/// Receives the names of globals, named types, comdats and metadata nodes. In text, locals may come too.
using OnName = std::function<void(Name)>;

void for_each_reference(const Function& function, const OnName& visit);
void for_each_reference(const Variable& variable, const OnName& visit);
void for_each_reference(const NamedType& type, const OnName& visit);
void for_each_reference(const Entity& entity, const OnName& visit);

/// The globals and functions that some instruction or initializer names.
Names referenced_globals(const Module& module);
bool uses_opaque_pointers(const Module& module);

/// One item of a metadata tuple.
struct NodeItem {
  Name node;                   ///< Set for another node,
  std::optional<Name> string;  ///< or this,
  Value value;                 ///< or this.
};

/// Reads the metadata tuples of a module as they are asked for.
class Nodes {
 public:
  explicit Nodes(const Module& module);
  /// Null when `node` is no tuple.
  const std::vector<NodeItem>* operator[](Name node);

 private:
  std::unordered_map<Name, std::string_view> texts_;
  std::unordered_map<Name, std::optional<std::vector<NodeItem>>> read_;
};

/// What stands between the quotes of a triple or a data layout.
std::string_view quoted_value(const Entity& entity);
/// Whether a data layout is little-endian with 64-bit pointers and natural alignments, as those of both targets are.
bool is_usual_layout(const Entity& layout);

}  // namespace convfuzz::ir
