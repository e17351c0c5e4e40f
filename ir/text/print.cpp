// Prints types, values, instructions and modules.
#include <fmt/format.h>

#include "ir/model/arithmetic.hpp"
#include "ir/text/reader.hpp"

namespace convfuzz::ir {
namespace {

class Printer {
 public:
  std::string take() { return std::move(out_); }

  template <class... Parts>
  void operator()(const Parts&... parts) {
    (put(parts), ...);
  }

 private:
  /// A value without its type and attributes.
  struct Bare {
    const Value& value;
  };

  template <class Range>
  void list(const Range& items, std::string_view between = ", ") {
    bool first = true;
    for (const auto& item : items) (*this)(std::exchange(first, false) ? "" : between, item);
  }

  template <class Range>
  void each(std::string_view before, const Range& items, std::string_view after = "") {
    for (const auto& item : items) (*this)(before, item, after);
  }

  void put(std::string_view text) { out_ += text; }
  void put(Name name) { out_ += name.text(); }
  void put(int64_t number) { out_ += fmt::format_int(number).c_str(); }
  void put(const Attribute& attribute) { (*this)(attribute.key, attribute.argument); }
  void put(const Attachment& attachment) { (*this)(attachment.key, " ", attachment.node); }

  void put(const Type& type) {
    using enum Type::Kind;
    if (type.is_vector()) return (*this)(type.scalable ? "<vscale x " : "<", type.lanes, " x ", type.element(), ">");
    const auto members = type.members();
    switch (type.kind) {
      case integer: return (*this)("i", type.bits);
      case half: return put("half");
      case bfloat: return put("bfloat");
      case single: return put("float");
      case double_: return put("double");
      case void_: return put("void");
      case label: return put("label");
      case metadata: return put("metadata");
      case unknown: return put("?");
      case array: return (*this)("[", type.parts->count, " x ", members[0], "]");
      case pointer:
        members.empty() ? put("ptr") : put(members[0]);
        if (type.parts != nullptr && type.parts->count != 0) (*this)(" addrspace(", type.parts->count, ")");
        return put(members.empty() ? "" : "*");
      case structure:
        put(type.parts->special ? "<{ " : "{ ");
        list(members);
        return put(type.parts->special ? " }>" : " }");
      case function:
        (*this)(members[0], " (");
        list(members.subspan(1));
        return put(!type.parts->special ? ")" : members.size() > 1 ? ", ...)" : "...)");
      default: return put(type.parts->name);
    }
  }

  void put(const Value& value) {
    (*this)(value.as_metadata ? "metadata " : "", value.type);
    each(" ", value.attributes);
    if (value.kind != Value::Kind::none) (*this)(" ", Bare{value});
  }

  void put_items(const Value& value) {
    const Type type = value.type;
    const bool packed = value.bits != 0 || (type.kind == Type::Kind::structure && type.parts->special);
    const bool is_array = type.kind == Type::Kind::array;
    put(type.is_vector() ? "<" : is_array ? "[" : packed ? "<{ " : "{ ");
    list(value.contents->items);
    if (value.kind == Value::Kind::numbers) {
      const Type element = is_array ? type.members()[0] : type.element();
      const std::string prefix = element.text() + " ";
      std::string_view between;
      for (const Bits bits : value.contents->numbers)
        (*this)(std::exchange(between, ", "), prefix, literal(bits, element));
    }
    put(type.is_vector() ? ">" : is_array ? "]" : packed ? " }>" : " }");
  }

  void put_expression(const Instruction& expression) {
    put_opcode(expression);
    put(" (");
    if (expression.op == Op::getelementptr) (*this)(expression.subject, ", ");
    list(expression.operands);
    if (is_cast(expression.op)) (*this)(" to ", expression.type);
    put(")");
  }

  void put(Bare bare) {
    using enum Value::Kind;
    const Value& value = bare.value;
    switch (value.kind) {
      case number: return put(literal(value.bits, value.type));
      case undef: return put("undef");
      case poison: return put("poison");
      case zero: return put(value.type.is_pointer() ? "null" : "zeroinitializer");
      case splat: return (*this)("splat (", value.contents->items.front(), ")");
      case numbers:
      case list: return put_items(value);
      case bytes: return put(byte_array(value.contents->text));
      case expression: return put_expression(*value.contents->expression);
      case digits:
      case verbatim: return put(value.contents->text);
      default: return put(value.name);
    }
  }

  void put_opcode(const Instruction& instruction) {
    Flags left = instruction.flags;
    const auto put_flags = [&](std::span<const FlagSpelling> spellings, const char* before, const char* after) {
      for (const auto& [flags, word] : spellings) {
        if ((left & flags) != flags) continue;
        (*this)(before, word, after);
        left &= ~flags;
      }
    };
    put_flags(marker_spellings(), "", " ");
    put(info(is_intrinsic(instruction.op) ? Op::call : instruction.op).spelling);
    put_flags(flag_spellings(), " ", "");
    if (is_comparison(instruction.op)) (*this)(" ", spelling(instruction.predicate));
  }

