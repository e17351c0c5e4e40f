#include "ir/text/references.hpp"

#include "ir/text/reader.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

/// Walks the types, the texts and the names of a part of a module.
struct Walker {
  std::function<void(Type)> on_type;
  std::function<void(std::string_view)> on_text;
  OnName on_name;

  void operator()(Type type) const {
    if (!type.is_numeric()) on_type(type);
  }
  void operator()(const Attribute& attribute) const {
    if (attribute.argument && !attribute.is_quoted()) on_text(attribute.argument.text());
  }
  void operator()(const Attachment& attachment) const {
    is_numbered(attachment.node.text()) ? on_name(attachment.node) : on_text(attachment.node.text());
  }
  template <class Item>
  void operator()(const std::vector<Item>& items) const {
    for (const Item& item : items) (*this)(item);
  }
  template <class... Parts>
  void all(const Parts&... parts) const {
    ((*this)(parts), ...);
  }
  void operator()(const Value& value) const {
    all(value.type, value.attributes);
    if (value.kind == Value::Kind::global) on_name(value.name);
    if (!value.contents) return;
    if (value.kind == Value::Kind::verbatim) on_text(value.contents->text);
    if (value.contents->expression) (*this)(*value.contents->expression);
    (*this)(value.contents->items);
  }
  void operator()(const Instruction& instruction) const {
    all(instruction.type, instruction.subject, instruction.operands, instruction.attributes, instruction.metadata);
    if (instruction.callee && !instruction.callee.is_local()) on_name(instruction.callee);
    if (!instruction.verbatim) return;
    for (const std::string& piece : *instruction.verbatim) on_text(piece);
    for_each_use(instruction, on_name);  // Some may be types.
  }
  void operator()(const Function& function) const {
    all(function.type, function.parameters, function.attributes, function.metadata);
    for (const Block& block : function.blocks) (*this)(block.instructions);
    own_comdat(function.name, function.attributes);
  }
  void operator()(const Variable& variable) const {
    all(variable.initial, variable.placement, variable.metadata);
    own_comdat(variable.name, variable.placement);
  }
  void operator()(const NamedType& named) const { (*this)(named.body); }
  void operator()(const Entity& entity) const {
    on_text(std::string_view(entity.text).substr(std::min(entity.name.text().size(), entity.text.size())));
    if (entity.kind == Entity::Kind::unknown && entity.name) on_name(comdat_of(entity.name));
  }

  static Name comdat_of(Name owner) { return Name("$" + std::string(owner.text().substr(1))); }
  void own_comdat(Name owner, const Attributes& attributes) const {
    if (find(attributes, Attr::comdat) != nullptr) on_name(comdat_of(owner));
  }
};

Walker finding_names(const OnName& visit) {
  const auto on_type = [&](Type type) {
    type.contains([&](Type part) {
      if (part.kind == Type::Kind::named) visit(part.parts->name);
      return false;
    });
  };
  const auto on_text = [&](std::string_view text) {
    for_each_word(text, [&](std::string_view word) {
      // "!DILocation" and strings are no names.
      if (word[0] == '!' ? is_numbered(word) : contains("%@$", word.substr(0, 1))) visit(Name(word));
    });
  };
  return {on_type, on_text, visit};
}

std::optional<std::vector<NodeItem>> read_tuple(std::string_view text) {
  const Dialect dialect;
  Reader reader(text, dialect);
  reader.accept("distinct");
  reader.require(reader.accept("!") && reader.accept("{"));
  std::vector<NodeItem> items;
  while (!reader.failed() && !reader.accept("}")) {
    if (!items.empty()) reader.expect(",");
    NodeItem& item = items.emplace_back();
    if (reader.accept("null")) continue;
    if (reader.next() != '!') {
      item.value = reader.operand();
      continue;
    }
    const std::string_view start = reader.rest(), word = reader.token();
    if (word.starts_with("!\"")) {
      item.string = Name(word.substr(2, word.size() - 3));
      continue;
    }
    if (!is_numbered(word)) reader.group();
    item.node = Name(reader.since(start));
  }
  return reader.failed() ? std::nullopt : std::optional(std::move(items));
}

}  // namespace

void for_each_reference(const Function& function, const OnName& visit) { finding_names(visit)(function); }
void for_each_reference(const Variable& variable, const OnName& visit) { finding_names(visit)(variable); }
void for_each_reference(const NamedType& type, const OnName& visit) { finding_names(visit)(type); }
void for_each_reference(const Entity& entity, const OnName& visit) { finding_names(visit)(entity); }

Names referenced_globals(const Module& module) {
  Names names;
  const OnName note = [&](Name name) {
    if (name.text().starts_with('@')) names.insert(name);
  };
  const auto on_text = [&](std::string_view text) {
    if (contains(text, "@")) finding_names(note).on_text(text);
  };
  Walker{[](Type) {}, on_text, note}.all(module.entities, module.variables, module.functions);
  return names;
}

bool uses_opaque_pointers(const Module& module) {
  bool found = false;
  const auto on_text = [&](std::string_view text) {
    if (!found && contains(text, "ptr"))
      for_each_word(text, [&](std::string_view word) { found = found || word == "ptr"; });
  };
  const Walker walker{[&](Type type) { found = found || type.contains(&Type::is_opaque); }, on_text, [](Name) {}};
  walker.all(module.types, module.variables);
  for (const Function& function : module.functions) {
    if (!found) walker(function);
  }
  if (!found) walker(module.entities);
  return found;
}

Nodes::Nodes(const Module& module) {
  for (const Entity& entity : module.entities) {
    if (entity.kind == Entity::Kind::node)
      texts_[entity.name] = std::string_view(entity.text).substr(entity.text.find('=') + 1);
  }
}

const std::vector<NodeItem>* Nodes::operator[](Name node) {
  const auto [place, is_new] = read_.try_emplace(node);
  if (is_new) place->second = read_tuple(texts_.contains(node) ? texts_[node] : node.text());
  return place->second ? &*place->second : nullptr;
}

std::string_view quoted_value(const Entity& entity) {
  const size_t first = entity.text.find('"'), last = entity.text.rfind('"');
  return first < last ? std::string_view(entity.text).substr(first + 1, last - first - 1) : std::string_view();
}

bool is_usual_layout(const Entity& layout) {
  return std::ranges::all_of(split(quoted_value(layout), "-"), [](const std::string& part) {
    const std::vector<std::string> fields = split(part, ":");
    if (fields.empty()) return false;
    const std::string& kind = fields[0];
    const auto field = [&](size_t index) { return index < fields.size() ? fields[index] : ""; };
    // Mangling, native widths, function pointers and other address spaces say nothing of where data lies.
    if (part == "e" || part == "S128" || contains("mnFs", kind.substr(0, 1))) return true;
    if (kind == "p" || kind == "p0")
      return field(1) == "64" && field(2) == "64" && (fields.size() < 5 || field(4) == "64");
    if (kind[0] == 'a') return field(1) == "0";
    if (kind[0] == 'p' || kind == "f80") return true;
    return contains("ifv", kind.substr(0, 1)) && field(1) == (kind == "i1" ? "8" : kind.substr(1));
  });
}

}  // namespace convfuzz::ir
