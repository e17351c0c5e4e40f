#include "fuzz/triage.hpp"

#include "generator/generator.hpp"
#include "ir/summary.hpp"
#include "minimizer/reproducer.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/confirm.hpp"
#include "toolchains/lit.hpp"

namespace convfuzz {
namespace {

// The parts of a campaign's time that may go to waiting for compiles, and to second looks at bugs that are probably
// known.
constexpr double kTimeoutBudget = 0.09;
constexpr double kSecondLookBudget = 0.2;
constexpr double kCredit = 30;
// Hangs come early, so their budget is that of the next ten minutes too.
constexpr double kAdvance = 600;
// A failure that is still large after the first of these times is put off: its bug mostly comes again in a smaller
// case. Each time that happens, its symptom gets twice as long, up to the second.
constexpr double kFirstPatience = 4;
constexpr double kShrinkingSeconds = 15;
constexpr size_t kMostPostponed = 64;
constexpr int kBloated = 16;

/// Stops after `patience` seconds while the failure is still large, and else after `longest`. False in the first case.
bool shrink_within(Minimization& minimization, double patience, double longest) {
  Predicate& predicate = minimization.predicate();
  const auto is_large = [](const Subject& subject) { return ir::count_instructions(subject.ir, false) >= kBloated; };
  const double start = now();
  predicate.on_progress = [&](const Subject& best, int) {
    predicate.stop_at(start + (is_large(best) ? patience : longest));
  };
  predicate.on_progress(predicate.best(), 0);
  minimization.shrink();
  const bool resisted = predicate.is_out_of_time() && is_large(predicate.best());
  predicate.on_progress = nullptr;
  predicate.stop_at(0);
  return !resisted;
}

}  // namespace

Triage::Triage(const Plan& plan, const Store& store, Ledger& ledger, Steering& steering)
    : plan_(plan), store_(store), ledger_(ledger), steering_(steering), all_(plan.toolchains), random_(plan.seed) {
  if (plan.baseline) all_.insert(all_.begin(), *plan.baseline);
  refresh();
}

void Triage::refresh() {
  for (const Finding& finding : store_.findings(known_)) learn(finding);
}

void Triage::learn(const Finding& finding) {
  known_.insert(finding.id);
  catalogue_.add(finding.cause, finding.id);
  if (!finding.cause.operations.empty()) silent_causes_.emplace(finding.id, finding.cause);
  if (finding.traits.empty()) return;
  for (const auto& [label, verdict] : finding.versions) {
    if (!is_failure(verdict)) continue;
    add_trigger(
        {finding.cause.signature, label, with_configuration(finding.traits, finding.configuration), finding.id});
  }
}

void Triage::add_trigger(Trigger trigger) {
  steering_.add_combination(trigger.traits);
  if (!Cause::is_telling(trigger.signature)) triggers_.push_back(std::move(trigger));
}

Triage::Trigger* Triage::guess(const Case& subject, const Toolchain& toolchain, const std::string& signature) {
  const std::vector<std::string> all = with_configuration(traits(subject), subject.configuration);
  const auto found = std::ranges::find_if(triggers_, [&](const Trigger& trigger) {
    return trigger.signature == signature && trigger.label == toolchain.label &&
           std::ranges::includes(all, trigger.traits);
  });
  return found == triggers_.end() ? nullptr : &*found;
}

void Triage::hit(const std::string& id) {
  ledger_.change([&](Tally& tally) { ++tally.hits[id]; });
}

bool Triage::count_if_known(const Cause& cause) {
  auto id = catalogue_.find(cause);
  if (!id) {
    refresh();
    id = catalogue_.find(cause);
  }
  if (!id) return false;
  hit(*id);
  // Its message now stands for that finding, so that the next one is only counted.
  if (Cause::is_telling(cause.signature)) catalogue_.add({cause.arch, cause.signature}, *id);
  return true;
}

/// A hang is one only after the whole timeout. The first is always worth that.
bool Triage::can_wait_for_hang() const {
  const double ahead = ledger_.elapsed() + kAdvance;
  const double length = plan_.seconds > 0 ? std::min(plan_.seconds, ahead) : ahead;
  return !has_waited_ || ledger_.spent(Tally::timeouts) + 1.1 * plan_.limits.seconds <= kTimeoutBudget * length;
}

/// Most compiles that pass the screen's limit are only large, and end soon after.
bool Triage::is_endless_enough(const Subject& subject, const Toolchain& toolchain, const Outcome& suspicion) {
  const Limits longer = plan_.limits.at_most(std::max(2 * suspicion.seconds, slow_threshold(subject.ir) / 4));
  const bool endless =
      is_endless(crew_.lab().compile(toolchain, {subject.ir, subject.configuration}, longer).signature());
  ledger_.spent_on(Tally::timeouts);
  return endless;
}

bool Triage::consider(const Case& subject, const Toolchain& toolchain, const Outcome& suspicion, bool thorough) {
  const std::string signature = suspicion.signature();
  if (Cause::is_telling(signature) && count_if_known({subject.configuration.arch(), signature})) return false;
  if (Trigger* trigger = guess(subject, toolchain, signature)) {
    // The guess can be wrong, so some are minimized all the same: fewer, the more often it has been looked into.
    const bool endless = is_endless(signature);
    const bool in_budget = endless ? ledger_.share(Tally::timeouts, kCredit) < kTimeoutBudget / 2
                                   : ledger_.share(Tally::minimizing, kCredit) < kSecondLookBudget;
    const bool doubt = in_budget && random_.below(1 + trigger->confirmations * (endless ? 8 : 1)) == 0;
    if (!doubt && !thorough) {
      if (!trigger->id.empty()) hit(trigger->id);
      return false;
    }
    ++trigger->confirmations;
  }
  // What stock tools keep refusing is an artefact of the worker.
  if (random_.below(1 + unconfirmed_[toolchain.label + signature]) > 4 && !thorough) return false;
  const Subject kernel = subject_of(subject, suspicion.verdict == Verdict::wrong);
  if (plan_.baseline && crew_.lab().screen(*plan_.baseline, kernel, plan_.limits.at_most(0.3)).verdict != Verdict::ok)
    return false;
  if (is_endless(signature) && !can_wait_for_hang()) {
    postpone({subject, &toolchain, suspicion});
    return false;
  }
  if (is_endless(signature) && !is_endless_enough(kernel, toolchain, suspicion)) return false;

  // On disk first: if this process is killed or runs out of time, the next run takes it up.
  const fs::path pending = Store::put(store_.pending(), subject);
  const Pursuit pursuit = pursue(kernel, subject, toolchain, suspicion, thorough);
  if (pursuit != Pursuit::given_up || list_folder(store_.pending()).size() > kMostPostponed) fs::remove(pending);
  if (pursuit == Pursuit::postponed) postpone({subject, &toolchain, suspicion});
  ledger_.spent_on(Tally::minimizing);
  return pursuit == Pursuit::found;
}

void Triage::postpone(Postponed failure) {
  if (list_folder(store_.pending()).size() >= kMostPostponed * plan_.jobs) return;
  failure.file = Store::put(store_.pending(), failure.subject);
  postponed_.push_back(std::move(failure));
}

bool Triage::is_postponed(const fs::path& file) const {
  return std::ranges::count(postponed_, file, &Postponed::file) > 0;
}

void Triage::follow_up() {
  const auto due = std::ranges::find_if(postponed_, [&](const Postponed& failure) {
    return is_endless(failure.suspicion.signature()) ? can_wait_for_hang()
                                                     : ledger_.share(Tally::minimizing, kCredit) < kSecondLookBudget;
  });
  if (due != postponed_.end()) {
    const Postponed next = *due;
    postponed_.erase(due);
    if (!is_postponed(next.file)) fs::remove(next.file);
    consider(next.subject, *next.toolchain, next.suspicion, false);
  }

  if (bystanders_.empty()) return;

  const auto next = bystanders_.extract(bystanders_.begin());
  const auto& [subject, toolchain] = next.mapped();
  if (!catalogue_.find({subject.configuration.arch(), next.key()}))
    pursue(subject, std::nullopt, *toolchain, {Verdict::crash}, false);
  ledger_.spent_on(Tally::minimizing);
}

void Triage::keep_unblamed(const Subject& subject, const std::optional<Case>& source, const Outcome& outcome) {
  ledger_.count(&Tally::unblamed);
  const std::string text = as_lit_test(subject.as_program(true).ir, subject.configuration);
  store_.keep_own_bug(source, fmt::format("; {}\n{}", outcome.symptom.message, text), ".ll");
}

Triage::Pursuit Triage::pursue(const Subject& subject, const std::optional<Case>& source, const Toolchain& toolchain,
                               const Outcome& suspicion, bool thorough) {
  // An endless compile is confirmed once it is small: the whole timeout is too dear to pay twice.
  const bool endless = is_endless(suspicion.signature());
  const Outcome failure = endless ? suspicion : corroborate(suspicion, toolchain, subject, plan_.limits, all_);
  if (failure.unblamed) keep_unblamed(subject, source, failure);
  if (!failure.failed()) {
    if (suspicion.verdict != Verdict::wrong) ++unconfirmed_[toolchain.label + suspicion.signature()];
    return Pursuit::nothing_new;
  }
  const Arch arch = subject.configuration.arch();
  if (Cause::is_telling(failure.signature()) && count_if_known({arch, failure.signature()})) {
    // The worker and llc can name one crash differently.
    if (source && Cause::is_telling(suspicion.signature())) {
      catalogue_.add({arch, suspicion.signature()}, catalogue_.find({arch, failure.signature()}).value_or(""));
    }
    return Pursuit::nothing_new;
  }

  Minimization minimization(crew_, subject, source, {{&toolchain, failure}}, plan_.limits,
                            plan_.baseline ? &*plan_.baseline : nullptr);
  const double longest = (thorough ? 10 : 1) * std::max(kShrinkingSeconds, plan_.limits.seconds);
  double& patience = patience_.try_emplace(toolchain.label + failure.signature(), kFirstPatience).first->second;
  if (!shrink_within(minimization, thorough ? longest : std::min(patience, longest), longest) && !thorough) {
    return std::exchange(patience, 2 * patience) < longest ? Pursuit::postponed : Pursuit::given_up;
  }
  if (source)
    bystanders_.insert(minimization.predicate().bystanders().begin(), minimization.predicate().bystanders().end());
  const Cause cause = minimization.cause();
  ledger_.spent_on(Tally::minimizing);
  const bool is_new = !count_if_known(cause) && keep(minimization);
  if (endless) ledger_.spent_on(Tally::timeouts);
  has_waited_ = has_waited_ || (endless && is_new);
  if (const auto& smallest = minimization.smallest_case(); smallest && !is_new) {
    const auto all = with_configuration(traits(*smallest), minimization.predicate().best().configuration);
    if (guess(*smallest, toolchain, cause.signature) == nullptr) {
      add_trigger({cause.signature, toolchain.label, all, catalogue_.find(cause).value_or(""), 1});
    }
  }
  return is_new ? Pursuit::found : Pursuit::nothing_new;
}

/// A flaky failure may refuse to shrink. Then its many operations say little, and holding all those of a known bug
/// makes it that bug.
bool Triage::is_bloated_repeat(const Finding& finding, Minimization& minimization) {
  // Code that is made from stale memory is wrong for one input, and for the next it is a crash, which does shrink.
  const auto is_crash = [](const auto& entry) { return entry.first.starts_with("crash"); };
  if (finding.cause.is_wrong() && minimization.kept_its_ir() &&
      std::ranges::any_of(minimization.predicate().bystanders(), is_crash))
    return true;
  if (finding.instructions < kBloated) return false;
  const auto known = std::ranges::find_if(silent_causes_, [&](const auto& entry) {
    const Cause& cause = entry.second;
    return cause.arch == finding.cause.arch && cause.signature == finding.cause.signature &&
           std::ranges::includes(finding.cause.operations, cause.operations);
  });
  if (known != silent_causes_.end()) hit(known->first);
  return known != silent_causes_.end();
}

bool Triage::keep(Minimization& minimization) {
  const std::optional<Finding> finding = minimization.conclude(all_);
  if (!finding) return false;
  const Descriptor lock = store_.lock();
  if (count_if_known(finding->cause) || is_bloated_repeat(*finding, minimization)) return false;
  const bool added = store_.add(*finding, minimization.files(*finding));
  learn(*finding);
  hit(finding->id);
  return added;
}

void Triage::retry_stored() {
  for (Finding& finding : store_.findings()) {
    const auto is_untried = [&](const Toolchain& toolchain) { return !finding.builds.contains(toolchain.build); };
    if (!finding.fixed && std::ranges::none_of(all_, is_untried)) continue;
    try {
      const fs::path file = store_.folder(finding.id) / "repro.ll";
      Subject subject{read_text(file)};
      subject.configuration = finding.configuration = read_run_line(subject.ir, file);
      if (finding.verdict == Verdict::wrong) subject.harness = call_of_main();
      bool passes = false;
      bool fails = false;
      for (const Toolchain& toolchain : all_) {
        if (is_untried(toolchain)) {
          const Outcome outcome = confirm(toolchain, subject, plan_.limits, all_, finding.rate < 1);
          if (subject.harness && outcome.verdict == Verdict::ok && !outcome.executed) continue;
          enter(finding, toolchain, outcome);
        }
        const auto row = finding.versions.find(toolchain.label);
        passes = passes || (row != finding.versions.end() && row->second == Verdict::ok);
        fails = fails || (row != finding.versions.end() && is_failure(row->second));
      }
      // Passing on a version older than the ones that fail is no fix.
      const bool cured = finding.first_bad().empty() || !finding.first_fixed().empty();
      if (passes || fails) finding.fixed = !fails && cured;
      store_.update(finding, {{"report.md", reproducer_files(finding, subject.ir).at("report.md")}});
    } catch (const InputError& error) {
      fmt::print(stderr, "convfuzz: passing over {}\n", error.what());
    }
    ledger_.spent_on(Tally::minimizing);
  }
}

}  // namespace convfuzz
