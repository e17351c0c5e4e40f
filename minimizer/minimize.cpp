#include "minimizer/minimize.hpp"

#include <fmt/format.h>

#include "generator/generator.hpp"
#include "ir/summary.hpp"
#include "minimizer/cause.hpp"
#include "minimizer/reproducer.hpp"
#include "toolchains/confirm.hpp"
#include "toolchains/lit.hpp"

namespace convfuzz {
namespace {

constexpr int kMostTries = 12;

std::vector<Goal> goals_of(const std::vector<Minimization::Failure>& failures, const Toolchain* baseline) {
  std::vector<Goal> goals;
  goals.reserve(failures.size() + 1);
  for (const auto& [toolchain, outcome] : failures) goals.push_back({toolchain, outcome.signature()});
  if (baseline != nullptr) goals.push_back({baseline, "ok"});
  return goals;
}

/// A failure to compile needs no harness.
Subject without_needless_harness(Subject subject, const std::vector<Minimization::Failure>& failures) {
  const auto is_wrong = [](const Minimization::Failure& failure) { return failure.outcome.verdict == Verdict::wrong; };
  if (std::ranges::none_of(failures, is_wrong)) subject.harness.reset();
  return subject;
}

}  // namespace

void enter(Finding& finding, const Toolchain& toolchain, const Outcome& outcome) {
  finding.versions[toolchain.label] = outcome.verdict;
  finding.builds.insert(toolchain.build);
  finding.symptoms.erase(toolchain.label);
  if (const std::string summary = outcome.summary(); !summary.empty()) finding.symptoms[toolchain.label] = summary;
}

Minimization::Minimization(Crew& crew, Subject original, std::optional<Case> source, std::vector<Failure> failures,
                           Limits limits, const Toolchain* baseline)
    : crew_(crew),
      original_(without_needless_harness(std::move(original), failures)),
      source_(std::move(source)),
      failures_(std::move(failures)),
      predicate_(crew, goals_of(failures_, baseline), original_, limits) {
  predicate_.calibrate();
}

bool Minimization::endless() const { return is_endless(failures_.back().outcome.signature()); }

/// Finds the quickest way in which the failure shows.
bool Minimization::prepare() {
  predicate_.reset(original_);
  const auto rate = [](const Failure& failure) { return failure.outcome.rate; };
  const double rarest = rate(std::ranges::min(failures_, {}, rate));
  if (rarest == 1 && predicate_.holds(original_)) return true;
  if (predicate_.uses_stock()) return predicate_.holds(original_);
  // Enough tries to see a flaky failure 19 times in 20.
  predicate_.use_stock(rarest == 1 ? 1 : std::min(static_cast<int>(std::ceil(3 / rarest)), kMostTries));
  if (predicate_.holds(original_)) return true;
  predicate_.use_stock(kMostTries);
  // The failure may come only late in a long compile.
  const auto seconds = [](const Failure& failure) { return failure.outcome.seconds; };
  predicate_.be_more_patient(1 + seconds(std::ranges::max(failures_, {}, seconds)) /
                                     predicate_.limits_for(original_.ir).seconds);
  return predicate_.holds(original_);
}

/// Guard pages make a longer reproducer, so they come only when the failure needs them.
bool Minimization::add_main() {
  const Subject kernel = predicate_.best();
  if (!kernel.harness || kernel.harness->buffers.empty()) return true;
  return predicate_.accept(kernel.as_program(false)) || predicate_.accept(kernel.as_program(true));
}

void Minimization::shrink() {
  run_stages();
  if (endless() || predicate_.uses_stock() || predicate_.is_out_of_time()) return;
  // A bug that reads stale memory can show in a worker on an input on which llc is lucky.
  if (try_stock(*lead(), checkpoints_.back(), predicate_.limits()).failed()) return;
  predicate_.use_stock(2);
  run_stages();
}

void Minimization::run_stages() {
  checkpoints_ = {original_.as_program(true)};
  smallest_case_ = source_;
  if (!prepare()) return;
  if (source_) {
    Subject plain = original_;
    plain.configuration.opt.clear();
    Case subject = *source_;
    if (predicate_.accept(plain)) subject.configuration = plain.configuration;
    smallest_case_ = shrink_case(subject, predicate_);
  }
  if (!add_main()) return;
  checkpoints_.push_back(predicate_.best());
  shrink_opt_stage(predicate_);
  // Fewer features can free the IR to shrink further, and the other way round.
  for (int round = 0; round < 3; ++round) {
    shrink_module(predicate_);
    checkpoints_.push_back(predicate_.best());
    shrink_flags(predicate_);
    if (predicate_.best().configuration == checkpoints_.back().configuration) break;
    checkpoints_.push_back(predicate_.best());
    if (ir::count_instructions(predicate_.best().ir, false) <= 3) break;
  }
}

bool Minimization::outlasts(double seconds) {
  const Subject& result = checkpoints_.back();
  const Outcome outcome = try_stock(*failures_.back().toolchain, result, predicate_.limits().at_most(seconds));
  if (outcome.verdict == Verdict::hang || outcome.verdict == Verdict::oom) return true;
  predicate_.be_more_patient(std::max(4.0, 2 * outcome.seconds / predicate_.limits_for(result.ir).seconds));
  return false;
}

Cause Minimization::cause() const {
  const auto& [toolchain, outcome] = failures_.back();
  return cause_of(checkpoints_.back(), outcome.signature(), toolchain->major);
}

std::optional<Finding> Minimization::conclude(std::span<const Toolchain> toolchains) {
  for (; !checkpoints_.empty(); checkpoints_.pop_back()) {
    if (auto finding = conclude_with(checkpoints_.back(), toolchains)) return finding;
    if (endless() && checkpoints_.size() > 1) break;  // Each further try would cost a whole timeout.
  }
  return std::nullopt;
}

std::optional<Finding> Minimization::conclude_with(const Subject& subject, std::span<const Toolchain> toolchains) {
  const Limits limits = predicate_.limits();
  const Toolchain& lead = *failures_.back().toolchain;
  std::vector<Outcome> outcomes(toolchains.size());
  crew_.for_each(toolchains.size(), [&](size_t i, Lab&) {
    outcomes[i] = confirm(toolchains[i], subject, limits, toolchains, toolchains[i].llc == lead.llc);
  });
  const Outcome& failure = outcomes.at(std::ranges::find(toolchains, lead.llc, &Toolchain::llc) - toolchains.begin());
  // Heap corruption changes its symptom from run to run.
  const bool both_crash = failure.verdict == Verdict::crash && failures_.back().outcome.verdict == Verdict::crash;
  if (failure.signature() != failures_.back().outcome.signature() && !both_crash) return std::nullopt;

  Finding finding{.verdict = failure.verdict, .cause = cause(), .configuration = subject.configuration};
  finding.id = finding.cause.id();
  finding.title = title_of(subject, failure);
  for (size_t i = 0; i < toolchains.size(); ++i) {
    enter(finding, toolchains[i], outcomes[i]);
    if (outcomes[i].failed() && !outcomes[i].log.empty()) logs_[toolchains[i].label] = outcomes[i].log;
    const std::string signature = outcomes[i].signature();
    if (Cause::is_telling(signature) && signature != finding.cause.signature) finding.cause.aliases.insert(signature);
    if (outcomes[i].failed() && toolchains[i].major != lead.major) {
      const std::vector<std::string> patterns = cause_of(subject, signature, toolchains[i].major).patterns;
      finding.cause.other_patterns.insert(patterns.begin(), patterns.end());
    }
  }
  finding.pass = failure.symptom.pass;
  if (finding.pass.empty() && !subject.configuration.opt.empty())
    finding.pass = "opt " + subject.configuration.opt.front();
  finding.stack = take_stack(lead, subject, failure, limits);
  // It must help with what the user has: the small IR tries a flag quickly, and the original proves it.
  Subject small = subject;
  small.configuration = original_.configuration;
  small.configuration.opt = subject.configuration.opt;
  finding.workaround = find_workaround(predicate_, {subject, small, original_});
  finding.witness = failure.witness;
  if (smallest_case_) finding.traits = traits(*smallest_case_);
  finding.rate = failure.rate;
  finding.timeout = failure.verdict == Verdict::slow ? slow_threshold(subject.ir) : limits.seconds;
  finding.memory = limits.memory;
  finding.instructions = ir::count_instructions(subject.ir, !subject.harness);
  finding.found = std::time(nullptr);
  return finding;
}

Files Minimization::files(const Finding& finding) const {
  Files files = reproducer_files(finding, as_lit_test(checkpoints_.back().ir, finding.configuration));
  files["original.ll"] = as_lit_test(original_.ir, original_.configuration);
  if (source_) files["case.json"] = encode(*source_);
  if (smallest_case_) files["smallest-case.json"] = encode(*smallest_case_);
  for (const auto& [label, log] : logs_) files[fmt::format("llvm-{}.log", fs::path(label).filename().string())] = log;
  return files;
}

}  // namespace convfuzz
