#include "generator/functions/writer.hpp"

#include "ir/edit/edit.hpp"

namespace convfuzz::functions {

void declare(ir::Instruction& step, ir::Module& module) {
  if (!is_intrinsic(step.op)) return;
  ir::rename_intrinsic(step, true);
  if (module.function(step.callee) == nullptr)
    module.functions.insert(module.functions.begin(), ir::declaration_for(step));
}

Writer::Writer(ir::Module& into, const Dialect& of, Dice dice, std::string_view name)
    : Steps(of, dice), module(into), function_{ir::Name("@" + std::string(name))} {
  enter(new_block());
}

ir::Name Writer::new_name() { return ir::Name("%v" + std::to_string(names_++)); }

Value Writer::add(ir::Instruction step) {
  step.flags |= float_flags & tile::legal_flags(step, dialect.version);
  step.name = step.type.is_void() ? ir::Name() : new_name();
  declare(step, module);
  Value result = step.result();
  std::vector<ir::Instruction>& body = function_.blocks[step.op == Op::alloca ? 0 : current_].instructions;
  body.insert(step.op == Op::alloca ? body.begin() : body.end(), std::move(step));
  return result;
}

Value Writer::parameter(Type type, ir::Attributes attributes) {
  Value value = Value::local(type, ir::Name("%p" + std::to_string(function_.parameters.size())));
  function_.parameters.emplace_back(value).attributes = std::move(attributes);
  return value;
}

Writer::Variable Writer::variable(Value initial) {
  initial_.push_back(std::move(initial));
  return initial_.size() - 1;
}

size_t Writer::new_block() {
  function_.blocks.push_back({ir::Name("%b" + std::to_string(blocks_.size()))});
  blocks_.emplace_back();
  return blocks_.size() - 1;
}

Value Writer::edge_to(size_t block) {
  blocks_[block].predecessors.push_back(current_);
  return Value::label(function_.blocks[block].label);
}

void Writer::enter(size_t block) { order_.push_back(current_ = block); }

void Writer::within(size_t block, const Body& body, size_t after) {
  const size_t outside = visible.size();
  enter(block);
  body();
  jump(after);
  visible.resize(outside);
}

void Writer::branch(const Value& condition, const Body& then, const Body& otherwise) {
  const size_t yes = new_block(), after = new_block(), no = otherwise ? new_block() : after;
  add({.op = br, .operands = {condition, edge_to(yes), edge_to(no)}});
  within(yes, then, after);
  if (otherwise) within(no, otherwise, after);
  enter(after);
}

void Writer::choose(const Value& value, const std::vector<int64_t>& labels, const std::function<void(size_t)>& body) {
  const size_t after = new_block(), first = blocks_.size();
  for (size_t arm = 0; arm <= labels.size(); ++arm) new_block();
  ir::Instruction choice{.op = switch_, .operands = {value, edge_to(first + labels.size())}};
  for (size_t arm = 0; arm < labels.size(); ++arm)
    choice.operands.insert(choice.operands.end(), {number(value.type, labels[arm]), edge_to(first + arm)});
  add(std::move(choice));
  for (size_t arm = 0; arm <= labels.size(); ++arm)
    within(
        first + arm, [&] { body(arm); }, after);
  enter(after);
}

void Writer::repeat(const std::function<Value()>& body, const std::optional<ir::Attachment>& hint) {
  const size_t header = new_block(), after = new_block(), outside = visible.size();
  jump(header);
  enter(header);
  exits_.push_back(after);
  const Value again = body();
  ir::Instruction latch{.op = br, .operands = {again, edge_to(header), edge_to(after)}};
  if (hint) latch.metadata.push_back(*hint);
  add(std::move(latch));
  exits_.pop_back();
  visible.resize(outside);
  enter(after);
}

void Writer::leave_if(const Value& condition) {
  const size_t rest = new_block();
  add({.op = br, .operands = {condition, edge_to(exits_.back()), edge_to(rest)}});
  enter(rest);
}

// A variable that a block has not set gets a phi there. Its operands are looked up once all edges are known.
Value Writer::value_in(size_t block, Variable variable) {
  std::map<Variable, Value>& latest = blocks_[block].latest;
  if (const auto known = latest.find(variable); known != latest.end()) return known->second;
  if (block == 0) return initial_[variable];
  phis_.push_back({block, variable, {new_name(), phi, initial_[variable].type}});
  return latest[variable] = phis_.back().instruction.result();
}

void Writer::place_phis() {
  // NOLINTNEXTLINE(modernize-loop-convert): looking up an operand may add phis.
  for (size_t at = 0; at < phis_.size(); ++at) {
    for (const size_t from : blocks_[phis_[at].block].predecessors) {
      const Value value = value_in(from, phis_[at].variable);
      std::vector<Value>& operands = phis_[at].instruction.operands;
      operands.insert(operands.end(), {value, Value::label(function_.blocks[from].label)});
    }
  }
  ir::Replacements needless;
  const auto is_needless = [&](const Phi& one) {
    std::optional<Value> only;
    for (size_t at = 0; at < one.instruction.operands.size(); at += 2) {
      Value value = one.instruction.operands[at];
      while (value.is_local() && needless.contains(value.name)) value = needless[value.name];
      if (value == one.instruction.result() || value == only) continue;
      if (only) return false;
      only = value;
    }
    needless[one.instruction.name] = only.value();
    return true;
  };
  while (std::erase_if(phis_, is_needless) > 0) continue;
  for (Phi& one : phis_) {
    std::vector<ir::Instruction>& body = function_.blocks[one.block].instructions;
    body.insert(body.begin(), std::move(one.instruction));
  }
  ir::replace_uses(function_, needless);
}

ir::Function& Writer::finish(const std::optional<Value>& result) {
  add(ir::make_return(result));
  if (result) function_.type = result->type;
  place_phis();
  std::vector<ir::Block> ordered;
  ordered.reserve(order_.size());
  for (const size_t block : order_) ordered.push_back(std::move(function_.blocks[block]));
  function_.blocks = std::move(ordered);
  ir::remove_dead_code(function_);
  return module.functions.emplace_back(std::move(function_));
}

}  // namespace convfuzz::functions
