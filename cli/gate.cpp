#include <random>
#include <ranges>

#include "cli/command.hpp"
#include "cli/focus.hpp"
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
  if (!options.to_inputs.empty()) {
    const auto newer = std::views::keys(reading.predecessors);
    return {newer.begin(), newer.end()};
  }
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

Plan fuzzing_plan(const Options& options, const std::vector<fs::path>& files, std::span<const Toolchain> toolchains,
                  Remarks& remarks) {
  Plan plan{.corpus = options.corpus,
            .sources = options.source,
            .setup = {options.targets()},
            .seconds = options.seconds,
            .seed = options.seed.value_or(std::random_device()())};
  aim_gate(options, toolchains.front(), toolchains.back(), plan, remarks);
  if (options.inputs.empty() && options.to_inputs.empty()) {
    for (const fs::path& file : files) {
      if (extension(file) == ".json") plan.setup.seeds.push_back(read_case(file));
    }
    return plan;
  }
  Remarks said_before;
  keep_near(files, options, toolchains, plan.setup, said_before);
  return plan;
}

/// Where the shipped corpus lies differs between machines, so its files go by the end of their path.
std::string known_key(const Comparison& comparison) {
  if (comparison.generated && !comparison.finding.empty()) return comparison.finding;
  const fs::path shipped = own_file("corpus");
  return comparison.file.starts_with(shipped.string())
             ? fs::path(comparison.file).lexically_relative(shipped.parent_path()).string()
             : comparison.file;
}

/// Adds each objection that the list does not accept yet.
void write_known(KnownFailures& known, const std::string& file, const GateResult& result) {
  for (const Comparison& comparison : result.comparisons) {
    for (const Objection& objection : comparison.objections) {
      if (!known.accepts(objection.trouble, comparison.file, comparison.ids))
        known.add(objection.trouble, known_key(comparison), fmt::format("on {}: {}", result.to, objection.cause));
    }
  }
  write_file(file, known.text());
}

/// Minimizes what is broken and not known by its path, and then fuzzes.
void look_further(Gate& gate, const std::optional<Plan>& plan, const KnownFailures& known, GateResult& result,
                  StatusLine& status) {
  result.settle(known);
  for (Comparison& comparison : result.comparisons) {
    if (!comparison.failure || comparison.regression() == nullptr) continue;
    status.announce("minimizing " + comparison.label());
    // A guess must not be what makes a failure a known one.
    gate.find_cause(comparison, known.entries().empty());
    result.findings = gate.findings();
  }
  if (!plan) return;
  if (plan->focus) status.announce(fmt::format("aiming at {} functions", plan->focus->functions.size()));
  const auto watch = campaign_watcher(status);
  gate.fuzz(*plan, result, [&](const Standing& standing) {
    result.fuzzed = standing.run.tally;
    watch(standing);
  });
  result.findings = gate.findings();
  throw_if_stopped();
  if (const std::string lack = shortfall_of(result.fuzzed.value_or(Tally())); !lack.empty())
    result.mishaps.push_back({"--fuzz", "in --fuzz, " + lack});
}

void run_gate(const Options& options, const KnownFailures& known, GateResult& result) {
  const std::array toolchains{one_toolchain(options.from), one_toolchain(options.to)};
  const Origin origin = options.inputs.empty() && options.to_inputs.empty() ? Origin::shipped : Origin::user;
  InputOptions input_options = options.input_options();
  if (origin == Origin::shipped)
    input_options = {.llc_flags = options.llc_flags, .run_main = true, .moved = shipped_bugs_on(options.targets())};
  input_options.make_calls = origin == Origin::user;
  if (!options.to_inputs.empty())
    input_options.predecessors = pair_inputs(options.from_inputs, options.to_inputs, result.remarks);
  const std::vector<fs::path> files = gate_inputs(options, input_options, toolchains, result.remarks);
  Gate gate(toolchains[0], toolchains[1], origin, input_options, options.limits, options.jobs, options.out);
  result.from = gate.from().label;
  result.to = gate.to().label;
  std::optional<Plan> plan;
  if (options.seconds > 0) plan = fuzzing_plan(options, files, std::array{gate.from(), gate.to()}, result.remarks);
  StatusLine status;
  gate.compare_files(files, result,
                     [&](size_t done) { status.show(fmt::format("compared {} of {} files", done, files.size())); });
  look_further(gate, plan, known, result, status);
}

}  // namespace

ExitCode gate(const Options& options) {
  KnownFailures known;
  if (!options.known.empty() && (!options.write_known || fs::exists(options.known))) {
    known = KnownFailures(read_text(options.known, kLargestKnownFile), options.known);
  }
  Store::require_room(options.out);
  GateResult result{.from = options.from, .to = options.to, .strict = options.strict, .store = options.out};
  try {
    run_gate(options, known, result);
  } catch (const Interrupted& error) {
    result.stopped = error.what();
  } catch (const MachineError& error) {
    result.stopped = signalled() ? Interrupted().what() : error.what();
  }
  sort_by_harm(result.findings);
  print_remarks(result.remarks);
  result.settle(known);
  if (options.write_known && result.stopped.empty()) {
    write_known(known, options.known, result);
    result.settle(known);
  }
  if (!options.junit.empty()) write_file(options.junit, gate_junit(result));
  if (!options.markdown.empty()) write_file(options.markdown, gate_markdown(result));
  options.json ? print_json(gate_json(result)) : fmt::print("{}", gate_text(result, true));
  switch (result.ending()) {
    case Ending::passed: return kClean;
    case Ending::bad_input: return kBadInput;
    case Ending::regressed: return kBroken;
    case Ending::stopped:
    case Ending::incomplete: break;
  }
  fmt::print(stderr, "convfuzz: {}\n", result.shortfall());
  return kMachineFailed;
}

}  // namespace convfuzz::cli
