// TypeLayout, of ir/whole/callable.hpp.
#include "ir/interpreter/machine.hpp"
#include "ir/whole/callable.hpp"

namespace convfuzz::ir {

struct TypeLayout::Tables {
  machine::Shapes shapes;
  Structs structs;

  void add_leaves(const Leaf& whole, size_t most, std::vector<Leaf>& all) {
    const machine::Shape& shape = shapes[whole.type];
    if (all.size() > most) machine::unsupported("too many");
    if (!shape.aggregate) return all.push_back(whole);
    const Type body = structs.resolve(whole.type);
    for (size_t index = 0; index < shape.members; ++index) {
      add_leaves({body.members()[body.kind == Type::Kind::array ? 0 : index], whole.offset + shape.member(index).offset,
                  fmt::format("{}, {}", whole.indices, index)},
                 most, all);
    }
  }
};

TypeLayout::TypeLayout(const Module& module, const Environment& environment)
    : tables_(new Tables{{module, environment}, Structs(module)}) {}

TypeLayout::~TypeLayout() = default;

std::optional<size_t> TypeLayout::bytes(Type type) const {
  std::optional<size_t> size;
  machine::attempt([&] { return size = tables_->shapes[type].bytes, 0; });
  return size;
}

std::optional<std::vector<Leaf>> TypeLayout::leaves(Type type, size_t most) const {
  std::vector<Leaf> all;
  const Interpretation end = machine::attempt([&] { return tables_->add_leaves({type}, most, all), 0; });
  return end.status == Interpretation::Status::returned ? std::optional(std::move(all)) : std::nullopt;
}

Type TypeLayout::first_lane(Type type) const {
  constexpr int deepest = 32;
  for (int depth = 0; depth < deepest; ++depth) {
    type = tables_->structs.resolve(type);
    if (type.is_numeric()) return type.element();
    if (type.kind == Type::Kind::pointer || type.members().empty()) break;
    type = type.members()[0];
  }
  return Type::integer(8);
}

}  // namespace convfuzz::ir
