#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// Which values each value is computed from, across calls and through the module's own memory. Such memory is one
/// value, which is computed from all that is stored in it.
class Dependences {
 public:
  using Node = size_t;
  struct Facts {
    const Instruction* instruction = nullptr;
    std::vector<Node> sources;
    bool is_input = false;  ///< It loads from the caller's memory.
  };

  explicit Dependences(const Module& module) {
    for (const Function& function : module.functions) {
      functions_[function.name] = &function;
      for_each_instruction(function, [&](const Instruction& instruction) {
        if (instruction.name) nodes[node(function, instruction.name)].instruction = &instruction;
      });
    }
    for (const Function& function : module.functions)
      for_each_instruction(function, [&](const Instruction& instruction) { connect(function, instruction); });
  }

  /// A global is the same in every function. A function's name stands for its result.
  Node node(const Function& function, Name name) {
    const auto [place, is_new] = numbers_[name.is_local() ? &function : nullptr].try_emplace(name, nodes.size());
    if (is_new) nodes.emplace_back();
    return place->second;
  }

  /// The alloca, allocation or variable that a pointer leads into.
  std::optional<Node> memory_of(const Function& function, const Value& pointer) {
    constexpr int deepest = 64;
    const Value* value = &pointer;
    for (int depth = 0; depth < deepest; ++depth) {
      if (value->kind == Value::Kind::global) return node(function, value->name);
      const Instruction* source = value->kind == Value::Kind::expression ? &*value->contents->expression
                                  : value->is_local() ? nodes[node(function, value->name)].instruction
                                                      : nullptr;
      if (source == nullptr || source->verbatim) break;
      if (source->op == Op::alloca || (source->op == Op::call && source->callee.text().ends_with("alloc")))
        return node(function, source->name);
      if (source->op != Op::getelementptr && source->op != Op::bitcast) break;
      value = source->operands.data();
    }
    return std::nullopt;
  }

  /// Marks all that `pending` are computed from. It goes through an input to its address only if `through_inputs`.
  std::vector<bool> closure(std::vector<Node> pending, bool through_inputs = false) const {
    std::vector<bool> reached(nodes.size());
    while (!pending.empty()) {
      const Node next = pending.back();
      pending.pop_back();
      if (reached[next]) continue;
      reached[next] = true;
      if (through_inputs || !nodes[next].is_input)
        pending.insert(pending.end(), nodes[next].sources.begin(), nodes[next].sources.end());
    }
    return reached;
  }

  /// The nearest of those, for one value.
  std::vector<Node> nearest(Node start, size_t most) const {
    std::vector<Node> found{start};
    std::unordered_set<Node> seen{start};
    for (size_t at = 0; at < found.size() && found.size() < most; ++at) {
      if (nodes[found[at]].is_input) continue;
      std::ranges::copy_if(nodes[found[at]].sources, std::back_inserter(found),
                           [&](Node source) { return seen.insert(source).second; });
    }
    return found;
  }

  /// Marks all that are computed from an input.
  std::vector<bool> varying() const {
    std::vector<std::vector<Node>> users(nodes.size());
    std::vector<Node> pending;
    for (Node user = 0; user < nodes.size(); ++user) {
      for (const Node source : nodes[user].sources) users[source].push_back(user);
      if (nodes[user].is_input) pending.push_back(user);
    }
    std::vector<bool> reached(nodes.size());
    while (!pending.empty()) {
      const Node next = pending.back();
      pending.pop_back();
      if (!reached[next]) pending.insert(pending.end(), users[next].begin(), users[next].end());
      reached[next] = true;
    }
    return reached;
  }

  const Function* definition(Name name) const {
    const auto found = functions_.find(name);
    return found != functions_.end() && found->second->is_defined() ? found->second : nullptr;
  }

  std::vector<Facts> nodes;

 private:
  static bool reads_input(const Instruction& instruction) {
    return instruction.op == Op::load || instruction.op == Op::masked_load || instruction.op == Op::masked_gather ||
           instruction.op == Op::expandload ||
           ((instruction.op == Op::target_intrinsic || instruction.verbatim) && !instruction.type.is_void() &&
            std::ranges::any_of(instruction.operands, &Type::is_pointer, &Value::type));
  }

  void depend(Node user, const Function& function, const Value& value) {
    if (!value.is_local() || value.is_label()) return;
    const Node source = node(function, value.name);
    nodes[user].sources.push_back(source);
  }

  void connect(const Function& function, const Instruction& instruction) {
    const std::vector<Value>& operands = instruction.operands;
    if (instruction.is(Op::ret) && !operands.empty()) depend(node(function, function.name), function, operands[0]);
    if (instruction.is(Op::store)) {
      if (const auto memory = memory_of(function, operands[1])) depend(*memory, function, operands[0]);
    }
    const Function* callee = instruction.verbatim ? nullptr : definition(instruction.callee);
    for (size_t at = 0; callee != nullptr && at < std::min(callee->parameters.size(), operands.size()); ++at)
      depend(node(*callee, callee->parameters[at].name), function, operands[at]);
    if (!instruction.name) return;
    const Node own = node(function, instruction.name);
    const auto inner = callee != nullptr          ? node(function, callee->name)
                       : instruction.is(Op::load) ? memory_of(function, operands[0])
                                                  : std::nullopt;
    if (inner) nodes[own].sources.push_back(*inner);
    nodes[own].is_input = !inner && reads_input(instruction);
    for (size_t at = 0; callee == nullptr && at < operands.size(); ++at) depend(own, function, operands[at]);
  }

  std::unordered_map<Name, const Function*> functions_;
  std::unordered_map<const Function*, std::unordered_map<Name, Node>> numbers_;
};

}  // namespace convfuzz::ir