  void put_call(const Instruction& call) {
    each("", call.result_attributes, " ");
    (*this)(call.subject == Type::unknown() ? call.type : call.subject, " ", call.callee, "(");
    list(call.arguments());
    put(")");
    each(" ", call.attributes);
    if (call.assumes_alignment()) (*this)(" [ \"align\"(", call.operands[1], ", ", call.operands[2], ") ]");
    if (call.op == Op::invoke) (*this)(" to ", call.operands.end()[-2], " unwind ", call.operands.back());
  }

  /// What follows the opcode and its flags.
  void put_operands(const Instruction& instruction) {
    const Op op = instruction.op;
    const std::span all(instruction.operands);
    if (is_call(op)) return put_call(instruction);
    if (is_cast(op)) return (*this)(all[0], " to ", instruction.type);
    if (is_binary(op) || is_comparison(op)) return (*this)(all[0], ", ", Bare{all[1]});
    if (op == Op::phi) {
      put(instruction.type);
      for (size_t at = 0; at + 1 < all.size(); at += 2)
        (*this)(at > 0 ? ", [ " : " [ ", Bare{all[at]}, ", ", Bare{all[at + 1]}, " ]");
    } else if (op == Op::switch_) {
      (*this)(all[0], ", ", all[1], " [");
      for (size_t at = 2; at + 1 < all.size(); at += 2) (*this)(" ", all[at], ", ", all[at + 1]);
      put(" ]");
    } else if (op == Op::extractvalue || op == Op::insertvalue) {
      const size_t typed = op == Op::extractvalue ? 1 : 2;
      list(all.first(typed));
      for (const Value& index : all.subspan(typed)) (*this)(", ", Bare{index});
    } else if (op == Op::load || op == Op::alloca || op == Op::getelementptr) {
      put(op == Op::load ? instruction.type : instruction.subject);
      each(", ", all);
    } else {
      all.empty() ? put("void") : list(all);
    }
    if (instruction.alignment > 0) (*this)(", align ", static_cast<int64_t>(instruction.alignment));
  }

  void put(const Instruction& instruction) {
    if (instruction.name) (*this)(instruction.name, " = ");
    if (instruction.verbatim) {
      for (size_t at = 0; at < instruction.operands.size(); ++at)
        (*this)(instruction.verbatim->at(at), Bare{instruction.operands[at]});
      put(instruction.verbatim->back());
    } else {
      put_opcode(instruction);
      if (instruction.op != Op::unreachable) {
        put(" ");
        put_operands(instruction);
      }
    }
    each(", ", instruction.metadata);
  }

  void put(const Function& function) {
    put(function.is_defined() ? "define " : "declare ");
    if (!function.is_defined()) each("", function.metadata, " ");
    each("", function.result_attributes, " ");
    (*this)(function.type, " ", function.name, "(");
    list(function.parameters);
    put(!function.variadic ? ")" : function.parameters.empty() ? "...)" : ", ...)");
    each(" ", function.attributes);
    if (!function.is_defined()) return;
    each(" ", function.metadata);
    put(" {\n");
    for (const Block& block : function.blocks) {
      if (function.blocks.size() > 1) (*this)(block.label.text().substr(1), ":\n");
      each("  ", block.instructions, "\n");
    }
    put("}");
  }

  void put(const Variable& variable) {
    (*this)(variable.name, " = ");
    each("", variable.attributes, " ");
    (*this)(variable.constant ? "constant " : "global ", variable.initial);
    each(", ", variable.placement);
    if (variable.alignment > 0) (*this)(", align ", static_cast<int64_t>(variable.alignment));
    each(", ", variable.metadata);
  }

  void put(const Module& module) {
    const auto entities = [&](Entity::Kind first, Entity::Kind last) {
      for (const Entity& entity : module.entities) {
        if (entity.kind >= first && entity.kind <= last) (*this)(entity.text, "\n");
      }
    };
    entities(Entity::Kind::source_name, Entity::Kind::comdat);
    for (const NamedType& named : module.types) (*this)(named.name, " = type ", named.body, "\n");
    each("", module.variables, "\n");
    entities(Entity::Kind::alias, Entity::Kind::alias);
    entities(Entity::Kind::unknown, Entity::Kind::unknown);
    each("", module.functions, "\n");
    entities(Entity::Kind::node, Entity::Kind::named_node);
  }

  std::string out_;
};

template <class Thing>
std::string printed(const Thing& thing) {
  Printer printer;
  printer(thing);
  return printer.take();
}

}  // namespace

std::string Type::text() const { return printed(*this); }
std::string Value::text() const { return printed(*this); }
std::string Instruction::text() const { return printed(*this); }
std::string Module::text() const { return printed(*this); }

std::string Type::mangled() const {
  if (is_vector()) return fmt::format("{}v{}{}", scalable ? "nx" : "", lanes, element().mangled());
  if (is_numeric()) return fmt::format("{}{}", is_integer() ? "i" : kind == Kind::bfloat ? "bf" : "f", bits);
  if (kind != Kind::pointer) return text() == "fp128" ? "f128" : text() == "x86_fp80" ? "f80" : "x";
  return fmt::format("p{}{}", parts != nullptr ? parts->count : 0, is_opaque() ? "" : members()[0].mangled());
}

}  // namespace convfuzz::ir
