#include "cli/near.hpp"

#include "gate/remedies.hpp"
#include "generator/cases/case.hpp"
#include "generator/files/functions.hpp"
#include "generator/tiles/tile.hpp"
#include "support/error.hpp"
#include "targets/features.hpp"
#include "toolchains/compile/demands.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz::cli {
namespace {

constexpr size_t kMostSeeds = 2000, kMostIrBytes = 32 << 20;

/// The index of the target that a kernel's relatives are compiled for.
size_t target_for(const Kernel& kernel, bool keeps_own, SourceSetup& setup) {
  Configuration own = kernel.targets().front();
  if (!keeps_own) {
    const auto same = std::ranges::find(setup.targets, own.arch(), &Target::arch);
    return same == setup.targets.end() ? 0 : same - setup.targets.begin();
  }
  if (can_run_on_linux(own.triple)) own.triple = default_triple(own.arch());
  if (has_scalable_vectors(own)) own.set_vscale(launcher(kernel).vscale);
  const auto known = std::ranges::find(setup.targets, own, &Target::fixed);
  if (known != setup.targets.end()) return known - setup.targets.begin();
  setup.targets.push_back({.arch = own.arch(), .fixed = own, .is_exact = true});
  return setup.targets.size() - 1;
}

/// Adds the functions of each CPU apart, since one may have intrinsics that another lacks. False when there is nothing
/// to mutate in any.
bool add_code(const Kernel& kernel, bool keeps_own, SourceSetup& setup) {
  const ir::Module whole = ir::parse_module(kernel.ir.text());
  const size_t before = setup.files.size();
  for (const ir::OwnTarget& own : kernel.ir.facts().targets) {
    ir::Module module = whole;
    std::erase_if(module.functions, [&](const ir::Function& function) {
      return function.is_defined() && ir::own_target(function) != own;
    });
    Random random(1);
    if (tile::cut(module, 1, random).empty() && UserFunction::all_in(module).empty()) continue;
    const Kernel part = kernel.with(ir::Code(module));
    setup.files.push_back({target_for(part, keeps_own, setup), part.ir.text(), kernel.configuration.opt});
  }
  return setup.files.size() > before;
}

/// What has no code may be no IR at all. Throws InputError when every toolchain refuses it.
void require_readable(const Input& input, std::span<const Toolchain> toolchains, Limits limits) {
  Outcome outcome;
  for (const Toolchain& toolchain : toolchains) {
    if (outcome = try_reading(toolchain, input.kernel, limits); !outcome.rejected()) return;
  }
  throw InputError(fmt::format("{}: {}", input.label(), outcome.summary()));
}

/// Every mutant would fail for want of the same instruction. Throws InputError.
void require_instructions(const Input& input, std::span<const Toolchain> toolchains, Limits limits) {
  if (const auto unmet = unmet_demand(input.kernel, toolchains, limits))
    throw InputError(fmt::format("{}: no chosen LLVM compiles {} for its target; {}", input.label(), *unmet,
                                 input.kernel.wants_cpu() ? kNameTheCpu : "name a CPU that has it"));
}

}  // namespace

void keep_near(const std::vector<fs::path>& files, const Options& options, std::span<const Toolchain> toolchains,
               SourceSetup& setup, Remarks& remarks) {
  const bool keeps_own = options.target.empty();
  setup.targets = keeps_own ? std::vector<Target>() : options.targets();
  InputOptions reading = options.input_options();
  reading.targets.clear();
  reading.run_main = reading.make_calls = false;
  size_t bytes = 0;
  for (const fs::path& file : files) try {
      for (const Input& input : load_inputs(file, reading, toolchains, remarks)) {
        const Kernel& kernel = input.kernel;
        if (keeps_own && !kernel.source) require_instructions(input, toolchains, options.limits);
        const auto lacks_it = [&](const Toolchain& toolchain) { return lacks(toolchain, kernel).has_value(); };
        if (keeps_own && std::ranges::all_of(toolchains, lacks_it))
          remarks.notes.push_back(
              fmt::format("{}: no chosen LLVM has {}", input.label(), *lacks(toolchains.back(), kernel)));
        // Code for another system is only compiled, so its relatives are also compiled for Linux, where they can run.
        Kernel for_linux = kernel;
        for_linux.configuration.triple = default_triple(kernel.configuration.arch());
        if (!kernel.source && !can_run_on_linux(kernel.configuration.triple) &&
            !has_32_bit_pointers(kernel.configuration.triple))
          add_code(for_linux, keeps_own, setup);
        target_for(kernel, keeps_own, setup);
        if (kernel.source ? setup.seeds.size() == kMostSeeds : (bytes += kernel.ir.text().size()) > kMostIrBytes) {
          remarks.notes.push_back(input.label() + ": not mutated, since the files before it fill the campaign");
        } else if (kernel.source) {
          setup.seeds.push_back(*kernel.source);
        } else if (!add_code(kernel, keeps_own, setup)) {
          require_readable(input, toolchains, options.limits);
          remarks.notes.push_back(input.label() + ": it has no code to mutate, and gives only its configuration");
        }
      }
    } catch (const InputError& error) {
      remarks.errors.push_back({file, error.what()});
    }
  if (setup.targets.empty()) setup.targets = options.targets();
}

}  // namespace convfuzz::cli
