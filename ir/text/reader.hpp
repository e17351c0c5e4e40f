#pragma once
#include "ir/model/module.hpp"
#include "ir/text/cursor.hpp"

// The parts of the parser.
namespace convfuzz::ir {

/// What the statements of one module share.
struct Dialect {
  /// Goes before the digits of a numbered value. No name of the module begins with it.
  std::string numbering = "n.";
  std::unordered_map<Name, Attributes> groups;

  Name name(std::string_view spelling) const;
};

/// Reads the types, values and attributes of one statement. Once it meets something that it does not know, it has
/// `failed`, and what it gives means nothing.
class Reader : public Cursor {
 public:
  Reader(std::string_view text, const Dialect& dialect) : Cursor(text), dialect_(dialect) {}

  bool failed() const { return failed_; }
  void require(bool condition) { failed_ = failed_ || !condition; }
  void expect(std::string_view token) { require(accept(token)); }

  bool at_type() const;
  Type type();
  Value value(Type type);
  /// A type, its attributes and a value. Only a `parameter` may lack the value.
  Value operand(bool parameter = false);
  /// Adds an attribute, or all of a group.
  void attribute(Attributes& attributes);
  Attachment attachment();
  /// All of an instruction but its name and metadata. The result of getelementptr, extractvalue and alloca is left
  /// for the caller to type.
  void instruction(Instruction& instruction);
  /// Text to keep as it is, but for the numbered globals in it.
  std::string kept(std::string_view text) const;

 private:
  Type base_type();
  std::vector<Type> types_until(std::string_view close, bool* variadic);
  Value number(Type type, std::string_view word);
  Value items(Type type, std::string_view close);
  Value expression(Type type);
  bool at_value() const;
  void flags(Instruction& instruction);
  void operands(Instruction& instruction, size_t count);
  void call(Instruction& call);
  void phi(Instruction& phi);
  void branch(Instruction& branch);
  void access(Instruction& access);

  const Dialect& dialect_;
  bool failed_ = false;
  int depth_ = 0;
};

/// The opcode of that spelling, or `unknown`.
Op opcode_named(std::string_view word);
/// What a call of that function does: `call`, unless it is an intrinsic.
Op op_of_callee(std::string_view callee);
/// One line of a function's body.
Instruction read_instruction(std::string_view line, const Dialect& dialect);

struct FlagSpelling {
  Flags flags;
  std::string_view spelling;
};
/// In the order in which they are printed, after the opcode.
std::span<const FlagSpelling> flag_spellings();
/// Those that go before `call`.
std::span<const FlagSpelling> marker_spellings();
std::string_view spelling(Predicate predicate);

}  // namespace convfuzz::ir
