#include "ir/whole/flow.hpp"

#include "ir/cut/counted.hpp"
#include "ir/edit/edit.hpp"
#include "ir/whole/dependences.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

using hooks::Role;

using Node = Dependences::Node;

/// Fills in a Flow.
class FlowFinder {
 public:
  FlowFinder(const Module& module, Flow& flow) : flow_(flow), graph_(module) {
    for (const Function& function : module.functions) {
      for (const Value& parameter : function.parameters) graph_.node(function, parameter.name);
      for (const Block& block : function.blocks) flow.blocks.push_back({&function, &block});
    }
    varying_ = graph_.varying();
    for (size_t first = 0; first < flow.blocks.size(); first += flow.blocks[first].function->blocks.size())
      find_loops(first);
    find_loads();
    find_tests();
    find_counted();
  }

 private:
  template <class Visit>
  void each_instruction(Visit visit) {
    for (size_t index = 0; index < flow_.blocks.size(); ++index) {
      for (const Instruction& instruction : flow_.blocks[index].block->instructions)
        visit(index, *flow_.blocks[index].function, instruction);
    }
  }

  std::optional<Node> condition_of(size_t block) {
    const std::vector<Instruction>& all = flow_.blocks[block].block->instructions;
    if (all.empty() || !(all.back().is(Op::br) || all.back().is(Op::switch_))) return std::nullopt;
    const Value& condition = all.back().operands[0];
    if (!condition.is_local() || condition.is_label()) return std::nullopt;
    return graph_.node(*flow_.blocks[block].function, condition.name);
  }

  bool varies(Node node) const { return node < varying_.size() && varying_[node]; }

  /// Of the function whose blocks begin at `first`. A loop is all that leads back to a block that is still open in a
  /// depth-first walk.
  void find_loops(size_t first) {
    const std::vector<Block>& blocks = flow_.blocks[first].function->blocks;
    std::unordered_map<Name, size_t> places;
    for (const Block& block : blocks) places.emplace(block.label, places.size());
    std::vector<std::vector<size_t>> next(blocks.size()), previous(blocks.size()), latches(blocks.size());
    for (size_t at = 0; at < blocks.size(); ++at) {
      if (blocks[at].instructions.empty()) continue;
      for (const Value& operand : blocks[at].instructions.back().operands) {
        if (!operand.is_label() || !places.contains(operand.name)) continue;
        next[at].push_back(places[operand.name]);
        previous[places[operand.name]].push_back(at);
      }
    }
    enum State : uint8_t { unseen, open, closed };
    std::vector<State> states(blocks.size());
    for (std::vector<std::pair<size_t, size_t>> path{{0, 0}}; !path.empty();) {
      const auto [at, way] = path.back();
      states[at] = way < next[at].size() ? open : closed;
      if (states[at] == closed) {
        path.pop_back();
        continue;
      }
      ++path.back().second;
      if (states[next[at][way]] == open) latches[next[at][way]].push_back(at);
      if (states[next[at][way]] == unseen) path.emplace_back(next[at][way], 0);
    }
    std::vector<std::pair<size_t, std::set<size_t>>> bodies;
    for (size_t header = 0; header < blocks.size(); ++header) {
      if (latches[header].empty()) continue;
      std::set<size_t>& body = bodies.emplace_back(header, std::set{header}).second;
      for (std::vector<size_t> pending = latches[header]; !pending.empty();) {
        const size_t at = pending.back();
        pending.pop_back();
        if (body.insert(at).second) pending.insert(pending.end(), previous[at].begin(), previous[at].end());
      }
    }
    std::ranges::stable_sort(bodies, {}, [](const auto& loop) { return loop.second.size(); });
    for (const auto& [header, body] : bodies) {
      Flow::Loop loop{first + header};
      bool is_fixed = true, tests_last = false;
      for (const size_t at : body) {
        flow_.blocks[first + at].loops.push_back(flow_.loops.size());
        const auto condition = condition_of(first + at);
        if (!condition || std::ranges::all_of(next[at], [&, &all = body](size_t to) { return all.contains(to); }))
          continue;
        (varies(*condition) ? is_fixed : loop.is_bounded) = !varies(*condition);
        tests_last = tests_last || at != header || has(latches[header], at);
        exits_.push_back(*condition);
      }
      for (const size_t latch : latches[header]) loop.latches.insert(blocks[latch].label);
      loop.rounds_wanted = is_fixed ? 0 : tests_last ? 2 : 3;
      flow_.blocks[first + header].heads = flow_.loops.size();
      flow_.loops.push_back(std::move(loop));
    }
  }

