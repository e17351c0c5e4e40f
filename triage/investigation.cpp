#include "triage/investigation.hpp"

#include <fmt/format.h>

#include <ranges>

#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "kernel/ordinary.hpp"
#include "minimizer/stages.hpp"
#include "toolchains/compile/read_ir.hpp"
#include "toolchains/examine/confirm.hpp"
#include "triage/blame/ledger.hpp"
#include "triage/blame/step.hpp"
#include "triage/cpus.hpp"
#include "triage/evidence.hpp"
#include "triage/reproducer.hpp"
#include "triage/title.hpp"
#include "triage/upstream_test.hpp"
#include "triage/versions.hpp"

namespace convfuzz {
namespace {

bool is_large(const Kernel& kernel) {
  return kernel.ir.facts().kernel_instructions >= (kernel.configuration.opt.empty() ? kBloated : kBloatedForOpt);
}

/// A reproducer keeps its `opt` stage where a version that is right on it could not read what that makes.
Failure without_innocent_opt(const Failure& failure) {
  if (failure.kernel.configuration.opt.empty() || failure.signature.kind == Signature::Kind::endless_in_opt)
    return failure;
  const std::optional<Kernel> optimized = after_opt(failure.kernel, failure.toolchain, failure.limits.at_most(2));
  if (!optimized) return failure;
  Failure in_llc = failure_of(failure.tools, failure.toolchain, *optimized, failure.signature, failure.limits);
  return in_llc.shows(in_llc.kernel) ? in_llc : failure;
}

}  // namespace

std::vector<Observed> other_versions(WarmTools& tools, const Kernel& kernel, std::span<const Toolchain> toolchains,
                                     const Observed& lead, Limits limits) {
  std::vector<Observed> others;
  for (const Toolchain& toolchain : toolchains) {
    if (toolchain.llc == lead.toolchain->llc || toolchain.major < kernel.since) continue;
    Outcome outcome = tools.screen(toolchain, kernel, limits);
    const bool fails_alike = outcome.signature() == lead.outcome.signature() && !is_endless(outcome.verdict);
    const bool is_first_to_fail = fails_alike && std::ranges::none_of(others, &Outcome::failed, &Observed::outcome);
    if (is_right(outcome, kernel) || is_first_to_fail) others.push_back({&toolchain, std::move(outcome)});
  }
  return others;
}

Investigation::Investigation(ThreadPool& pool, Kernel input, std::vector<Observed> observed,
                             std::span<const Toolchain> toolchains, Limits limits)
    : pool_(pool), input_(std::move(input)), others_(std::move(observed)), toolchains_(toolchains), limits_(limits) {
  const auto lead = std::ranges::find_if(others_ | std::views::reverse, &Outcome::failed, &Observed::outcome);
  lead_ = std::move(*lead);
  others_.erase(std::next(lead).base());
  std::erase_if(others_, [](const Observed& other) { return other.outcome.verdict == Verdict::unsupported; });
  if (input_.calls) choose_program();
}

/// Goes on with the program that shows a wrong call, or with no calls, and with the versions that have something to say
/// of that.
void Investigation::choose_program() {
  const Execution& wrong = lead_.outcome.execution;
  cut_out_ = wrong.is_cut_out;
  input_.calls.reset();
  if (wrong.program) input_ = *wrong.program;
  for (Observed& other : others_) {
    if (wrong.program || other.outcome.verdict == Verdict::wrong || other.outcome.executed())
      other.outcome = pool_.tools().screen(*other.toolchain, input_, limits_);
  }
  std::erase_if(others_,
                [&](const Observed& other) { return !other.outcome.failed() && !is_right(other.outcome, input_); });
}

Ruling Investigation::run(Rules rules) {
  if (input_.ir.is_bitcode()) turn_bitcode_into_text();
  Ruling ruling = decide(*this, lead_.outcome, rules);
  if (ruling.kind == Ruling::Kind::finding) blame();
  return ruling;
}

void Investigation::blame() {
  if (culprit_) return;
  const double start = now();
  failure_.emplace(failure_of(pool_.tools(), *lead_.toolchain, result(), lead_.outcome.signature(), limits_));
  const Failure& small = blamed_.emplace(without_innocent_opt(*failure_));
  if (auto shipped = spares_shipped_bugs ? recognize_shipped(small, cause()) : std::nullopt) {
    std::tie(known_, culprit_) = std::move(*shipped);
  } else {
    culprit_ = find_culprit(small, shrinking_->predicate().variants());
    known_ = find_shipped(small, *culprit_, cause());
  }
  blame_seconds_ += now() - start;
}

bool Investigation::is_known() {
  if (!adds_nothing) return false;
  if (is_stored(cause())) return true;
  blame();
  return adds_nothing(cause());
}

bool Investigation::fall_back() {
  culprit_.reset();
  return shrinking_->fall_back();
}

/// Every version reads old bitcode, but only some read the same text. It must be one that the lead does.
void Investigation::turn_bitcode_into_text() {
  const auto reads = [&](const Toolchain& toolchain, const ir::Code& text) {
    return !try_reading(toolchain, {text, input_.configuration}, limits_.at_most(2)).rejected();
  };
  ir::Code text(input_.ir.text());
  if (!reads(*lead_.toolchain, text))
    text = ir::Code(print_bitcode(*lead_.toolchain, input_.ir.bytes()).value_or(text.text()));
  std::erase_if(others_, [&](const Observed& other) { return !reads(*other.toolchain, text); });
  input_ = input_.with(text);
}

size_t Investigation::index_of(const Toolchain& toolchain) const {
  return std::ranges::find(toolchains_, toolchain.llc, &Toolchain::llc) - toolchains_.begin();
}

Outcome Investigation::try_input() {
  return corroborate(lead_.outcome.signature(), *lead_.toolchain, input_, limits_, toolchains_);
}

/// Each goal costs a compile for each step that is kept, and a drift mostly shows on the lead's neighbours.
std::vector<Observed> Investigation::goals(bool all) const {
  std::set<size_t> passing;
  for (const auto& [toolchain, outcome] : others_) {
    if (!outcome.failed()) passing.insert(index_of(*toolchain));
  }
  const auto after = passing.upper_bound(index_of(*lead_.toolchain));
  std::vector<Observed> chosen;
  for (const Observed& other : others_) {
    const auto place = passing.find(index_of(*other.toolchain));
    if (all || other.outcome.failed() || place == after || std::next(place) == after) chosen.push_back(other);
  }
  chosen.push_back(lead_);
  return chosen;
}

bool Investigation::shrink(const Outcome& failure, bool all) {
  lead_.outcome = failure;
  culprit_.reset();
  Predicate& predicate = shrinking_.emplace(pool_, input_, goals(all), limits_).predicate();
  predicate.be_more_patient(patience_factor_);
  predicate.keep_pass(*lead_.toolchain, kept_pass_);
  const double start = now();
  predicate.on_progress = [&](const Kernel& best, int attempts) {
    if (longest > 0) predicate.stop_at(start + (patience > 0 && is_large(best) ? patience : longest));
    if (on_progress) on_progress(best, attempts_ + attempts);
  };
  predicate.on_progress(predicate.best(), 0);
  is_minimal ? shrinking_->keep_input() : shrinking_->run();
  // Code that is made from stale memory fails for one input only, and so no edit of its IR keeps the failure.
  const bool resisted =
      patience > 0 && is_large(predicate.best()) && (predicate.is_out_of_time() || shrinking_->kept_its_ir());
  predicate.on_progress = nullptr;
  predicate.stop_at(0);
  attempts_ += predicate.attempts();
  for (const auto& [pass, counts] : predicate.passes())
    passes_[pass] = {passes_[pass].tried + counts.tried, passes_[pass].kept + counts.kept};
  bystanders_.insert(predicate.bystanders().begin(), predicate.bystanders().end());
  return !resisted;
}

/// That a version was right on the input may have been a worker's word, or luck, so stock tools are asked first.
bool Investigation::has_turned(Observed& before) {
  const Kernel& input = shrinking_->input();
  const Outcome& after = outcomes_.at(index_of(*before.toolchain));
  if (!is_right(before.outcome, input) || is_right(after, result()) || after.rate < 1 || shrinking_->is_at_input())
    return false;
  if (is_right(confirm(*before.toolchain, input, limits_, toolchains_, true), input)) return true;
  before.outcome.verdict = Verdict::unsupported;
  return false;
}

Inquiry::Trial Investigation::try_result() {
  outcomes_.assign(toolchains_.size(), {});
  const size_t lead = index_of(*lead_.toolchain);
  pool_.for_each(toolchains_.size(), [&](size_t i, WarmTools&) {
    outcomes_[i] = confirm(toolchains_[i], result(), limits_, toolchains_, i == lead);
  });
  Trial trial{outcomes_.at(lead)};
  for (Observed& other : others_) trial.others_stay_right = !has_turned(other) && trial.others_stay_right;
  return trial;
}

Cause Investigation::cause() const {
  Cause cause = cause_of(result(), lead_.outcome.signature());
  if (culprit_) cause.blame = culprit_->blame;
  if (culprit_ && known_) cause.known = known_->file;
  for (const Outcome& outcome : outcomes_) {
    if (outcome.signature().is_telling() && outcome.signature() != cause.signature)
      cause.aliases.insert(outcome.signature());
  }
  return cause;
}

bool Investigation::is_in_opt(const Outcome& failure) const {
  return !blamed_.value().kernel.configuration.opt.empty() && (failure.in_opt || failure.verdict == Verdict::wrong);
}

Finding Investigation::finding(bool brief) {
  const Kernel& small = result();
  const Outcome& failure = outcomes_.at(index_of(*lead_.toolchain));
  const Cause known = cause();
  Finding finding{
      .id = known.id(),
      .title = title_of(small, failure, is_in_opt(failure)),
      .verdict = failure.verdict,
      .signature = known.signature,
      .aliases = known.aliases,
      .arch = known.arch,
      .configuration = small.configuration,
      .pass = failure.symptom.pass,
      .dag_combine = culprit_->dag_combine,
      .stack = failure.symptom.stack,
      .blame = known.blame,
      .suspects = culprit_->suspects,
      .suspects_note = culprit_->note,
      .known = known_,
      .witness = failure.witness,
      .proven = failure.proven,
      .doubt = failure.doubt,
      .traps = std::ranges::any_of(outcomes_,
                                   [](const Outcome& outcome) {
                                     return outcome.execution.result == Execution::Result::undefined_instruction ||
                                            outcome.execution.result == Execution::Result::foreign_instruction;
                                   }),
      .cut_out = cut_out_,
      .rate = failure.rate,
      .timeout = failure.verdict == Verdict::slow ? slow_threshold(small.ir.text()) : limits_.seconds,
      .memory = limits_.memory,
      .instructions = small.harness ? small.ir.facts().kernel_instructions : small.ir.facts().instructions,
      .found = std::time(nullptr)};
  finding.first_id = finding.id;
  finding.ordinary = is_ordinary(small);
  for (size_t i = 0; i < toolchains_.size(); ++i) enter(finding, toolchains_[i], outcomes_[i], small);
  if (const auto smallest = smallest_case()) finding.traits = traits(*smallest);
  const double start = now();
  if (!brief) explain(finding, failure);
  blame_seconds_ += now() - start;
  return finding;
}

void Investigation::explain(Finding& finding, const Outcome& confirmed) {
  const Kernel &small = result(), &input = shrinking_->input();
  const bool is_named = confirmed.signature().is_telling() && !culprit_->stack.empty();
  if (is_named) {
    finding.stack = culprit_->stack;
  } else if (!spares_shipped_bugs || !known_) {
    finding.stack = take_stack(*lead_.toolchain, small, confirmed, limits_);
  }
  const Failure& failing = failure_.value();
  const GuiltyPass pass = find_guilty_pass(blamed_.value(), confirmed, culprit_->pass);
  finding.pass = pass.name;
  // It must help with what the user has: the small IR tries a flag quickly, and the input proves it.
  Configuration users = input.configuration;
  users.opt = small.configuration.opt;
  finding.workaround = find_workaround(shrinking_->predicate(), {small, small.with(users), input}, pass.switches);
  CpusHit hit = find_cpus(pool_, failing, input);
  finding.ordinary = !hit.failing.empty() && is_ordinary(ir::parse_module(small.ir.text()));
  finding.cpus = std::move(hit.failing);
  finding.untried_cpus = std::move(hit.untried);
  const size_t lead = index_of(*lead_.toolchain);
  const Toolchain* right = nullptr;
  for (size_t i = 0; i < toolchains_.size(); ++i) {
    if (is_right(outcomes_[i], small) && (right == nullptr || i < lead)) right = &toolchains_[i];
  }
  finding.evidence = gather_evidence(failing, confirmed, right, finding.dag_combine);
}

Files Investigation::files(const Finding& finding) const {
  Files files = reproducer_files(finding, result());
  Kernel original = shrinking_->input();
  original.harness.reset();
  files["original.ll"] = as_lit_test(original);
  if (!finding.evidence.kernel.empty())
    files["test.ll"] = upstream_test(failure_.value(), finding, is_in_opt(outcomes_.at(index_of(*lead_.toolchain))));
  if (input_.source) files["case.json"] = encode(*input_.source);
  if (const auto smallest = smallest_case()) files["smallest-case.json"] = encode(*smallest);
  for (size_t i = 0; i < toolchains_.size(); ++i) {
    if (outcomes_[i].failed() && !outcomes_[i].log.empty())
      files[fmt::format("llvm-{}.log", fs::path(toolchains_[i].label).filename().string())] = outcomes_[i].log;
  }
  return files;
}

}  // namespace convfuzz
