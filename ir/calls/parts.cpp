#include "ir/calls/parts.hpp"

#include <fmt/ranges.h>

#include "ir/calls/search.hpp"
#include "ir/cut/counted.hpp"
#include "ir/cut/extract.hpp"
#include "ir/cut/interface.hpp"
#include "ir/interpreter/machine.hpp"
#include "ir/text/references.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

// The work takes the interpreter about a third of a second.
constexpr Allowance kWhole{8'000'000, 400, 400 << 10};
constexpr Allowance kLeast{400'000, 3, 2 << 10};
constexpr size_t kMostCalls = 48;

/// An instruction keeps its tag in every copy and every cut.
Name tag_of(const Instruction& instruction) {
  const bool has_tag = !instruction.metadata.empty() && instruction.metadata.back().key == Name("!convfuzz");
  return has_tag ? instruction.metadata.back().node : Name();
}

/// Tags the instructions that a share counts, in the blocks that are `wanted`.
void add_tags(Module& module, const std::function<bool(const Function&, const Block&)>& wanted) {
  size_t count = 0;
  for (Function& function : module.functions) {
    const auto counted = counted_in(function);
    for (Block& block : function.blocks) {
      for (Instruction& instruction :
           wanted(function, block) ? std::span(block.instructions) : std::span<Instruction>()) {
        if (counted(instruction))
          instruction.metadata.emplace_back("!convfuzz", std::to_string(count++)).kind = Annotation::hint;
      }
    }
  }
}

void remove_tags(Module& module) {
  for_each_instruction(module, [](Instruction& instruction) {
    if (tag_of(instruction)) instruction.metadata.pop_back();
  });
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
  explicit Maker(const Environment& environment) : environment_(environment) {}

  std::optional<Parts> make(Module module, const std::function<bool(const Function&, const Block&)>& wanted) {
    drop_promises(module, Ranges::kept);
    add_tags(module, wanted);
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
    for (const Function& function : module.functions) {
      if (missing_in(function) == 0) continue;
      const Names names = used_names(function);
      if (std::ranges::all_of(function.blocks, [&](const Block& block) { return wanted(function, block); }))
        try_part(function, names, std::max<size_t>(sharers / function.blocks.size(), 1));
      const Body body(function, opaque_pointers_);
      for (size_t index = 0; index < function.blocks.size(); ++index) {
        const Block& block = function.blocks[index];
        if (missing_in(block) == 0) continue;
        for (const bool addresses : {true, false}) try_part(body.block(index, addresses), names, sharers);
        sharers -= sharers > 1 ? 1 : 0;
      }
    }
    if (invocations_.empty()) return std::nullopt;
    Module cut = with_definitions(module, {parts_.begin(), parts_.end()});
    remove_tags(cut);
    return Parts{cut.text() + emit_invocations(invocations_), compared_.size()};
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

  /// One of `sharers` functions gets its part of what is left.
  Found search(const Stage& stage, const Function& function, size_t sharers) {
    if (spent_ > 2 * kWhole.work) return {};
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

  void try_part(std::optional<Function> part, const Names& source_names, size_t sharers) {
    if (!part || missing_in(*part) == 0) return;
    Names outputs;
    for (const Value& parameter : part->parameters) {
      if (!source_names.contains(parameter.name)) outputs.insert(parameter.name);
    }
    pass_variables(*part, variables_);
    if (!use_plain_interface(*part, outputs, opaque_pointers_)) return;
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
    }
    bench_.functions.pop_back();
  }

  const Environment& environment_;
  Names compared_;
  size_t spent_ = 0;
  bool opaque_pointers_ = false;
  Names variables_;
  Module bench_;
  std::deque<Function> parts_;
  std::vector<Invocation> invocations_;  ///< Of those.
};

}  // namespace

std::optional<Parts> make_parts(const Module& module, const Environment& environment,
                                const std::function<bool(const Function&, const Block&)>& wanted) {
  return environment.unmodelled.empty() ? Maker(environment).make(without_harness(module), wanted) : std::nullopt;
}

}  // namespace convfuzz::ir
