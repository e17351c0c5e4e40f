#include "ir/calls/make_calls.hpp"

#include <fmt/ranges.h>

#include "ir/calls/descriptors.hpp"
#include "ir/calls/search.hpp"
#include "ir/cut/extract.hpp"
#include "ir/cut/interface.hpp"
#include "ir/interpreter/machine.hpp"
#include "ir/text/references.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

// For each of the two programs. The work takes the interpreter about a second.
constexpr Allowance kWhole{24'000'000, 400, 400 << 10};
constexpr Allowance kLeast{400'000, 3, 2 << 10};
constexpr size_t kMostCalls = 48;
constexpr size_t kMostObstacles = 4;
// A larger module is run only in parts, since each program is compiled besides the module itself.
constexpr size_t kLargestWhole = 40'000;

bool computes(const Instruction& instruction) {
  return !is_terminator(instruction.op) && !is_debug_info(instruction.op) && instruction.op != Op::phi;
}

bool is_vector_work(const Instruction& instruction) {
  return computes(instruction) &&
         (instruction.type.is_vector() || std::ranges::any_of(instruction.operands, &Type::is_vector, &Value::type));
}

/// What a share counts.
std::function<bool(const Instruction&)> counted_in(const Module& module) {
  bool has_vectors = false;
  for (const Function& function : module.functions) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      has_vectors = has_vectors || (!function.is_harness() && is_vector_work(instruction));
    });
  }
  return has_vectors ? is_vector_work : computes;
}

/// An instruction keeps its tag in every copy and every cut.
Name tag_of(const Instruction& instruction) {
  const bool has_tag = !instruction.metadata.empty() && instruction.metadata.back().key == Name("!convfuzz");
  return has_tag ? instruction.metadata.back().node : Name();
}

/// Gives how many there are.
size_t add_tags(Module& module, const std::function<bool(const Instruction&)>& counted) {
  size_t count = 0;
  for_each_instruction(module, [&](Instruction& instruction) {
    if (counted(instruction))
      instruction.metadata.emplace_back("!convfuzz", std::to_string(count++)).kind = Annotation::hint;
  });
  return count;
}

/// What is never reached needs no definition.
void finish(Module& module) {
  for_each_instruction(module, [](Instruction& instruction) {
    if (tag_of(instruction)) instruction.metadata.pop_back();
  });
  const auto weaken = [](Attributes& attributes) {
    drop_attributes(attributes, {Attr::external});
    attributes.insert(attributes.begin(), Attribute("extern_weak"));
  };
  for (Function& function : module.functions) {
    if (!function.is_defined() && !function.is_intrinsic() && !is_library_function(function.name))
      weaken(function.result_attributes);
  }
  for (Variable& variable : module.variables) {
    if (variable.initial.kind == Value::Kind::none && !machine::is_stream(variable.name)) weaken(variable.attributes);
  }
}

/// Calling conventions have bugs of their own with other types, which would be the caller's and not the kernel's.
bool is_callable(const Function& function) {
  const auto is_plain = [](Type type) {
    if (type.is_pointer() || type.is_void()) return true;
    if (type.is_vector())
      return type.is_numeric() && type.bits <= 64 && storage_type(type) == type && is_everyday(type);
    if (type.is_numeric()) return type.bits <= 64 && is_everyday(type);
    return type.kind == Type::Kind::structure && !type.contains(&Type::is_vector);
  };
  return !function.variadic && std::ranges::all_of(function.signature().members(), is_plain);
}

/// Makes a parameter of each address that is taken from a variable, so that no call leaves anything behind.
void pass_variables(Function& function, const Names& variables) {
  NameSource names(function);
  std::vector<std::pair<Value, Value>> passed;
  for_each_instruction(function, [&](Instruction& instruction) {
    for (Value& operand : instruction.operands) {
      bool names_one = false;
      operand.for_each_part([&](const Value& part) { names_one = names_one || variables.contains(part.name); });
      if (!names_one || !operand.type.is_pointer()) continue;
      if (std::ranges::count(passed, operand, &std::pair<Value, Value>::first) == 0)
        passed.emplace_back(operand, function.parameters.emplace_back(
                                         Value::local(operand.type, names.derive(Name("%variable"), "in"))));
      operand = std::ranges::find(passed, operand, &std::pair<Value, Value>::first)->second;
    }
  });
}

class Maker {
 public:
  Maker(const Module& module, const Environment& environment)
      : module_(module), environment_(environment), counted_(counted_in(module)) {}

