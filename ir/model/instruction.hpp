#pragma once
#include <memory>

#include "ir/model/attribute.hpp"
#include "ir/model/opcode.hpp"
#include "ir/model/type.hpp"

namespace convfuzz::ir {

/// The bit pattern of one lane of up to 64 bits, zero-extended.
using Bits = uint64_t;

struct Instruction;

/// An operand, a parameter or an initializer. What a large constant holds is shared, so values are cheap to copy.
struct Value {
  enum class Kind : uint8_t {
    none,        ///< Only a type: a parameter of a declaration, or a variable that is defined elsewhere.
    local,       ///< A parameter, an instruction or a block.
    global,      ///< The address of a variable or a function.
    number,      ///< `bits`, sign-extended where the type is wider than they are.
    digits,      ///< An integer too large for that, in decimal.
    undef,       //
    poison,      //
    zero,        ///< Of a pointer, a vector or an aggregate.
    splat,       ///< Its one item, in every lane.
    numbers,     ///< A vector or array of plain numbers.
    list,        ///< Any other vector or aggregate, by its items.
    bytes,       ///< A string.
    expression,  //
    verbatim,    ///< Kept as text, as metadata is.
  };
  struct Contents;

  Type type;
  Kind kind = Kind::none;
  bool as_metadata = false;  ///< It is passed as "metadata TYPE VALUE".
  Name name;
  Bits bits = 0;
  std::shared_ptr<const Contents> contents;
  Attributes attributes;  ///< Of an argument or a parameter.

  static Value local(Type type, Name name) { return {type, Kind::local, false, name}; }
  static Value global(Type type, Name name) { return {type, Kind::global, false, name}; }
  static Value label(Name name) { return local(Type::label(), name); }
  static Value undef(Type type) { return {type, Kind::undef}; }
  static Value zero(Type type);
  /// A scalar, or that number in every lane of a fixed vector.
  static Value number(Type type, Bits bits);
  static Value numbers(Type type, std::vector<Bits> lanes);
  /// A vector or aggregate, in the shortest of the forms that every version reads.
  static Value list(Type type, std::vector<Value> items);
  static Value expression(Instruction instruction);
  /// `kind` is `digits`, `bytes` or `verbatim`.
  static Value of_text(Type type, Kind kind, std::string text);

  bool operator==(const Value& other) const;
  bool is_local() const { return kind == Kind::local; }
  bool is_label() const { return type.kind == Type::Kind::label; }
  bool is_undefined() const { return kind == Kind::undef || kind == Kind::poison; }
  /// Whether it is a constant that takes more than a word to write.
  bool is_compound() const { return kind >= Kind::splat && kind <= Kind::expression; }
  /// The lanes of a constant of a fixed vector type. Nothing for an expression.
  std::optional<std::vector<Value>> lanes() const;
  /// This value after `change` has been applied to each value in it, the innermost first.
  Value transformed(const std::function<Value(const Value&)>& change) const;
  /// Calls `visit` on it and on each value in it, but for plain numbers.
  void for_each_part(const std::function<void(const Value&)>& visit) const;
  /// "i32 noundef 7"
  std::string text() const;
};

struct Instruction {
  Name name;  ///< Empty when there is no result.
  Op op = Op::unknown;
  Type type = Type::none();  ///< Of the result.
  /// Labels are operands too, and so are the indices of extractvalue. A phi has pairs of value and label.
  std::vector<Value> operands;
  Flags flags = 0;
  Predicate predicate = Predicate::none;
  Type subject = Type::unknown();  ///< What alloca or getelementptr names, or a call's explicit signature.
  size_t alignment = 0;            ///< 0 when none is stated.
  Name callee;                     ///< A function, or a local that points to one.
  Attributes result_attributes;    ///< Of a call, with its convention.
  Attributes attributes;           ///< Of a call as a whole.
  std::vector<Attachment> metadata;
  /// Set when it is not understood: the text before, between and after the local names in it, which are then its
  /// operands and have no type. Its own type may be unknown, and `op` is only what its first word says.
  std::shared_ptr<const std::vector<std::string>> verbatim;

  bool operator==(const Instruction&) const = default;
  /// Whether it has this opcode, and is understood.
  bool is(Op wanted) const { return op == wanted && !verbatim; }
  Operation operation() const { return {op, predicate}; }
  Value result() const { return Value::local(type, name); }
  /// An `llvm.assume` with an "align" bundle has the pointer and its alignment as two more operands.
  bool assumes_alignment() const { return is(Op::assume) && operands.size() == 3; }
  /// The operands of a call without those, and without the labels of an invoke.
  std::span<const Value> arguments() const {
    return std::span(operands).first(operands.size() - (is(Op::invoke) || assumes_alignment() ? 2 : 0));
  }
  std::string text() const;
};

struct Value::Contents {
  std::vector<Bits> numbers;
  std::vector<Value> items;
  std::string text;
  std::optional<Instruction> expression;

  bool operator==(const Contents&) const = default;
};

/// Calls `visit` on each local name that an instruction uses.
template <class AnyInstruction, class Visit>
void for_each_use(AnyInstruction& instruction, Visit&& visit) {
  if (instruction.callee.is_local()) visit(instruction.callee);
  for (auto& operand : instruction.operands) {
    if (operand.is_local()) visit(operand.name);
  }
}

Instruction make_store(const Value& value, const Value& address);
Instruction make_return(const std::optional<Value>& value = std::nullopt);
/// A call of a generic intrinsic, under its oldest name.
Instruction make_intrinsic(Op op, Type type, std::vector<Value> arguments);

/// "llvm.masked.load" for a call of "@llvm.masked.load.v4i8.p0", and the opcode of what calls no intrinsic.
std::string_view operation_name(const Instruction& instruction);
/// Makes the types in the name of a generic intrinsic those of the call. `oldest` also takes its oldest spelling.
void rename_intrinsic(Instruction& call, bool oldest);

}  // namespace convfuzz::ir