  static Role role_of(const Instruction& user, size_t operand) {
    const Op op = user.op;
    if (op == Op::br || op == Op::switch_ || op == Op::lane_mask || op == Op::alloca || op == Op::assume)
      return Role::count;
    if (op >= Op::memcpy && op <= Op::memset) return operand == 2 ? Role::count : Role::data;
    if (op == Op::call && user.callee.text().ends_with("alloc")) return Role::count;
    if (op == Op::getelementptr) return operand > 0 ? Role::stride : Role::data;
    const bool is_last = operand + 1 == user.operands.size();
    const bool is_bounded = is_shift(op) || op == Op::extractelement || op == Op::insertelement;
    return is_bounded && is_last ? Role::amount : Role::data;
  }

  void find_loads() {
    std::map<Role, std::vector<Node>> steering;
    std::unordered_map<Node, Type> seen_as;
    each_instruction([&](size_t, const Function& function, const Instruction& user) {
      for (size_t at = 0; at < user.operands.size() && !user.verbatim; ++at) {
        if (!user.operands[at].is_local() || user.operands[at].is_label()) continue;
        const Node used = graph_.node(function, user.operands[at].name);
        steering[role_of(user, at)].push_back(used);
        if ((user.op == Op::bitcast && user.type.is_numeric()) || user.op == Op::inttoptr)
          seen_as[used] = user.type.element();
      }
      if (user.type.is_float()) flow_.lanes_read.insert(user.type.element());
      if (user.type.is_integer()) flow_.lanes_read.insert(Type::integer(std::min(user.type.bits, 64)));
      const bool is_access = user.is(Op::load) || user.is(Op::store);
      if (is_access && graph_.memory_of(function, user.operands.back())) flow_.local_accesses.insert(&user);
    });
    std::map<Role, std::vector<bool>> steers;
    for (const Role role : {Role::count, Role::stride, Role::amount}) steers[role] = graph_.closure(steering[role]);
    const std::vector<bool> ends_loops = graph_.closure(exits_);
    each_instruction([&](size_t block, const Function& function, const Instruction& load) {
      const Node own = load.name ? graph_.node(function, load.name) : 0;
      if (!load.name || !graph_.nodes[own].is_input) return;
      Flow::Load facts{static_cast<uint32_t>(flow_.loads.size() + 1), Role::data, load.type.element()};
      const auto steered = std::ranges::find_if(steers, [&](const auto& entry) { return entry.second[own]; });
      if (steered != steers.end() && load.type.is_integer()) {
        const bool is_one =
            !load.type.is_vector() && (flow_.blocks[block].loops.empty() || (ends_loops[own] && load.type.bits >= 32));
        facts.role = is_one ? steered->first : Role::choice;
      } else if (seen_as.contains(own)) {
        facts.lane = seen_as[own];
      }
      flow_.loads[&load] = facts;
    });
    each_instruction([&](size_t, const Function& function, const Instruction& call) {
      const Function* callee = function.is_harness() && call.is(Op::call) ? graph_.definition(call.callee) : nullptr;
      for (size_t at = 0; callee != nullptr && !callee->is_harness() && at < callee->parameters.size(); ++at) {
        const auto load = direct_load(graph_.node(function, call.operands.at(at).name));
        if (!load) continue;
        Flow::Load& facts = flow_.loads[graph_.nodes[*load].instruction];
        facts.argument = &callee->parameters[at];
        if (facts.lane.is_pointer() && find(callee->parameters[at].attributes, Attr::noalias) == nullptr)
          facts.role = Role::shareable;
      }
    });
  }

  /// The one input that a value is a copy or a cast of.
  std::optional<Node> direct_load(Node value) const {
    constexpr int deepest = 12;
    for (int depth = 0; depth < deepest; ++depth) {
      const Dependences::Facts& facts = graph_.nodes[value];
      if (facts.is_input) return value;
      const Instruction* source = facts.instruction;
      const bool copies = source == nullptr || is_cast(source->op) || source->op == Op::freeze ||
                          source->op == Op::load || source->op == Op::alloca;
      if (!copies || facts.sources.empty()) break;
      value = facts.sources[0];
    }
    return std::nullopt;
  }

  void add_test(const Function& function, const Instruction& instruction, size_t branch) {
    constexpr size_t most_sources = 200;
    const Type type = instruction.operands[0].type;
    if (type.is_vector() || type.bits > 64) return;
    Flow::Test test{&instruction, branch};
    for (size_t side = 0; side < (instruction.op == Op::switch_ ? 1 : 2); ++side) {
      if (!instruction.operands[side].is_local()) continue;
      const Node operand = graph_.node(function, instruction.operands[side].name);
      const auto direct = direct_load(operand);
      test.is_direct.at(side) = direct.has_value();
      for (const Node source : direct ? std::vector{*direct} : graph_.nearest(operand, most_sources)) {
        if (graph_.nodes[source].is_input)
          test.loads.at(side).push_back(flow_.loads[graph_.nodes[source].instruction].site);
      }
    }
    flow_.tests.push_back(std::move(test));
  }