  Harness make() {
    size_t size = 0;
    for (const Function& function : module_.functions) size += function.size();
    Module whole = module_;
    total_ = add_tags(whole, counted_);
    const bool acts_by_itself = std::ranges::count(whole.variables, Variable::Role::constructors, &Variable::role) > 0;
    if (size <= kLargestWhole && !acts_by_itself) call_whole(std::move(whole));
    if (compared_.size() < total_) call_parts();
    if (compared_.size() < total_ || made_.programs.empty())
      made_.left_out =
          obstacles_.empty() ? "results that are unused or undefined" : fmt::format("{}", fmt::join(obstacles_, "; "));
    return std::move(made_);
  }

 private:
  bool is_missing(const Instruction& instruction) const {
    return tag_of(instruction) && !compared_.contains(tag_of(instruction));
  }

  size_t missing_in(const Block& block) const {
    return std::ranges::count_if(block.instructions,
                                 [&](const Instruction& instruction) { return is_missing(instruction); });
  }

  size_t missing_in(const Function& function) const {
    size_t missing = 0;
    for (const Block& block : function.blocks) missing += missing_in(block);
    return missing;
  }

  void note(const std::string& obstacle) {
    if (!obstacle.empty() && obstacles_.size() < kMostObstacles && !has(obstacles_, obstacle))
      obstacles_.push_back(obstacle);
  }

  /// One of `sharers` functions gets its part of what is left.
  Found search(const Stage& stage, const Function& function, size_t sharers) {
    if (spent_ > 2 * kWhole.work) return {.obstacle = "more work than the budget"};
    const size_t left = kWhole.work - std::min(spent_, kWhole.work);
    const Allowance allowance{std::max(left / sharers, kLeast.work),
                              std::clamp(kWhole.calls / sharers, kLeast.calls, kMostCalls),
                              std::max(kWhole.bytes / sharers / 2, kLeast.bytes)};
    Found found =
        find_calls(stage, function, allowance, [&](const Instruction& instruction) { return is_missing(instruction); });
    spent_ += found.work;
    for (const Instruction* instruction : found.compared) {
      if (tag_of(*instruction)) compared_.insert(tag_of(*instruction));
    }
    return found;
  }

  void add_program(Module& module, std::span<const Invocation> invocations, const Invocation* timed, bool is_cut) {
    if (invocations.empty()) return;
    finish(module);
    const double share =
        total_ == 0 ? 1 : static_cast<double>(compared_.size() - counted_before_) / static_cast<double>(total_);
    made_.programs.push_back({module.text() + emit_invocations(invocations, timed), share, is_cut, timed != nullptr});
    counted_before_ = compared_.size();
  }

  void call_whole(Module module) {
    add_runtime(module);
    const Stage stage(module, environment_);
    // Those that no other calls come first, and may reach the rest.
    const Names referenced = referenced_globals(module);
    std::vector<const Function*> order;
    for (const Function& function : module.functions) {
      const Function* own = module_.function(function.name);
      if (own != nullptr && own->is_defined() && is_callable(function)) order.push_back(&function);
    }
    std::ranges::stable_sort(order, std::greater(), [&](const Function* function) {
      return std::pair(missing_in(*function) > 0 || !referenced.contains(function->name), function->size());
    });
    std::vector<Invocation> invocations;
    std::optional<std::pair<size_t, size_t>> timed;
    for (size_t index = 0; index < order.size(); ++index) {
      const Function& function = *order[index];
      const bool may_lead_on = !referenced.contains(function.name) && compared_.size() < total_;
      if (missing_in(function) == 0 && !may_lead_on && (total_ > 0 || !invocations.empty())) continue;
      const auto needs_own = [&](const Function* other) { return missing_in(*other) > 0; };
      const size_t sharers = order.size() > 64 ? order.size() - index
                                               : 1 + std::count_if(order.begin() + static_cast<ptrdiff_t>(index) + 1,
                                                                   order.end(), needs_own);
      const size_t before = compared_.size();
      Found found = search(stage, function, sharers);
      const size_t gain = compared_.size() - before;
      if (gain == 0 && total_ > 0) continue;
      if (found.longest && (!timed || gain > timed->second)) timed = {invocations.size() + *found.longest, gain};
      std::ranges::move(found.invocations, std::back_inserter(invocations));
    }
    add_program(module, invocations, timed ? &invocations[timed->first] : nullptr, false);
  }

  void try_part(std::optional<Function> part, const Names& source_names, size_t sharers) {
    if (!part || missing_in(*part) == 0) return;
    Names outputs;
    for (const Value& parameter : part->parameters) {
      if (!source_names.contains(parameter.name)) outputs.insert(parameter.name);
    }
    pass_variables(*part, variables_);
    if (!use_plain_interface(*part, outputs, opaque_pointers_)) return note("a type that cannot be passed");
    part->name = Name(fmt::format("@part.{}", parts_.size()));
    part->result_attributes.clear();
    drop_attributes(part->attributes, {Attr::personality});
    bench_.functions.push_back(std::move(*part));
    const size_t before = compared_.size();
    Found found = search(Stage(bench_, environment_), bench_.functions.back(), sharers);
    if (compared_.size() > before) {
      parts_.push_back(std::move(bench_.functions.back()));
      for (Invocation& invocation : found.invocations)
        invocations_.emplace_back(std::move(invocation)).kernel = &parts_.back();
    } else {
      note(found.obstacle);
    }
    bench_.functions.pop_back();
  }

