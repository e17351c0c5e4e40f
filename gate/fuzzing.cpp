// The part of the gate that generates kernels.
#include <mutex>

#include "gate/gate.hpp"
#include "support/error.hpp"
#include "toolchains/examine/confirm.hpp"
#include "triage/reproducer.hpp"
#include "triage/versions.hpp"

namespace convfuzz {

/// Takes over a campaign's reproducer, if the old toolchain is right on it.
std::optional<Comparison> Gate::adopt(Finding finding) {
  const Kernel kernel = reproducer_of(finding);
  Comparison comparison{.cpu = kernel.targets().front().cpu,
                        .from = observation_of(confirm(from(), kernel, limits_, versions_, true)),
                        .to = {.verdict = finding.verdict,
                               .flaky = finding.rate < 1,
                               .executed = finding.verdict == Verdict::wrong,
                               .seconds = finding.timeout,
                               .summary = finding.symptoms[to().label],
                               .proven = finding.proven},
                        .generated = true};
  if (!kernel.harness) comparison.from.not_run = {NotRun::Reason::no_main};
  comparison.change = compare(comparison.from, comparison.to);
  if (!is_regression(comparison.change, false)) return std::nullopt;
  add_versions_between();
  std::vector<Outcome> between(versions_.size() - 2);
  pool_.for_each(between.size(), [&](size_t i, WarmTools&) {
    between[i] = confirm(versions_[i + 1], kernel, limits_, versions_, false);
  });
  for (size_t i = 0; i < between.size(); ++i) enter(finding, versions_[i + 1], between[i], kernel);
  Files files = reproducer_files(finding, kernel);
  for (const fs::path& file : list_folder(finding.folder)) files.emplace(file.filename(), read_file(file));
  const Cause cause = cause_of(finding);
  keep(finding, cause, files);
  name_cause(comparison, cause);
  comparison.file = Store::open(out_).folder(comparison.finding) / "repro.ll";
  return comparison;
}

std::vector<Comparison> Gate::fuzz(Plan plan, const std::function<void(const Standing&)>& on_progress) {
  const Scratch scratch;
  plan.store = scratch / "store";
  plan.toolchains = {to()};
  plan.baseline = from();
  plan.limits = limits_;
  plan.setup.jobs = static_cast<int>(pool_.size());
  run_campaign(plan, on_progress);
  const Store store = Store::open(plan.store);
  std::vector<Comparison> comparisons;
  for (const Finding& finding : store.reproducers()) {
    auto comparison = adopt(finding);
    if (comparison && std::ranges::count(comparisons, comparison->finding, &Comparison::finding) == 0)
      comparisons.push_back(std::move(*comparison));
  }
  // What triage has not reached, or could not settle, is a regression too unless stock tools clear it.
  for (const fs::path& file : list_folder(store.pending())) {
    Remarks ignored;
    const Input input = load_inputs(file, {.run_main = true}, versions_, ignored).front();
    Comparison comparison = compare_input(input, pool_.tools());
    if (!is_regression(comparison.change, false)) continue;
    comparison.file = Store::put(Store::create(out_).corpus(), input.kernel);
    if (comparison.failure) find_cause(comparison, false);
    comparison.generated = !comparison.finding.empty();
    comparisons.push_back(std::move(comparison));
  }
  return comparisons;
}

}  // namespace convfuzz
