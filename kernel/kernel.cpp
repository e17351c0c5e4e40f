#include "kernel/kernel.hpp"

#include <algorithm>

#include "ir/edit/edit.hpp"
#include "targets/features.hpp"

namespace convfuzz {

Kernel Kernel::as_program(bool guarded) const {
  if (!harness || runs_own_main()) return *this;
  return {ir.text() + ir::emit_main(*harness, guarded), configuration, call_of_main()};
}

std::vector<Configuration> Kernel::targets() const {
  std::vector<Configuration> all;
  for (const ir::OwnTarget& own : ir.facts().targets) {
    Configuration& target = all.emplace_back(configuration);
    if (!own.cpu.empty()) target.cpu = own.cpu;
    target.features.insert(target.features.begin(), own.features.begin(), own.features.end());
  }
  if (all.empty()) all.push_back(configuration);
  return all;
}

bool Kernel::has_feature(std::string_view feature) const {
  return std::ranges::any_of(targets(),
                             [&](const Configuration& target) { return convfuzz::has_feature(target, feature); });
}

VscaleRange Kernel::vscale_range() const {
  const VscaleRange by_flags = vscale_range_of(configuration);
  const auto [low, high] = ir.facts().vscale;
  return {std::max(low, by_flags.low),
          high == 0 || by_flags.high == 0 ? std::max(high, by_flags.high) : std::min(high, by_flags.high)};
}

Kernel Kernel::without_own_target() const {
  if (!ir.facts().names_a_target()) return *this;
  ir::Module module = ir::parse_module(ir.text());
  for (ir::Function& function : module.functions)
    ir::drop_attributes(function.attributes, {ir::Attr::target_cpu, ir::Attr::target_features});
  return with(ir::Code(module));
}

Kernel Kernel::moved_to(std::string_view cpu) const {
  const Arch arch = configuration.arch();
  Configuration plain{.triple = default_triple(arch), .cpu = std::string(cpu), .level = configuration.level};
  if (!configuration.opt.empty()) plain.opt = {configuration.opt[0].starts_with("-O") ? configuration.opt[0] : "-O3"};
  if (has_scalable_vectors(plain)) plain.set_vscale(find_cpu(arch, cpu)->vscale);
  return without_own_target().with(plain);
}

std::optional<Kernel> Kernel::on_cpu(std::string_view cpu) const {
  Kernel moved = moved_to(cpu);
  const ir::Facts& facts = ir.facts();
  const bool is_scalable = has_scalable_vectors(moved.configuration);
  if (find_cpu(configuration.arch(), cpu) == nullptr || (facts.scalable && !is_scalable) || facts.streaming)
    return std::nullopt;
  const int vscale = moved.configuration.vscale();
  // What a program expects can depend on the width.
  const bool is_other = facts.scalable && harness && configuration.vscale(vscale_range().low) != vscale;
  if (is_scalable && (is_other || !VscaleRange{facts.vscale.low, facts.vscale.high}.contains(vscale)))
    return std::nullopt;
  return moved;
}

}  // namespace convfuzz
