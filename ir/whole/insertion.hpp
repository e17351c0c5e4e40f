#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// Builds the new instructions of a block, from old ones and from text.
class Insertion {
 public:
  void add(const std::string& text) { append({}, Type::none(), text); }
  /// Gives its result.
  Value add(Type type, const std::string& text) {
    const Name name(fmt::format("%{}{}", kHarnessPrefix, values_++));
    append(name, type, text);
    return Value::local(type, name);
  }
  Value add(Instruction instruction) {
    instruction.name = Name(fmt::format("%{}{}", kHarnessPrefix, values_++));
    return instructions.emplace_back(std::move(instruction)).result();
  }
  /// The value itself when it has that type.
  Value cast(Op op, const Value& value, Type type) {
    return value.type == type ? plain(value) : add({{}, op, type, {plain(value)}});
  }
  Value binary(Op op, const Value& a, const Value& b) { return add({{}, op, a.type, {plain(a), plain(b)}}); }
  Value compare(Predicate predicate, const Value& a, const Value& b) {
    return add(
        {{}, Operation(predicate).op, a.type.with_element(Type::integer(1)), {plain(a), plain(b)}, 0, predicate});
  }

  /// Without the attributes that it has as an argument.
  static Value plain(Value value) {
    value.attributes.clear();
    return value;
  }

  std::vector<Instruction> instructions;

 private:
  void append(Name name, Type type, const std::string& text) {
    instructions.push_back(
        {.name = name, .type = type, .verbatim = std::make_shared<const std::vector<std::string>>(1, text)});
  }

  size_t values_ = 0;
};

}  // namespace convfuzz::ir
