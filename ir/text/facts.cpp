#include "ir/text/facts.hpp"

#include "ir/text/references.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

constexpr int kLargestVscale = 16;

class Survey {
 public:
  void add(const Function& function) {
    const bool harness = function.is_harness();
    facts_.is_empty = false;
    facts_.has_main = facts_.has_main || function.is_main();
    if (function.is_main()) facts_.main_gives_status = function.type == Type::integer(32);
    facts_.has_guard_pages = facts_.has_guard_pages || function.name == guard_name();
    facts_.has_own_harness = facts_.has_own_harness || is_harness_name(function.name);
    facts_.has_entries = facts_.has_entries || function.name.text().starts_with(kEntryPrefix);
    auto& targets = harness ? of_harness_ : facts_.targets;
    if (OwnTarget target = own_target(function); !has(targets, target)) targets.push_back(std::move(target));
    add_attributes(function.attributes);
    const Attribute* convention = find(function.result_attributes, Attr::convention);
    if (convention != nullptr && !harness && convention->key != Name("fastcc")) facts_.convention = convention->key;
    for_each_instruction(function, [&](const Instruction& instruction) {
      if (!is_debug_info(instruction.op)) add(instruction, harness);
    });
  }

  /// Takes what stands outside the bodies.
  Facts finish(const Module& module) {
    for (OwnTarget& target : of_harness_) {
      if (!has(facts_.targets, target)) facts_.targets.push_back(std::move(target));
    }
    for (const Variable& variable : module.variables) {
      facts_.is_empty = facts_.is_empty && variable.initial.kind == Value::Kind::none;
      facts_.is_plain = facts_.is_plain && variable.role() == Variable::Role::data;
    }
    for (const Entity& entity : module.entities) {
      if (entity.kind == Entity::Kind::triple) facts_.triple = quoted_value(entity);
      if (entity.kind == Entity::Kind::assembly || entity.kind == Entity::Kind::unknown)
        facts_.is_plain = facts_.is_empty = false;
    }
    if (module.entity(Entity::Kind::named_node) != nullptr) read_module_flags(module);
    std::set<std::string_view> listed;
    for (const Function& function : module.functions) {
      const auto called = callees_.find(function.name);
      if (called == callees_.end() || !listed.insert(called->second).second) continue;
      Function bare{function.name, function.type, {}, {}, {}, {}, function.variadic};
      for (const Value& parameter : function.parameters) bare.parameters.push_back({parameter.type});
      facts_.intrinsics.emplace_back(called->second, Module{.functions = {bare}}.text());
    }
    return std::move(facts_);
  }

 private:
  void read_module_flags(const Module& module) {
    const auto flags = std::ranges::find(module.entities, Name("!llvm.module.flags"), &Entity::name);
    if (flags == module.entities.end()) return;
    Nodes nodes(module);
    for_each_reference(*flags, [&](Name name) {
      const std::vector<NodeItem>* flag = nodes[name];
      if (flag == nullptr || flag->size() != 3) return;
      const Name key = (*flag)[1].string.value_or(Name()), value = (*flag)[2].string.value_or(Name());
      if (key == Name("halide_mcpu") || key == Name("halide_mcpu_target")) facts_.intended.cpu = value.text();
      if (key == Name("halide_mattrs")) facts_.intended.features = split(value.text(), ",");
    });
  }

  void add_attributes(const Attributes& attributes) {
    for (const Attribute& attribute : attributes) {
      if (attribute.kind == Attr::streaming || attribute.kind == Attr::streaming_compatible) facts_.streaming = true;
      const auto range = attribute.kind == Attr::vscale_range ? attribute.numbers() : std::nullopt;
      if (!range || range->empty()) continue;
      const auto bounded = [](int64_t number) {
        return number < 1 || number > kLargestVscale ? kLargestVscale : static_cast<int>(number);
      };
      facts_.vscale.low = std::max(facts_.vscale.low, range->front() < 1 ? 1 : bounded(range->front()));
      facts_.vscale.high = std::min(bounded(facts_.vscale.high), bounded(range->back()));
    }
  }

  void add(Type type, bool harness) {
    facts_.has_floats = facts_.has_floats || type.is_float();
    facts_.scalable = facts_.scalable || type.scalable;
    if (harness || !type.is_numeric() || type == last_type_) return;
    last_type_ = type;
    if (types_.insert(type).second) facts_.types.push_back(type);
  }

  void add(const Instruction& instruction, bool harness) {
    ++facts_.instructions;
    facts_.is_plain = facts_.is_plain && !instruction.verbatim;
    facts_.scalable = facts_.scalable || instruction.op == Op::vscale;
    facts_.has_target_intrinsics = facts_.has_target_intrinsics || instruction.op == Op::target_intrinsic;
    if (is_intrinsic(instruction.op) && !callees_.contains(instruction.callee))
      callees_[instruction.callee] = operation_name(instruction);
    // Its result is typed only once the whole module is known, and is an operand wherever it matters.
    if (instruction.op != Op::extractvalue) add(instruction.type, harness);
    if (instruction.op != Op::extractvalue && instruction.op != Op::insertvalue) {
      for (const Value& operand : instruction.operands) add(operand.type, harness);
    }
    if (harness) return;
    ++facts_.kernel_instructions;
    if (instruction.op != Op::bitcast || instruction.type.kind != Type::Kind::pointer)
      facts_.operations.emplace(instruction.op, operation_name(instruction));
    facts_.nontemporal =
        facts_.nontemporal || std::ranges::count(instruction.metadata, Annotation::nontemporal, &Attachment::kind) > 0;
  }

  Facts facts_;
  std::vector<OwnTarget> of_harness_;
  std::unordered_set<Type> types_;
  Type last_type_ = Type::unknown();
  std::unordered_map<Name, std::string_view> callees_;
};

}  // namespace

bool Facts::names_a_target() const {
  return std::ranges::any_of(targets, [](const OwnTarget& target) { return target != OwnTarget(); });
}

OwnTarget own_target(const Function& function) {
  OwnTarget target;
  for (const Attribute& attribute : function.attributes) {
    if (attribute.kind == Attr::target_cpu) target.cpu = attribute.quoted_value();
    if (attribute.kind == Attr::target_features) target.features = split(attribute.quoted_value(), ",");
  }
  return target;
}

Facts facts_of(const Module& module) {
  Survey survey;
  for (const Function& function : module.functions) {
    if (function.is_defined()) survey.add(function);
  }
  return survey.finish(module);
}

Facts facts_of(std::string_view text) {
  Survey survey;
  return survey.finish(parse_module(text, [&](Function& function) {
    survey.add(function);
    function = {function.name};
  }));
}

}  // namespace convfuzz::ir
