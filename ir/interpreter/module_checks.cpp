// Refuses a module for what can act without being called.
#include <fmt/format.h>

#include "ir/interpreter/machine.hpp"
#include "ir/interpreter/reserved.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

// These cannot change what a right program computes. One such as "override-stack-alignment" can.
constexpr std::string_view kHarmlessModuleFlags =
    "wchar_size, min_enum_size, PIC Level, PIE Level, Code Model, Large Data Threshold, RtLibUseGOT, "
    "direct-access-external-data, SemanticInterposition, uwtable, frame-pointer, Debug Info Version, Dwarf Version, "
    "DWARF64, CodeView, debug-info-assignment-tracking, SDK Version, branch-target-enforcement, sign-return-address, "
    "sign-return-address-all, sign-return-address-with-bkey, branch-protection-pauth-lr, guarded-control-stack, "
    "cf-protection-branch, cf-protection-return, ThinLTO, EnableSplitLTOUnit, UnifiedLTO, Virtual Function Elim, "
    "openmp, ProfileSummary, CG Profile, MaxTLSAlign";
// Front ends leave notes to themselves under these, which LLVM does not read.
constexpr std::string_view kFrontEnds[] = {"halide_", "xla_", "julia", "tvm_"};

void check_module_flags(const Entity& list, Nodes& nodes) {
  static const std::vector<std::string> harmless = split(kHarmlessModuleFlags, ",");
  const auto* flags = nodes[Name(trim(std::string_view(list.text).substr(list.text.find('=') + 1)))];
  if (flags == nullptr) unsupported("this form of !llvm.module.flags");
  for (const NodeItem& flag : *flags) {
    const auto* parts = nodes[flag.node];
    if (parts == nullptr || parts->size() != 3 || !parts->at(1).string) unsupported("this form of !llvm.module.flags");
    const std::string_view name = parts->at(1).string->text();
    const auto is_its_own = [&](std::string_view start) { return name.starts_with(start); };
    if (!has(harmless, name) && std::ranges::none_of(kFrontEnds, is_its_own))
      unsupported(fmt::format("the module flag {}", name));
  }
}

/// A `lifetime.start` of a parameter acts on the caller's alloca once it is inlined, even where it is never reached.
void check_lifetimes(const Module& module) {
  for (const Function& function : module.functions) allocas_with_lifetimes(function);
}

}  // namespace

Names allocas_with_lifetimes(const Function& function) {
  std::vector<Name> pending;
  for_each_instruction(function, [&](const Instruction& marker) {
    if (marker.op == Op::lifetime_start) for_each_use(marker, [&](Name name) { pending.push_back(name); });
  });
  Names found;
  if (pending.empty()) return found;
  std::unordered_map<Name, const Instruction*> definitions;
  for_each_instruction(function, [&](const Instruction& instruction) { definitions[instruction.name] = &instruction; });
  while (!pending.empty()) {
    const Name name = pending.back();
    pending.pop_back();
    if (!found.insert(name).second) continue;
    const Instruction* source = definitions[name];
    const Op op = source != nullptr ? source->op : Op::unknown;
    if (op == Op::alloca) continue;
    // After inlining or forwarding it may turn out to be any alloca.
    if (op != Op::bitcast && op != Op::getelementptr && op != Op::select && op != Op::phi)
      unsupported("the lifetime of what is not a whole alloca");
    for (const Value& operand : source->operands) {
      if (operand.is_local() && operand.type.is_pointer()) pending.push_back(operand.name);
    }
  }
  return found;
}

void Machine::check_module() const {
  if (!environment_.unmodelled.empty()) unsupported("the flag " + environment_.unmodelled);
  for (const Entity& entity : module_.entities) {
    const bool is_odd =
        entity.kind == Entity::Kind::layout ? !is_usual_layout(entity) : entity.kind == Entity::Kind::unknown;
    const bool replaces = entity.kind == Entity::Kind::alias && is_called_unasked(entity.name);
    if (is_odd || replaces || entity.kind == Entity::Kind::assembly) unsupported(entity.text.substr(0, 60));
    if (entity.name.text() != "!llvm.module.flags") continue;
    Nodes all(module_);
    check_module_flags(entity, all);
  }
  for (const Variable& variable : module_.variables) {
    if (variable.role() == Variable::Role::destructors) unsupported(std::string(variable.name.text()));
    const Attribute* section = find(variable.placement, Attr::unknown);
    if (section != nullptr && variable.role() == Variable::Role::data)
      unsupported(fmt::format("the {} of {}", section->key.text(), variable.name.text()));
  }
  for (const Function& function : module_.functions) {
    // A static link leaves a weak name null.
    const bool is_weak = has(function.result_attributes, Attribute("extern_weak"));
    if ((function.is_defined() || is_weak) && is_called_unasked(function.name))
      unsupported(fmt::format("a {} of {}", is_weak ? "weak declaration" : "definition", function.name.text()));
  }
  if (environment_.optimized) check_lifetimes(module_);
}

}  // namespace convfuzz::ir::machine
