#include "cli/near.hpp"

#include "generator/cases/case.hpp"
#include "generator/tiles/tile.hpp"
#include "support/error.hpp"
#include "targets/features.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz::cli {
namespace {

constexpr size_t kMostSeeds = 2000, kMostIrBytes = 32 << 20;

/// The index of the target that a kernel's relatives are compiled for.
size_t target_for(const Kernel& kernel, bool keeps_own, Plan& plan) {
  Configuration own = kernel.targets().front();
  if (!keeps_own) {
    const auto same = std::ranges::find(plan.targets, own.arch(), &Target::arch);
    return same == plan.targets.end() ? 0 : same - plan.targets.begin();
  }
  own.triple = default_triple(own.arch());
  if (has_scalable_vectors(own)) own.set_vscale(launcher(kernel).vscale);
  const auto known = std::ranges::find(plan.targets, own, &Target::fixed);
  if (known != plan.targets.end()) return known - plan.targets.begin();
  plan.targets.push_back({.arch = own.arch(), .fixed = own, .is_exact = true});
  return plan.targets.size() - 1;
}

}  // namespace

void keep_near(const std::vector<fs::path>& files, const Options& options, std::span<const Toolchain> toolchains,
               Plan& plan, Remarks& remarks) {
  const bool keeps_own = options.target.empty();
  plan.targets = keeps_own ? std::vector<Target>() : options.targets();
  size_t bytes = 0;
  for (const fs::path& file : files) try {
      for (const Input& input : load_inputs(file, {options.llc_flags}, toolchains, remarks)) {
        const Kernel& kernel = input.kernel;
        const size_t target = target_for(kernel, keeps_own, plan);
        Random random(1);
        if (kernel.source ? plan.seeds.size() == kMostSeeds : (bytes += kernel.ir.text().size()) > kMostIrBytes) {
          remarks.notes.push_back(input.label() + ": not mutated, since the files before it fill the campaign");
        } else if (kernel.source) {
          plan.seeds.push_back(*kernel.source);
        } else if (tile::cut(ir::parse_module(kernel.ir.text()), 1, random).empty()) {
          remarks.notes.push_back(input.label() +
                                  ": it has no vector code to mutate, and gives only its configuration");
        } else {
          plan.kernels.emplace_back(target, kernel.ir.text());
        }
      }
    } catch (const InputError& error) {
      remarks.errors.push_back({file, error.what()});
    }
  if (plan.targets.empty()) plan.targets = options.targets();
}

}  // namespace convfuzz::cli
