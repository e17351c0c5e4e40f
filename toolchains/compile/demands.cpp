#include "toolchains/compile/demands.hpp"

#include <ranges>

#include "ir/cut/extract.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

/// One function for each target intrinsic and each target that calls it, with only that call.
std::vector<ir::Function> lone_calls(const ir::Module& module) {
  std::vector<ir::Function> calls;
  std::vector<std::pair<ir::Name, ir::OwnTarget>> seen;
  for (const auto& body : ir::Body::of(module, 0)) {
    for (size_t at = 0; at < body->size(); ++at) {
      if ((*body)[at].op != ir::Op::target_intrinsic) continue;
      const std::pair use((*body)[at].callee, ir::own_target(body->function()));
      std::optional<ir::Function> call = has(seen, use) ? std::nullopt : body->slice({at}, at);
      if (!call) continue;
      seen.push_back(use);
      call->name = ir::Name(fmt::format("@lone.call.{}", calls.size()));
      calls.push_back(std::move(*call));
    }
  }
  return calls;
}

}  // namespace

ir::Code least_demand_of(const Kernel& kernel) {
  const char* type = kernel.ir.facts().scalable ? "<vscale x 4 x i32>" : "i32";
  const char* mode =
      contains(kernel.ir.text(), "aarch64_pstate_sm_enabled") || contains(kernel.ir.text(), "aarch64_pstate_sm_body")
          ? R"("aarch64_pstate_sm_body")"
          : "";
  return fmt::format(
      "define void @f({0}* %p) {1} {{\n %a = load {0}, {0}* %p\n %b = add {0} %a, %a\n store {0} %b, {0}* %p\n ret "
      "void\n}}\n",
      type, mode);
}

ir::Code intrinsics_alone(const ir::Code& code) {
  const ir::Module module = ir::parse_module(code.text());
  return ir::Code(ir::with_definitions(module, lone_calls(module)));
}

std::optional<std::string> unmet_demand(const Kernel& kernel, std::span<const Toolchain> toolchains, Limits limits) {
  const auto breaks_all = [&](const ir::Code& code, Configuration configuration) {
    configuration.opt.clear();
    const Kernel probe{code, configuration};
    bool breaks = false;
    for (const Toolchain& toolchain : toolchains | std::views::reverse) {
      if (lacks(toolchain, probe)) continue;
      const Outcome outcome = compile_stock(toolchain, {probe}, limits);
      if (outcome.verdict == Verdict::ok) return false;
      breaks = breaks || outcome.failed();
    }
    return breaks;
  };
  const auto lacks_vectors = [&](const Configuration& target) { return breaks_all(least_demand_of(kernel), target); };
  if (kernel.ir.facts().scalable && std::ranges::all_of(kernel.targets(), lacks_vectors)) return "scalable vectors";
  if (!kernel.ir.facts().has_target_intrinsics) return std::nullopt;

  const ir::Module module = ir::parse_module(kernel.ir.text());
  const auto are_unmet = [&](const std::vector<ir::Function>& calls) {
    return breaks_all(ir::Code(ir::with_definitions(module, calls)), kernel.configuration);
  };
  const std::vector<ir::Function> calls = lone_calls(module);
  if (!are_unmet(calls)) return std::nullopt;
  for (const ir::Function& call : calls) {
    if (are_unmet({call})) return std::string(ir::operation_name(call.blocks[0].instructions[0]));
  }
  return std::nullopt;
}

}  // namespace convfuzz
