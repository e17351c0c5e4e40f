#pragma once
#include "generator/cases/generator.hpp"
#include "generator/cases/layout.hpp"

namespace convfuzz::gen {

/// One buffer of a kernel.
struct Memory {
  enum class Role : uint8_t { input, weights, before_operand, after_operand, parameters, scratch, output };

  std::string name;
  Role role;
  Element element;
  Layout layout;
  size_t number = 0;      ///< Which operand of its chain it is.
  std::string content;    ///< Of what is known as the kernel is emitted: parameters and constant weights.
  Range touched;          ///< The bytes that may be accessed, which can reach past both ends.
  bool changing = false;  ///< Whether it is written after it has been read.

  /// The pointer to its first element.
  ir::Value start() const { return ir::Value::local(Type::pointer_to(Type::integer(8)), ir::Name("%" + name)); }
  /// How many bytes of margin come before it. They keep any alignment.
  int64_t margin() const { return ceil_div(std::max<int64_t>(0, -touched.low), 64) * 64; }
  /// Its bytes and the margin after them.
  int64_t length() const { return std::max(bytes_for(layout.size, element), touched.high + 1); }
};

/// A kernel with what is needed to call it.
struct Lowered {
  ir::Module module;
  int since = 6;  ///< The first LLVM that has all its types and intrinsics.
  int cost = 0;   ///< Roughly its machine instructions, which compile time follows.
  std::vector<Memory> arguments;
};

/// Takes a case that passes `check_fields`, and throws Refusal when its schedule does not fit. The result lasts until
/// this thread's next call; the last one is remembered, since a case is checked, emitted and run in turn.
const Lowered& lowered_case(const Case& subject);

}  // namespace convfuzz::gen
