#include "minimizer/shrinking.hpp"

#include <cmath>
#include <ranges>

#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

constexpr int kMostTries = 12;
constexpr double kSecondsForFlags = 1.5;

bool is_wrong(const Observed& observed) { return observed.outcome.verdict == Verdict::wrong; }

std::vector<Goal> goals_of(const std::vector<Observed>& all, const Kernel& input) {
  std::vector<Goal> goals;
  for (const auto& [toolchain, outcome] : all) {
    if (outcome.failed() || is_right(outcome, input))
      goals.push_back({toolchain, outcome.signature(), outcome.seconds});
  }
  return goals;
}

Kernel prepared(Kernel kernel, const std::vector<Observed>& all) {
  // A failure to compile needs no harness.
  if (std::ranges::none_of(all, is_wrong)) kernel.harness.reset();
  // The width must not change with the attribute or the flag that asked for it.
  if (kernel.harness && kernel.has_feature(architecture(kernel.configuration.arch()).scalable) && !kernel.source)
    kernel.configuration.qemu_cpu = emulated_cpu(kernel);
  return kernel;
}

}  // namespace

Shrinking::Shrinking(ThreadPool& pool, const Kernel& input, std::vector<Observed> observed, Limits limits)
    : observed_(std::move(observed)),
      input_(prepared(input, observed_)),
      predicate_(pool, goals_of(observed_, input_), input_, limits),
      checkpoints_{input_.as_program(true)} {
  predicate_.calibrate();
}

const Observed& Shrinking::lead() const {
  return *std::ranges::find_if(observed_ | std::views::reverse, &Outcome::failed, &Observed::outcome);
}

/// Finds the quickest way in which the failure shows.
bool Shrinking::prepare() {
  predicate_.reset(input_);
  predicate_.begin("input");
  double rarest = 1, longest = 0;
  for (const auto& [toolchain, outcome] : observed_) {
    rarest = std::min(rarest, outcome.rate);
    if (outcome.failed()) longest = std::max(longest, outcome.seconds);
  }
  if (rarest == 1 && predicate_.holds(input_)) return true;
  if (predicate_.uses_stock()) return predicate_.holds(input_);
  // Enough tries to see a flaky failure 19 times in 20.
  predicate_.use_stock(rarest == 1 ? 1 : std::min(static_cast<int>(std::ceil(3 / rarest)), kMostTries));
  if (predicate_.holds(input_)) return true;
  predicate_.use_stock(kMostTries);
  // The failure may come only late in a long compile.
  predicate_.be_more_patient(1 + longest / predicate_.limits_for(input_.ir).seconds);
  return predicate_.holds(input_);
}

/// Guard pages make a longer reproducer, so they come only when the failure needs them.
bool Shrinking::add_main() {
  const Kernel kernel = predicate_.best();
  if (!kernel.harness || kernel.runs_own_main()) return true;
  return predicate_.accept(kernel.as_program(false)) || predicate_.accept(kernel.as_program(true));
}

void Shrinking::run() {
  run_stages();
  if (lead().outcome.signature().is_endless() || predicate_.uses_stock() || predicate_.is_out_of_time()) return;
  // A bug that reads stale memory can show in a worker on an input on which llc is lucky.
  if (try_stock(*lead().toolchain, result(), predicate_.limits()).failed()) return;
  predicate_.use_stock(2);
  run_stages();
}

void Shrinking::run_stages() {
  checkpoints_.resize(1);
  const auto checkpoint = [&] {
    const Kernel& best = predicate_.best();
    if (best.ir != result().ir || best.configuration != result().configuration) checkpoints_.push_back(best);
  };
  if (input_.source) smallest_case_ = *input_.source;
  if (!prepare()) return;
  if (smallest_case_) {
    Configuration plain = input_.configuration;
    plain.opt.clear();
    if (predicate_.accept(input_.with(plain))) smallest_case_->configuration = plain;
    smallest_case_ = shrink_case(*smallest_case_, predicate_);
  }
  if (!add_main()) return;
  checkpoint();
  const ir::Code unedited = result().ir;
  shrink_opt_stage(predicate_);
  // Fewer features can free the IR to shrink further, and the other way round.
  for (int round = 0; round < 3; ++round) {
    shrink_module(predicate_);
    checkpoint();
    // Flags are few, and one that is left makes a bug seem rarer than it is.
    predicate_.allow_overrun(kSecondsForFlags);
    hoist_target(predicate_);
    shrink_flags(predicate_);
    predicate_.allow_overrun(0);
    if (predicate_.best().configuration == result().configuration) break;
    checkpoint();
    if (result().ir.facts().kernel_instructions <= 3) break;
  }
  kept_its_ir_ = result().ir == unedited;
}

bool Shrinking::fall_back() {
  if (is_at_input()) return false;
  checkpoints_.pop_back();
  return true;
}

}  // namespace convfuzz
