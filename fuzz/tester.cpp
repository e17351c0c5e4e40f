#include "fuzz/tester.hpp"

#include "corpus/inputs.hpp"
#include "generator/cases/generator.hpp"
#include "toolchains/binary/machine_code.hpp"

namespace convfuzz {
namespace {

// A compile may take this long before it counts as waste, and what a known failure wastes besides its compile.
constexpr double kQuickCompile = 0.03;
constexpr double kCostOfRepeat = 0.01;

}  // namespace

struct Tester::Trial {
  Kernel kernel;  ///< That of a case gets its harness when it is first needed.
  Limits limits;
  std::optional<Launcher> where;
  std::string last_object;
  Execution last_execution;
};

Tester::Tester(const Assignment& assignment, const Store& store, Ledger& ledger)
    : plan_(assignment.plan),
      store_(store),
      ledger_(ledger),
      random_(plan_.seed),
      intake_(plan_, store, ledger, steering_) {
  for (const auto& [llc, files] : assignment.coverage) tools_.cover(llc, files);
}

Execution Tester::run(Trial& trial, const std::string& object) {
  Kernel& kernel = trial.kernel;
  if (!trial.where) {
    trial.where = launcher(kernel);
    if (kernel.source && !kernel.harness && !trial.where->failure) kernel.harness = make_harness(*kernel.source);
  }
  if (trial.where->failure) return *trial.where->failure;
  if (!kernel.harness) return kernel.source ? why_no_harness(*kernel.source) : NotRun{NotRun::Reason::no_main};
  if (object != trial.last_object) {
    trial.last_execution =
        tools_.execute(object, kernel, *trial.where, plan_.limits.at_most(10 * trial.limits.seconds));
    trial.last_object = object;
  }
  return trial.last_execution;
}

Outcome Tester::compile_and_run(Trial& trial, const Toolchain& toolchain) {
  Outcome outcome = tools_.compile(toolchain, {trial.kernel, Emit::object}, trial.limits);
  ledger_.count(&Tally::compiles);
  ledger_.spent_on(outcome.verdict == Verdict::hang ? Tally::timeouts : Tally::llvm);
  // When most compiles time out, it is the machine that is slow: a small board, or an emulator.
  in_time_ += outcome.verdict == Verdict::hang ? -1 : 1;
  if (in_time_ < 0) {
    in_time_ = 0;
    slowness_ = std::min(4 * slowness_, 256.0);
  }
  if (outcome.rejected() && trial.kernel.source) {
    ledger_.count(&Tally::invalid);
    store_.keep_own_bug(trial.kernel, outcome.log, ".log");
  }
  if (outcome.verdict != Verdict::ok) return outcome;

  outcome.record(run(trial, outcome.output));
  ledger_.change([&](Tally& tally) {
    ++(outcome.executed() ? tally.executed : tally.compiled_only);
    if (!outcome.executed()) ++tally.not_run[outcome.execution.not_run.reason];
  });
  ledger_.spent_on(Tally::executing);
  return outcome;
}

Tester::Result Tester::test(const Kernel& kernel, Effort effort) {
  Trial trial{kernel};
  // Some ten times what a healthy compile of this size takes.
  const double allowance = (0.07 + 0.001 * kernel.ir.facts().instructions) * (kernel.configuration.opt.empty() ? 1 : 2);
  trial.limits = plan_.limits.at_most(slowness_ * (effort == Effort::screen ? allowance : 4 * allowance));
  const std::vector<std::string> all_traits = traits_of(kernel);
  ledger_.spent_on(Tally::generating);

  Result result;
  // Newest first: that version names a bug, and the others' failures are then known as its aliases.
  for (size_t index = plan_.toolchains.size(); index-- > 0;) {
    const Toolchain& toolchain = plan_.toolchains[index];
    if (toolchain.major < kernel.since || lacks(toolchain, kernel)) continue;
    const std::string context = toolchain.label + name(kernel.configuration.arch());
    const auto accounts = steering_.accounts(all_traits, context);
    if (effort == Effort::screen && !steering_.admits(accounts, random_)) continue;

    const Outcome outcome = compile_and_run(trial, toolchain);
    for (const uint32_t block : tools_.take_new_blocks(toolchain)) result.new_blocks.push_back(block * 16 + index);
    if (!result.tested) result.opcodes = read_opcodes(outcome.output);
    result.tested = true;
    result.failed = result.failed || outcome.failed();
    result.quick =
        result.quick && !outcome.failed() && (outcome.seconds < 2 * kQuickCompile || !result.new_blocks.empty());
    double waste = std::max(outcome.seconds - kQuickCompile * (toolchain.library.empty() ? 2 : 1), 0.0);
    if (outcome.failed()) {
      Suspect suspect{trial.kernel, &toolchain, outcome};
      if (outcome.verdict != Verdict::wrong) suspect.kernel.harness.reset();
      const bool found =
          intake_.consider(suspect, effort == Effort::thorough ? Intake::Attempt::last : Intake::Attempt::first);
      if (!found) waste = outcome.seconds + kCostOfRepeat;
    }
    steering_.charge(accounts, waste / slowness_);
  }
  intake_.follow_up();
  return result;
}

}  // namespace convfuzz
