#include <random>

#include "cli/command.hpp"
#include "cli/gate_output.hpp"
#include "cli/near.hpp"
#include "cli/summary.hpp"
#include "corpus/shipped.hpp"
#include "gate/known.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::cli {
namespace {

constexpr size_t kLargestKnownFile = 16 << 20;

Toolchain one_toolchain(const std::string& entry) {
  if (split(entry, ",").size() != 1) throw InputError("--from and --to each take one version or prefix");
  return choose_toolchains(entry).front();
}

Configuration configuration_of(const fs::path& file, std::span<const Toolchain> toolchains) {
  Remarks said_before;
  return extension(file) == ".json" ? read_case(file).configuration
                                    : load_inputs(file, {}, toolchains, said_before).front().kernel.targets().front();
}

/// A reproducer names the fewest features that show its bug, and so mostly not a CPU of a narrow target that it hits.
std::multimap<fs::path, Kernel> shipped_bugs_on(const std::vector<Target>& targets) {
  std::multimap<fs::path, Kernel> moved;
  for (const ShippedBug& bug : shipped_bugs()) {
    const auto has_it = [&](const Target& target) { return covers(target, bug.kernel.configuration); };
    const auto has_all = [&](const Target& target) {
      return has_it(target) && !target.fixed && target.feature.empty();
    };
    if (std::ranges::any_of(targets, has_all)) continue;
    if (std::ranges::any_of(targets, has_it)) moved.emplace(bug.file, bug.kernel);
    for (const Target& target : targets) {
      if (const auto kernel = has_it(target) ? std::nullopt : bug.moved_to(target)) moved.emplace(bug.file, *kernel);
    }
  }
  return moved;
}

/// The user's files, or else the shipped corpus, for the chosen architectures.
std::vector<fs::path> gate_inputs(const Options& options, const InputOptions& reading,
                                  std::span<const Toolchain> toolchains, Remarks& remarks) {
  if (!options.inputs.empty()) return find_inputs(options.inputs, remarks);
  if (options.no_seeds) return {};
  std::vector<fs::path> files = find_inputs({own_file("corpus/seeds"), own_file("corpus/regressions")}, remarks);
  const std::vector<Target> targets = options.targets();
  std::erase_if(files, [&](const fs::path& file) {
    const Configuration configuration = configuration_of(file, toolchains);
    return !reading.moved.contains(file) &&
           std::ranges::none_of(targets, [&](const Target& target) { return covers(target, configuration); });
  });
  return files;
}

Plan fuzzing_plan(const Options& options, const std::vector<fs::path>& files, std::span<const Toolchain> toolchains) {
  Plan plan{
      .targets = options.targets(), .seconds = options.seconds, .seed = options.seed.value_or(std::random_device()())};
  if (options.inputs.empty()) {
    for (const fs::path& file : files) {
      if (extension(file) == ".json") plan.seeds.push_back(read_case(file));
    }
    return plan;
  }
  Remarks said_before;
  keep_near(files, options, toolchains, plan, said_before);
  plan.only_tiles = plan.seeds.empty() && !plan.kernels.empty();
  return plan;
}

/// Where the shipped corpus lies differs between machines, so its files go by the end of their path.
std::string known_key(const Comparison& comparison) {
  if (comparison.generated) return comparison.finding;
  const fs::path shipped = own_file("corpus");
  return comparison.file.starts_with(shipped.string())
             ? fs::path(comparison.file).lexically_relative(shipped.parent_path()).string()
             : comparison.file;
}

void apply_known(KnownFailures& known, const Options& options, GateResult& result) {
  for (const KnownFailures::Entry& entry : known.entries()) {
    bool passes = false;
    bool fails = false;
    for (const Comparison& comparison : result.comparisons) {
      if (!entry.matches(comparison.file, comparison.ids)) continue;
      (comparison.change == Change::same || comparison.change == Change::fixed ? passes : fails) = true;
    }
    if (passes && !fails) result.stale.push_back(entry.key);
  }
  for (Comparison& comparison : result.comparisons) {
    if (!is_regression(comparison.change, true)) continue;
    if (options.write_known && result.fails(comparison) && !known.accepts(comparison.file, comparison.ids)) {
      known.add(known_key(comparison), fmt::format("{} on {}: {}", name(comparison.to.verdict), result.to,
                                                   explain(comparison.change, comparison.from, comparison.to)));
    }
    comparison.accepted = known.accepts(comparison.file, comparison.ids);
  }
  if (options.write_known) write_file(options.known, known.text());
}

}  // namespace

ExitCode gate(const Options& options) {
  KnownFailures known;
  if (!options.known.empty() && (!options.write_known || fs::exists(options.known))) {
    known = KnownFailures(read_text(options.known, kLargestKnownFile), options.known);
  }
  const std::array toolchains{one_toolchain(options.from), one_toolchain(options.to)};
  Remarks remarks;
  InputOptions input_options = options.input_options();
  if (options.inputs.empty())
    input_options = {.llc_flags = options.llc_flags, .run_main = true, .moved = shipped_bugs_on(options.targets())};
  input_options.make_calls = !options.inputs.empty();
  const std::vector<fs::path> files = gate_inputs(options, input_options, toolchains, remarks);
  Gate gate(toolchains[0], toolchains[1], input_options, options.limits, options.jobs, options.out);
  GateResult result{gate.from().label, gate.to().label, options.strict};
  {
    StatusLine status;
    result.comparisons = gate.compare_files(
        files, remarks, [&](size_t done) { status.show(fmt::format("compared {} of {} files", done, files.size())); });
    for (Comparison& comparison : result.comparisons) {
      if (!comparison.failure || known.accepts(comparison.file)) continue;
      status.announce("minimizing " + comparison.label());
      // A guess must not be what makes a failure a known one.
      gate.find_cause(comparison, known.entries().empty());
    }
    if (options.seconds > 0) {
      const auto watch = campaign_watcher(status);
      const auto found = gate.fuzz(fuzzing_plan(options, files, toolchains), [&](const Standing& standing) {
        result.fuzzed = standing.run.tally;
        watch(standing);
      });
      throw_if_stopped();
      result.comparisons.insert(result.comparisons.end(), found.begin(), found.end());
    }
  }
  result.findings = gate.findings();
  sort_by_harm(result.findings);
  result.store = gate.out();
  result.remarks = remarks;
  print_remarks(remarks);
  apply_known(known, options, result);
  if (!options.junit.empty()) write_file(options.junit, gate_junit(result));
  if (!options.markdown.empty()) write_file(options.markdown, gate_markdown(result));
  options.json ? print_json(gate_json(result)) : fmt::print("{}", gate_text(result));
  if (!remarks.errors.empty()) return kBadInput;
  if (!result.passed()) return kBroken;
  const std::string shortfall = result.shortfall();
  if (!shortfall.empty()) fmt::print(stderr, "convfuzz: {}\n", shortfall);
  return shortfall.empty() ? kClean : kMachineFailed;
}

}  // namespace convfuzz::cli
