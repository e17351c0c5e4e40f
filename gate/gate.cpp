#include "gate/gate.hpp"

#include <mutex>

#include "corpus/shipped.hpp"
#include "gate/defects.hpp"
#include "gate/result.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "toolchains/examine/confirm.hpp"
#include "toolchains/find/discover.hpp"
#include "triage/investigation.hpp"
#include "triage/reproducer.hpp"
#include "triage/versions.hpp"

namespace convfuzz {
namespace {

constexpr int kMostRepeats = 5;

const Objection* first_open(const std::vector<Objection>& objections, bool is_regression) {
  const auto found = std::ranges::find_if(
      objections, [&](const Objection& one) { return !one.accepted && one.is_regression == is_regression; });
  return found == objections.end() ? nullptr : &*found;
}

/// That the old side is wrong on one function excuses nothing on another. Where only the new side is wrong on one, that
/// is the failure, and the old side counts as right.
void narrow_to_new_failure(std::array<Outcome, 2>& outcomes, Observation& from) {
  const Execution& before = outcomes[0].execution;
  Execution& after = outcomes[1].execution;
  if (before.wrong_entries.empty() && !before.is_cut_out) return;
  const auto is_new = [&](const auto& entry) { return !before.wrong_entries.contains(entry.first); };
  const auto found = std::ranges::find_if(after.wrong_entries, is_new);
  const bool is_main_wrong = after.went_wrong() && after.wrong_entries.empty() && !after.is_cut_out;
  if (found == after.wrong_entries.end() && !is_main_wrong) return;
  if (!is_main_wrong) after.program = found->second;
  from.verdict = Verdict::ok;
  from.summary.clear();
}

}  // namespace

Observation observation_of(const Outcome& outcome) {
  return {.verdict = outcome.verdict,
          .flaky = outcome.rate < 1,
          .executed = outcome.executed(),
          .obstacle = outcome.obstacle,
          .seconds = outcome.seconds,
          .memory = outcome.memory,
          .summary = outcome.verdict == Verdict::ok ? "" : outcome.summary(),
          .proven = outcome.proven,
          .not_run = outcome.execution.not_run};
}

std::optional<NotRun> Comparison::not_run() const {
  std::optional<NotRun> gravest;
  for (const Observation* side : {&from, &to}) {
    if (side->verdict == Verdict::ok && !side->executed && (!gravest || side->not_run.reason > gravest->reason))
      gravest = side->not_run;
  }
  return gravest;
}

std::optional<Reach> Comparison::reach() const {
  const std::optional<Reach> least = lesser_reach(from, to);
  return origin() == Origin::user || (least && least->share > 0) ? least : std::nullopt;
}

const Objection* Comparison::regression() const { return first_open(objections, true); }

const Objection* Comparison::gap() const { return first_open(objections, false); }

Gate::Gate(Toolchain from, Toolchain to, Origin origin, InputOptions options, Limits limits, int jobs, fs::path out)
    : versions_{std::move(from), std::move(to)},
      origin_(origin),
      options_(std::move(options)),
      limits_(limits),
      pool_(jobs),
      out_(std::move(out)),
      archive_(out_) {
  if (versions_[0].label == versions_[1].label) versions_[1].label += "#2";
}

/// A shipped bug is a few lines. Where the ledger says that it hangs, the whole timeout would tell nothing more.
Limits Gate::limits_for(const fs::path& file, const Toolchain& toolchain) const {
  constexpr double glance = 1.5;
  const ShippedBug* bug = shipped_bug_in(file);
  return bug != nullptr && bug->hangs_on.contains(toolchain.major) ? limits_.at_most(glance) : limits_;
}

Observation Gate::observe(WarmTools& tools, const Toolchain& toolchain, const Input& input, Outcome& outcome) {
  const Kernel& kernel = input.kernel;
  outcome = examine(tools, toolchain, kernel, limits_for(input.file, toolchain), versions_);
  Observation seen = observation_of(outcome);
  if (!kernel.is_run()) seen.not_run = input.not_run;
  if (origin_ == Origin::user) seen.reach = reach_of(kernel, outcome.execution);
  // From here on the output is the kernel's assembly, or nothing.
  if (outcome.verdict != Verdict::ok || asks_for_object(kernel.configuration)) {
    outcome.output.clear();
  } else if (kernel.harness) {
    outcome.output = tools.compile(toolchain, {kernel}, limits_).output;
  }
  seen.instructions = read_instruction_mix(outcome.output);
  return seen;
}

/// Noise only ever adds, so the least of several turns is the truth.
void Gate::measure_again(std::array<const Kernel*, 2> kernels, Comparison& comparison) {
  const auto is_about_cost = [&] { return comparison.change == Change::slower || comparison.change == Change::larger; };
  for (int turn = 0; turn < 3 && is_about_cost(); ++turn) {
    for (const auto& [toolchain, seen] : {std::pair(&from(), &comparison.from), std::pair(&to(), &comparison.to)}) {
      const Outcome again = compile_stock(*toolchain, {*kernels.at(toolchain == &from() ? 0 : 1)}, limits_);
      seen->seconds = turn == 0 ? again.seconds : std::min(seen->seconds, again.seconds);
      seen->memory = turn == 0 ? again.memory : std::min(seen->memory, again.memory);
    }
    comparison.change = compare(comparison.from, comparison.to, origin_);
  }
}

Comparison Gate::compare_input(const Input& input, WarmTools& tools) {
  std::array<Outcome, 2> outcomes;
  Comparison comparison{input.file, input.line, input.kernel.targets().front().cpu};
  comparison.shipped = origin_ == Origin::shipped;
  comparison.wants_cpu = input.kernel.wants_cpu();
  const Input& older = input.predecessor ? *input.predecessor : input;
  const std::array kernels{&older.kernel, &input.kernel};
  comparison.from = observe(tools, from(), older, outcomes[0]);
  comparison.to = observe(tools, to(), input, outcomes[1]);
  if (input.predecessor) {
    require_acceptable(older, std::span(outcomes).first(1), {&from(), 1});
    require_acceptable(input, std::span(outcomes).last(1), {&to(), 1});
  } else {
    require_acceptable(input, outcomes, std::array{from(), to()});
  }
  narrow_to_new_failure(outcomes, comparison.from);
  if (outcomes[0].obstacle == Obstacle::unblamed && !is_right(outcomes[1], input.kernel))
    blame_input(older, outcomes[0]);
  if (comparison.from.verdict == Verdict::ok && comparison.to.verdict == Verdict::ok) {
    comparison.to.defect = find_defect(kernels, {&from(), &to()}, {outcomes[0].output, outcomes[1].output},
                                       comparison.from.executed, limits_);
  }
  if (!outcomes[0].output.empty() && !outcomes[1].output.empty() && comparison.to.defect.empty()) {
    const auto speeds =
        measure_speeds(tools, kernels, {&from(), &to()}, {outcomes[0].output, outcomes[1].output}, limits_);
    comparison.from.speed = speeds[0];
    comparison.to.speed = speeds[1];
  }
  comparison.change = compare(comparison.from, comparison.to, origin_);
  // That one side passed is so far only a worker's word, and heap corruption can hide in a worker. Calls that convfuzz
  // makes are always of stock code.
  const bool broken = comparison.change == Change::broken;
  Observation& passing = broken ? comparison.from : comparison.to;
  if ((broken || comparison.change == Change::fixed) && passing.verdict == Verdict::ok && !input.kernel.calls) {
    const Kernel& kernel = *kernels.at(broken ? 0 : 1);
    const Outcome stock = confirm(broken ? from() : to(), kernel, limits_, versions_, true);
    if (stock.verdict != passing.verdict || stock.executed() != passing.executed) {
      passing = observation_of(stock);
      passing.reach = reach_of(kernel, stock.execution);
    }
    comparison.change = compare(comparison.from, comparison.to, origin_);
  }
  if (outcomes[1].obstacle == Obstacle::unblamed && comparison.change != Change::broken)
    blame_input(input, outcomes[1]);
  measure_again(kernels, comparison);
  comparison.strip = input.extent;
  if (input.strip && comparison.from.verdict == Verdict::ok && comparison.to.verdict == Verdict::ok) {
    Comparison part = compare_input(*input.strip, tools);
    // Where both are right, the whole says more about cost and speed.
    const bool both_right = part.from.verdict == Verdict::ok && part.to.verdict == Verdict::ok;
    if (part.change == Change::broken || part.to.obstacle == Obstacle::undecided ||
        (!both_right && (is_regression(part.change, true) || !is_regression(comparison.change, false))))
      return part;
    for (const auto& [whole, ran] : {std::pair(&comparison.from, &part.from), std::pair(&comparison.to, &part.to)}) {
      whole->executed = ran->executed;
      whole->not_run = ran->not_run;
      whole->reach = ran->reach;
    }
    comparison.strip = part.strip;
  }
  if (comparison.change == Change::broken && outcomes[1].failed() && !outcomes[1].execution.lacks_program())
    comparison.failure = {input.kernel, outcomes[1]};
  return comparison;
}

void Gate::compare_files(const std::vector<fs::path>& files, GateResult& result,
                         const std::function<void(size_t)>& on_progress) {
  std::vector<GateResult> parts(files.size());
  std::mutex mutex;
  size_t done = 0;
  const auto compare_file = [&](size_t i, WarmTools& tools) {
    GateResult& own = parts[i];
    const auto noting_errors = [&](const auto& work) {
      try {
        work();
      } catch (const InputError& error) {
        own.remarks.errors.push_back({files[i], error.what()});
      } catch (const MachineError& error) {
        throw_if_stopped();  // The signal may have ended the compiler first.
        own.mishaps.push_back({files[i], fmt::format("{}: {}", files[i].string(), error.what())});
      }
    };
    std::vector<Input> inputs;
    noting_errors([&] { inputs = load_inputs(files[i], options_, versions_, own.remarks); });
    for (const Input& input : inputs) noting_errors([&] { own.comparisons.push_back(compare_input(input, tools)); });
    const std::scoped_lock lock(mutex);
    on_progress(++done);
  };
  const auto gather = [&] {
    for (GateResult& own : parts) {
      std::ranges::move(own.comparisons, std::back_inserter(result.comparisons));
      std::ranges::move(own.mishaps, std::back_inserter(result.mishaps));
      result.remarks += own.remarks;
    }
  };
  try {
    pool_.for_each(files.size(), compare_file);
  } catch (...) {
    gather();
    throw;
  }
  gather();
}

void Gate::add_versions_between() {
  if (std::exchange(searched_between_, true)) return;
  for (Toolchain& toolchain : discover_toolchains()) {
    if (toolchain.major > from().major && toolchain.major < to().major)
      versions_.insert(versions_.end() - 1, std::move(toolchain));
  }
}

void Gate::keep(Finding finding, const Cause& cause, const Files& files) {
  if (archive_.file(finding, cause, files) == Archive::Place::new_finding) findings_.push_back(std::move(finding));
}

void Gate::name_cause(Comparison& comparison, const Cause& cause) const {
  comparison.finding = archive_.find(cause).value_or("");
  comparison.ids = {comparison.finding, cause.id(), cause.key, cause.former_id};
}

void Gate::find_cause(Comparison& comparison, bool may_guess, double shrinking_seconds) {
  if (!comparison.failure) return;
  add_versions_between();
  const auto [kernel, failure] = *std::exchange(comparison.failure, std::nullopt);
  const auto same_message = archive_.catalogue().find(kernel.configuration.arch(), failure.signature());
  int& repeats = repeats_[failure.signature()];
  if (may_guess && same_message && repeats >= kMostRepeats) {
    comparison.finding = *same_message;
    return;
  }
  Outcome before{.verdict = comparison.from.verdict, .seconds = comparison.from.seconds};
  if (comparison.from.executed) before.execution = Execution::Result::right;
  std::vector<Observed> observed{{&to(), failure}};
  if (before.verdict == Verdict::ok) observed.insert(observed.begin(), {&from(), before});
  Investigation investigation(pool_, kernel, observed, versions_, limits_for(comparison.file, to()));
  investigation.longest = shrinking_seconds;
  // On a version that the ledger does not expect to fail, other code may be at fault.
  const ShippedBug* shipped = shipped_bug_in(comparison.file);
  const bool is_expected = shipped != nullptr && shipped->fails_on.contains(to().major);
  investigation.spares_shipped_bugs = investigation.is_minimal = is_expected;
  investigation.is_stored = [&](const Cause& cause) { return archive_.has_key(cause); };
  investigation.adds_nothing = [&](const Cause& cause) { return archive_.place_for(cause) == Archive::Place::none; };
  const Ruling::Kind ruling = investigation.run({.is_confirmed = true}).kind;
  if (ruling != Ruling::Kind::finding && ruling != Ruling::Kind::known) return;
  const Cause cause = investigation.cause();
  const bool is_new = archive_.place_for(cause) == Archive::Place::new_finding;
  repeats = is_new ? 0 : repeats + 1;
  if (ruling == Ruling::Kind::finding) {
    Finding finding = investigation.finding(!is_new);
    put_changed_suspects_first(finding, investigation.result());
    keep(finding, cause, investigation.files(finding));
  }
  name_cause(comparison, cause);
}

}  // namespace convfuzz
