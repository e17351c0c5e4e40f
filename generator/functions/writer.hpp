#pragma once
#include <map>

#include "generator/functions/steps.hpp"

namespace convfuzz::functions {

/// Writes one function in the manner of a structured language. Its variables become phis.
class Writer : public Steps {
 public:
  using Variable = size_t;
  using Body = std::function<void()>;

  Writer(ir::Module& into, const Dialect& of, Dice dice, std::string_view name);

  Value add(ir::Instruction step) override;
  Value parameter(Type type, ir::Attributes attributes = {});

  /// It may be made anywhere, so `initial` must be a constant or a parameter.
  Variable variable(Value initial);
  Value get(Variable variable) { return value_in(current_, variable); }
  void set(Variable variable, Value value) { blocks_[current_].latest[variable] = std::move(value); }

  void branch(const Value& condition, const Body& then, const Body& otherwise = nullptr);
  /// A switch. `body` gets the index of a label, and their number for the default.
  void choose(const Value& value, const std::vector<int64_t>& labels, const std::function<void(size_t)>& body);
  /// A do-while loop. `body` gives the condition for another round.
  void repeat(const std::function<Value()>& body, const std::optional<ir::Attachment>& hint = std::nullopt);
  /// Leaves the innermost loop.
  void leave_if(const Value& condition);

  /// Adds the function to the module.
  ir::Function& finish(const std::optional<Value>& result);

  ir::Module& module;
  /// Values that are worth using again. What a branch or a loop adds is dropped at its end.
  std::vector<Value> visible;
  ir::Flags float_flags = 0;  ///< Every float operation gets them.

 private:
  struct Block {
    std::vector<size_t> predecessors;
    std::map<Variable, Value> latest;
  };
  struct Phi {
    size_t block;
    Variable variable;
    ir::Instruction instruction;
  };

  size_t new_block();
  Value edge_to(size_t block);
  void jump(size_t block) { add({.op = br, .operands = {edge_to(block)}}); }
  void enter(size_t block);
  void within(size_t block, const Body& body, size_t after);
  Value value_in(size_t block, Variable variable);
  void place_phis();
  ir::Name new_name();

  ir::Function function_;
  std::vector<Block> blocks_;
  std::vector<size_t> order_;  ///< In which the blocks were entered.
  size_t current_ = 0;
  std::vector<size_t> exits_;  ///< Of the open loops.
  std::vector<Value> initial_;
  std::vector<Phi> phis_;
  size_t names_ = 0;
};

/// Gives a call of a generic intrinsic its name, and declares it.
void declare(ir::Instruction& step, ir::Module& module);

}  // namespace convfuzz::functions