  void find_tests() {
    std::unordered_set<Node> seen;
    each_instruction([&](size_t block, const Function& function, const Instruction& branch) {
      const bool decides = branch.is(Op::br) || branch.is(Op::switch_) || branch.is(Op::assume);
      if (!decides || !branch.operands[0].is_local() || branch.operands[0].is_label()) return;
      const Node condition = graph_.node(function, branch.operands[0].name);
      if (branch.op == Op::switch_ && varies(condition)) return add_test(function, branch, block);
      for (std::vector pending{condition}; !pending.empty();) {
        const Node next = pending.back();
        pending.pop_back();
        const Instruction* source = graph_.nodes[next].instruction;
        if (!varies(next) || source == nullptr || source->verbatim || !seen.insert(next).second) continue;
        if (source->op == Op::icmp) add_test(function, *source, block);
        if (source->op != Op::icmp && source->op != Op::call && source->op != Op::load &&
            source->type == Type::integer(1))
          pending.insert(pending.end(), graph_.nodes[next].sources.begin(), graph_.nodes[next].sources.end());
      }
    });
  }

  /// What nothing uses is no part of the code. What only goes into memory that is neither read nor handed back is
  /// counted, and can never be compared.
  void find_counted() {
    std::vector<Node> used, shown;
    std::unordered_set<Node> handed_on;
    each_instruction([&](size_t, const Function& function, const Instruction& instruction) {
      const bool reads = instruction.op == Op::load || is_intrinsic(instruction.op) || instruction.op == Op::phi ||
                         instruction.op == Op::select || instruction.op == Op::store ||
                         (graph_.definition(instruction.callee) != nullptr && !is_harness_name(instruction.callee));
      const bool is_marker = instruction.op == Op::lifetime_start || instruction.op == Op::lifetime_end;
      for (size_t at = 0; reads && !is_marker && at < (instruction.is(Op::store) ? 1 : instruction.operands.size());
           ++at) {
        const auto memory = graph_.memory_of(function, instruction.operands[at]);
        // An entry stores a result that is a pointer, and does not follow it.
        if (memory && !(function.is_harness() && instruction.op == Op::store)) handed_on.insert(*memory);
      }
    });
    const auto is_hidden = [&](const Function& function, const Instruction& instruction) {
      const auto memory =
          instruction.is(Op::store) ? graph_.memory_of(function, instruction.operands[1]) : std::nullopt;
      return memory && graph_.nodes[*memory].instruction != nullptr && !handed_on.contains(*memory);
    };
    each_instruction([&](size_t, const Function& function, const Instruction& instruction) {
      if (!has_effect(instruction) &&
          !(instruction.op == Op::target_intrinsic && graph_.nodes[graph_.node(function, instruction.name)].is_input))
        return;
      for_each_use(instruction, [&](Name name) {
        used.push_back(graph_.node(function, name));
        if (!is_hidden(function, instruction)) shown.push_back(used.back());
      });
    });
    const std::vector<bool> is_used = graph_.closure(used, true), is_shown = graph_.closure(shown, true);
    std::unordered_map<const Function*, std::function<bool(const Instruction&)>> rules;
    each_instruction([&](size_t block, const Function& function, const Instruction& instruction) {
      if (!rules.contains(&function)) rules[&function] = counted_in(function);
      if (function.is_harness() || !rules[&function](instruction)) return;
      const bool acts = has_effect(instruction);
      if (!acts && !is_used.at(graph_.node(function, instruction.name))) return;
      ++flow_.counted;
      if (acts ? !is_hidden(function, instruction) : is_shown.at(graph_.node(function, instruction.name)))
        flow_.blocks[block].counted.push_back(&instruction);
    });
  }

  Flow& flow_;
  Dependences graph_;
  std::vector<bool> varying_;
  std::vector<Node> exits_;
};

}  // namespace

Flow::Flow(const Module& module) { const FlowFinder finder(module, *this); }

void Coverage::add(std::string_view rounds) {
  for (size_t block = 0; block < ran_.size(); ++block) ran_[block] = ran_[block] || rounds[block] != 0;
  for (size_t index = 0; index < went_round_.size(); ++index) {
    const Flow::Loop& loop = flow_->loops[index];
    went_round_[index] = went_round_[index] || static_cast<uint8_t>(rounds[loop.header]) >= loop.rounds_wanted;
  }
}

bool Coverage::has(size_t block) const {
  return ran_[block] && std::ranges::all_of(flow_->blocks[block].loops, [&](size_t loop) { return went_round_[loop]; });
}

double Coverage::share() const {
  size_t count = 0;
  for (size_t block = 0; block < ran_.size(); ++block) count += has(block) ? flow_->blocks[block].counted.size() : 0;
  if (flow_->counted == 0) return std::ranges::count(ran_, true) > 0 ? 1 : 0;
  return static_cast<double>(count) / static_cast<double>(flow_->counted);
}

}  // namespace convfuzz::ir