  void call_parts() {
    Module module = module_;
    drop_promises(module);
    add_tags(module, counted_);
    std::erase_if(module.entities, [](const Entity& entity) { return entity.kind == Entity::Kind::assembly; });
    std::erase_if(module.variables, [](const Variable& variable) { return variable.role() != Variable::Role::data; });
    opaque_pointers_ = uses_opaque_pointers(module);
    // The interpreter is given each part with no more than it can need.
    bench_ = {{}, module.types};
    if (const Entity* layout = module.entity(Entity::Kind::layout)) bench_.entities = {*layout};
    for (const Variable& variable : module.variables) {
      const bool is_table = variable.constant && variable.initial.kind != Value::Kind::none &&
                            !variable.initial.type.contains(&Type::is_pointer);
      is_table ? bench_.variables.push_back(variable) : void(variables_.insert(variable.name));
    }
    size_t sharers = 0;
    for (const Function& function : module.functions) {
      if (!function.is_defined() && is_library_function(function.name)) bench_.functions.push_back(function);
      sharers += std::ranges::count_if(function.blocks, [&](const Block& block) { return missing_in(block) > 0; });
    }
    spent_ = 0;
    for (const Function& function : module.functions) {
      if (missing_in(function) == 0) continue;
      const Names names = used_names(function);
      if (!is_callable(function) || !variables_.empty())
        try_part(function, names, std::max<size_t>(sharers / function.blocks.size(), 1));
      const Body body(function, opaque_pointers_);
      for (size_t index = 0; index < function.blocks.size(); ++index) {
        const Block& block = function.blocks[index];
        if (missing_in(block) == 0) continue;
        for (const bool addresses : {true, false}) try_part(body.block(index, addresses), names, sharers);
        sharers -= sharers > 1 ? 1 : 0;
        for (const Instruction& instruction : block.instructions) {
          if (is_missing(instruction) && !is_self_contained(instruction))
            note(instruction.op == Op::call ? std::string(instruction.callee.text())
                                            : std::string(operation_name(instruction)));
        }
      }
    }
    Module cut = with_definitions(module, {parts_.begin(), parts_.end()});
    add_program(cut, invocations_, nullptr, true);
  }

  const Module& module_;
  const Environment& environment_;
  std::function<bool(const Instruction&)> counted_;
  size_t total_ = 0;
  Names compared_;
  size_t counted_before_ = 0;
  size_t spent_ = 0;
  std::vector<std::string> obstacles_;
  Harness made_{.function = "main"};

  bool opaque_pointers_ = false;
  Names variables_;
  Module bench_;
  std::deque<Function> parts_;
  std::vector<Invocation> invocations_;  ///< Of those.
};

}  // namespace

Harness make_calls(const Module& module, const Environment& environment) {
  if (!environment.unmodelled.empty()) return {.left_out = "the flag " + environment.unmodelled};
  // A reproducer whose main was deleted still has names that the new harness will want.
  const bool has_leftovers = std::ranges::any_of(module.variables, is_harness_name, &Variable::name) ||
                             std::ranges::any_of(module.functions, is_harness_name, &Function::name);
  return has_leftovers ? Maker(without_harness(module), environment).make() : Maker(module, environment).make();
}

double share_run_by_main(const Module& module, const Environment& environment) {
  std::unordered_set<const Block*> reached;
  machine::Choices choices;
  machine::Machine runner(module, environment, choices, kWhole.work / 3);
  runner.on_block = [&](const machine::Routine& routine, size_t block, const auto&) {
    reached.insert(&routine.function->blocks[block]);
  };
  machine::attempt([&] { return runner.run_main(); });
  const auto counted = counted_in(module);
  const bool is_all_main = std::ranges::none_of(
      module.functions, [](const Function& function) { return function.is_defined() && !function.is_harness(); });
  double run = 0, total = 0;
  for (const Function& function : module.functions) {
    for (const Block& block : function.blocks) {
      const auto count = static_cast<double>(
          function.is_harness() && !is_all_main ? 0 : std::ranges::count_if(block.instructions, counted));
      total += count;
      run += reached.contains(&block) ? count : 0;
    }
  }
  return total == 0 ? 1 : run / total;
}

}  // namespace convfuzz::ir
