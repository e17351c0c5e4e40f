// The part of the gate that generates kernels.
#include "fuzz/old_build.hpp"
#include "gate/gate.hpp"
#include "gate/result.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/examine/confirm.hpp"
#include "triage/reproducer.hpp"
#include "triage/versions.hpp"

namespace convfuzz {

/// What a patch breaks is due to a function that it has changed, and that the reproducer runs.
void Gate::put_changed_suspects_first(Finding& finding, const Kernel& reproducer) {
  constexpr size_t most = 5;
  if (!patch_) return;
  Tracer& tracer = pool_.tools().tracer(to());
  tracer.forget_left_out();
  std::set<uint32_t> entered;
  for (const uint32_t block : tracer.trace(reproducer, limits_.at_most(3)).blocks)
    entered.insert(tracer.functions().start_of(block));
  const auto is_entered = [&](uint32_t block) { return entered.contains(tracer.functions().start_of(block)); };
  std::vector<std::string> guilty;
  for (const Focus::Function& function : patch_->functions) {
    if (!has(guilty, function.name) && std::ranges::any_of(function.changed, is_entered))
      guilty.push_back(function.name);
  }
  // A trace lacks what every worker runs as it starts.
  if (guilty.empty()) std::ranges::transform(patch_->functions, std::back_inserter(guilty), &Focus::Function::name);
  std::vector<std::string>& suspects = finding.suspects;
  const auto is_guilty = [&](const std::string& name) { return has(guilty, name); };
  const auto others = std::ranges::stable_partition(suspects, is_guilty).begin();
  std::erase_if(guilty, [&](const std::string& name) { return has(suspects, name); });
  // Among many changed functions, having run says little.
  if (guilty.size() <= most) suspects.insert(others, guilty.begin(), guilty.end());
  suspects.resize(std::min(suspects.size(), most));
}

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
  put_changed_suspects_first(finding, kernel);
  Files files = reproducer_files(finding, kernel);
  for (const fs::path& file : list_folder(finding.folder)) files.emplace(file.filename(), read_file(file));
  const Cause cause = cause_of(finding);
  keep(finding, cause, files);
  name_cause(comparison, cause);
  comparison.file = Store::open(out_).folder(comparison.finding) / "repro.ll";
  return comparison;
}

/// What triage has not reached, or could not settle, is a regression too unless stock tools clear it. They are asked
/// about what seems mended too.
std::optional<Comparison> Gate::judge_leftover(const fs::path& file, bool is_mended) {
  constexpr double shrinking_seconds = 30;
  Remarks ignored;
  const Input input = load_inputs(file, {.run_main = true}, versions_, ignored).front();
  Comparison comparison = compare_input(input, pool_.tools());
  if (!is_regression(comparison.change, false) && !(is_mended && comparison.change == Change::fixed))
    return std::nullopt;
  comparison.file = Store::put(Store::create(out_).corpus(), input.kernel);
  find_cause(comparison, false, std::max(shrinking_seconds, limits_.seconds));
  comparison.generated = !comparison.finding.empty() || comparison.change == Change::fixed;
  return comparison;
}

void Gate::fuzz(Plan plan, GateResult& result, const std::function<void(const Standing&)>& on_progress) {
  const Scratch scratch;
  plan.store = scratch / "store";
  plan.toolchains = {to()};
  plan.baseline = from();
  plan.limits = limits_;
  plan.setup.jobs = static_cast<int>(pool_.size());
  if (plan.is_patch) patch_ = plan.focus;
  // A build is new at each review, and listing its blocks is no part of the time that was asked for.
  if (plan.focus) const Coverage listed(plan.focus->toolchain);
  const Standing standing = run_campaign(plan, on_progress);
  const Store store = Store::open(plan.store);
  if (plan.focus)
    result.review = {plan.is_patch, reach_of(*plan.focus, standing.reached),
                     find_growth(OldBuild::grown_in(store), from(), to(), limits_)};
  std::set<std::string> causes;
  for (const Finding& finding : store.reproducers()) {
    auto comparison = adopt(finding);
    if (comparison && causes.insert(comparison->finding).second) result.comparisons.push_back(std::move(*comparison));
  }
  for (const fs::path& folder : {store.pending(), OldBuild::mended_in(store)}) {
    for (const fs::path& file : list_folder(folder)) {
      if (auto comparison = judge_leftover(file, folder != store.pending()))
        result.comparisons.push_back(std::move(*comparison));
    }
  }
}

}  // namespace convfuzz
