#include <numeric>

#include "minimizer/stages.hpp"
#include "support/text.hpp"
#include "targets/versions.hpp"
#include "toolchains/compile/bisection.hpp"
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

Kernel with_opt(const Kernel& kernel, std::vector<std::string> flags) {
  Configuration configuration = kernel.configuration;
  configuration.opt = std::move(flags);
  if (configuration.opt.empty()) configuration.opt_target.reset();
  return kernel.with(configuration);
}

/// Each pass of the pipeline, as the flag that runs it alone.
std::vector<std::string> single_passes(const Toolchain& toolchain, const Configuration& configuration) {
  const bool modern = toolchain.major >= kNamedPassesSince;
  std::vector<std::string> words = configuration.opt_arguments();
  words.insert(words.begin(), toolchain.tool("opt"));
  words.insert(words.end(), {"-disable-output", modern ? "-print-pipeline-passes" : "-debug-pass=Arguments"});
  const Exit printed = run({words});
  std::vector<std::string> flags;
  for (const std::string& name : modern ? split(printed.output, ",()\n") : split(printed.log, " \n")) {
    std::vector<std::string> spellings{name};
    if (modern) spellings = {"-passes=" + name.substr(0, name.find('<')), "-passes=" + name};
    for (const std::string& flag : spellings) {
      if (flag.starts_with('-') && !has(flags, flag)) flags.push_back(flag);
    }
  }
  return flags;
}

void cut_to_one_pass(Predicate& predicate, const Toolchain& toolchain) {
  const Kernel whole = predicate.best();
  const auto limited = [&](int passes) {
    Kernel kernel = whole;
    kernel.configuration.opt.push_back(bisect_limit(passes));
    return kernel;
  };
  int passing = 0;
  int failing = 64;
  for (; !predicate.holds(limited(failing)); failing *= 8) {
    if (failing > 1 << 20) return;
    passing = failing;
  }
  while (failing - passing > 1) {
    const int middle = std::midpoint(passing, failing);
    (predicate.holds(limited(middle)) ? failing : passing) = middle;
  }
  const auto before = after_opt(limited(passing), toolchain, predicate.limits());
  if (!before) return;
  std::vector<std::string> passes = single_passes(toolchain, whole.configuration);
  // A wrong result stays proven only under flags whose meaning is known.
  std::erase_if(passes, [&](const std::string& pass) {
    return whole.harness && !environment_of(Configuration{.opt = {pass}}).unmodelled.empty();
  });
  const auto runs = passes_in(optimize_stock(toolchain, {limited(failing)}, predicate.limits_for(whole.ir)).log);
  // Most are named in the log as they are in a pipeline.
  std::ranges::stable_partition(passes, [&](const std::string& pass) {
    return !runs.empty() && squeezed(pass).ends_with(squeezed(pass_of(runs.back())));
  });
  predicate.first(passes.size(), [&](size_t i) { return with_opt(*before, {passes[i]}); });
}

}  // namespace

std::optional<Kernel> after_opt(const Kernel& kernel, const Toolchain& toolchain, Limits limits) {
  Outcome optimized = optimize_stock(toolchain, {kernel}, limits);
  if (optimized.verdict != Verdict::ok) return std::nullopt;
  Kernel result = with_opt(kernel.with(ir::Code(std::move(optimized.output))), {});
  if (kernel.harness && !meaning_of(result).vouches()) return std::nullopt;
  return result;
}

void shrink_opt_stage(Predicate& predicate) {
  const Kernel kernel = predicate.best();
  predicate.begin("opt");
  if (kernel.configuration.opt.empty() || predicate.accept(with_opt(kernel, {}))) return;
  // Later versions read what an earlier one prints, but not the other way round.
  const Toolchain& oldest = *std::ranges::min(predicate.goals(), {}, [](const Goal& goal) {
                               return std::pair(goal.signature.is_ok(), goal.toolchain->major);
                             }).toolchain;
  const auto optimized = after_opt(kernel, oldest, predicate.limits().at_most(slow_threshold(kernel.ir.text())));
  if (optimized && predicate.accept(*optimized)) return;
  if (kernel.configuration.opt.front().starts_with("-O")) cut_to_one_pass(predicate, oldest);
}

}  // namespace convfuzz
