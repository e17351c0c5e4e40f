#include "triage/versions.hpp"

#include "kernel/lit.hpp"
#include "toolchains/examine/confirm.hpp"
#include "triage/reproducer.hpp"

namespace convfuzz {

void enter(Finding& finding, const Toolchain& toolchain, const Outcome& outcome, const Kernel& reproducer) {
  const bool is_untold = outcome.verdict == Verdict::ok && !is_right(outcome, reproducer);
  finding.versions[toolchain.label] = is_untold ? Verdict::unsupported : outcome.verdict;
  if (!is_untold) finding.builds.insert(toolchain.build);
  finding.symptoms.erase(toolchain.label);
  const std::string summary = is_untold ? "not run: " + outcome.execution.not_run.text() : outcome.summary();
  if (!summary.empty()) finding.symptoms[toolchain.label] = summary;
}

Kernel reproducer_of(const Finding& stored) {
  const fs::path file = stored.folder / "repro.ll";
  const ir::Code code(read_text(file));
  Kernel kernel{code, read_run_lines(code, file).runs.front().configuration};
  if (stored.needs_running()) kernel.harness = call_of_main();
  return kernel;
}

void retry(Finding& stored, const Store& store, std::span<const Toolchain> toolchains, Limits limits,
           NotRunCounts& not_run) {
  const auto is_untried = [&](const Toolchain& toolchain) { return !stored.builds.contains(toolchain.build); };
  if (!stored.fixed && std::ranges::none_of(toolchains, is_untried)) return;
  const Kernel kernel = reproducer_of(stored);
  stored.configuration = kernel.configuration;
  bool passes = false;
  bool fails = false;
  for (const Toolchain& toolchain : toolchains) {
    if (is_untried(toolchain)) {
      const Outcome outcome = confirm(toolchain, kernel, limits, toolchains, stored.rate < 1);
      if (outcome.verdict == Verdict::ok && !is_right(outcome, kernel)) {
        ++not_run[outcome.execution.not_run.reason];
        continue;
      }
      enter(stored, toolchain, outcome, kernel);
      stored.proven = stored.proven || outcome.proven;
    }
    const auto row = stored.versions.find(toolchain.label);
    passes = passes || (row != stored.versions.end() && row->second == Verdict::ok);
    fails = fails || (row != stored.versions.end() && is_failure(row->second));
  }
  // Passing on a version older than the ones that fail is no fix.
  const bool cured = stored.first_bad().empty() || !stored.first_fixed().empty();
  if (passes || fails) stored.fixed = !fails && cured;
  store.update(stored, {{"report.md", reproducer_files(stored, kernel).at("report.md")}});
}

}  // namespace convfuzz
