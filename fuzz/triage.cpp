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

// A failure that is still large after the first of these times is put off: its bug mostly comes again in a smaller
// case.
constexpr double kFirstPatience = 4;
constexpr double kShrinkingSeconds = 15;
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
    : plan_(plan),
      store_(store),
      ledger_(ledger),
      steering_(steering),
      backlog_(plan, store, ledger),
      all_(plan.toolchains),
      random_(plan.seed) {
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

/// Most compiles that pass the screen's limit are only large, and end soon after.
bool Triage::is_endless_enough(const Subject& subject, const Toolchain& toolchain, const Outcome& suspicion) {
  const Limits longer = plan_.limits.at_most(std::max(2 * suspicion.seconds, slow_threshold(subject.ir) / 4));
  const bool endless =
      is_endless(crew_.lab().compile(toolchain, {subject.ir, subject.configuration}, longer).signature());
  ledger_.spent_on(Tally::timeouts);
  return endless;
}

bool Triage::consider(const Suspect& suspect, Attempt attempt) {
  const auto& [subject, failing, suspicion] = suspect;
  const Toolchain& toolchain = *failing;
  const std::string signature = suspicion.signature();
  const bool endless = is_endless(signature);
  const bool thorough = attempt == Attempt::last;
  if (Cause::is_telling(signature) && count_if_known({subject.configuration.arch(), signature})) return false;
  if (Trigger* trigger = guess(subject, toolchain, signature)) {
    // The guess can be wrong, so some are minimized all the same: fewer, the more often it has been looked into.
    const bool doubt =
        backlog_.affords_second_look(endless) && random_.below(1 + trigger->confirmations * (endless ? 8 : 1)) == 0;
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
  if (endless && !backlog_.affords_hang(suspect)) {
    backlog_.put(suspect);
    return false;
  }
  if (endless && !is_endless_enough(kernel, toolchain, suspicion)) return false;

  // On disk first: if this process is killed or runs out of time, the next run takes it up.
  const fs::path pending = Store::put(store_.pending(), subject);
  // An endless compile is confirmed once it is small: the whole timeout is too dear to pay twice.
  const auto failure = endless ? suspicion : unknown_failure(kernel, subject, toolchain, signature);
  const Pursuit pursuit = failure ? pursue(kernel, subject, toolchain, *failure, attempt) : Pursuit::nothing_new;
  if (pursuit != Pursuit::resisted || backlog_.is_full()) fs::remove(pending);
  if (pursuit == Pursuit::resisted && attempt == Attempt::first) backlog_.put(suspect);
  ledger_.spent_on(Tally::minimizing);
  return pursuit == Pursuit::found;
}

void Triage::follow_up() {
  if (const auto due = backlog_.take_due()) consider(*due, Attempt::second);
  if (bystanders_.empty()) return;

  const auto next = bystanders_.extract(bystanders_.begin());
  const auto& [subject, toolchain] = next.mapped();
  if (catalogue_.find({subject.configuration.arch(), next.key()})) return;
  if (const auto failure = unknown_failure(subject, std::nullopt, *toolchain, next.key()))
    pursue(subject, std::nullopt, *toolchain, *failure, Attempt::first);
  ledger_.spent_on(Tally::minimizing);
}

void Triage::keep_unblamed(const Subject& subject, const std::optional<Case>& source, const Outcome& outcome) {
  ledger_.count(&Tally::unblamed);
  const std::string text = as_lit_test(subject.as_program(true).ir, subject.configuration);
  store_.keep_own_bug(source, fmt::format("; {}\n{}", outcome.symptom.message, text), ".ll");
}

/// What stock tools do with it, unless that is no failure or a stored one.
std::optional<Outcome> Triage::unknown_failure(const Subject& subject, const std::optional<Case>& source,
                                               const Toolchain& toolchain, const std::string& signature) {
  Outcome failure = corroborate(signature, toolchain, subject, plan_.limits, all_);
  if (failure.unblamed) keep_unblamed(subject, source, failure);
  if (!failure.failed()) {
    if (signature != name(Verdict::wrong)) ++unconfirmed_[toolchain.label + signature];
    return std::nullopt;
  }
  const Cause named{subject.configuration.arch(), failure.signature()};
  if (!Cause::is_telling(named.signature) || !count_if_known(named)) return failure;
  // The worker and llc can name one crash differently.
  if (source && Cause::is_telling(signature))
    catalogue_.add({named.arch, signature}, catalogue_.find(named).value_or(""));
  return std::nullopt;
}

Triage::Pursuit Triage::pursue(const Subject& subject, const std::optional<Case>& source, const Toolchain& toolchain,
                               const Outcome& failure, Attempt attempt) {
  const bool endless = is_endless(failure.signature());
  Minimization minimization(crew_, subject, source, {{&toolchain, failure}}, plan_.limits,
                            plan_.baseline ? &*plan_.baseline : nullptr);
  const double longest = (attempt == Attempt::last ? 10 : 1) * std::max(kShrinkingSeconds, plan_.limits.seconds);
  const bool hasty = attempt == Attempt::first && !toolchain.library.empty();
  if (!shrink_within(minimization, hasty ? kFirstPatience : longest, longest) && attempt != Attempt::last)
    return Pursuit::resisted;
  if (source)
    bystanders_.insert(minimization.predicate().bystanders().begin(), minimization.predicate().bystanders().end());
  const Cause cause = minimization.cause();
  ledger_.spent_on(Tally::minimizing);
  const bool is_new = !count_if_known(cause) && keep(minimization);
  if (endless) ledger_.spent_on(Tally::timeouts);
  if (endless && is_new) backlog_.note_hang(toolchain);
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
