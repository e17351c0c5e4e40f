#include "fuzz/intake.hpp"

#include <ranges>

#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "support/error.hpp"
#include "toolchains/examine/confirm.hpp"
#include "triage/versions.hpp"

namespace convfuzz {
namespace {

// A failure that is still large after the first of these times is put off: its bug mostly comes again in a smaller
// case.
constexpr double kFirstPatience = 4;
constexpr double kShrinkingSeconds = 15;
// For which another version is waited for, to learn whether it is right.
constexpr double kGlance = 0.3;

}  // namespace

Intake::Intake(const Plan& plan, const Store& store, Ledger& ledger, Steering& steering)
    : plan_(plan),
      store_(store),
      ledger_(ledger),
      steering_(steering),
      backlog_(plan, store, ledger),
      all_(plan.toolchains),
      random_(plan.seed),
      archive_(store.root()) {
  if (plan.baseline) all_.insert(all_.begin(), *plan.baseline);
  refresh();
}

void Intake::refresh() {
  for (const Finding& finding : archive_.refresh()) learn(finding);
}

void Intake::learn(const Finding& finding) {
  if (finding.traits.empty()) return;
  const Trigger trigger{with_configuration(finding.traits, finding.configuration), finding.id};
  if (!finding.is_joined) steering_.add_combination(trigger.traits);
  for (const auto& [label, verdict] : finding.versions) {
    if (!is_failure(verdict)) continue;
    triggers_[{finding.signature, label}].push_back(trigger);
    for (const Signature& alias : finding.aliases) triggers_[{alias, label}].push_back(trigger);
  }
}

Intake::Trigger* Intake::guess(const Kernel& kernel, const Sight& sight) {
  const std::vector<std::string> all = traits_of(kernel);
  std::vector<Trigger>& triggers = triggers_[sight];
  const auto found = std::ranges::find_if(
      triggers, [&](const Trigger& trigger) { return std::ranges::includes(all, trigger.traits); });
  return found == triggers.end() ? nullptr : &*found;
}

void Intake::hit(const std::string& id) {
  last_hit_ = id;
  if (!id.empty()) ledger_.change([&](Tally& tally) { ++tally.hits[id]; });
}

std::optional<std::string> Intake::finding_with_message(const Suspect& suspect) {
  const Signature signature = suspect.outcome.signature();
  if (!signature.is_telling()) return std::nullopt;
  const auto find = [&] { return archive_.catalogue().find(suspect.kernel.configuration.arch(), signature); };
  if (!find()) refresh();
  return find();
}

bool Intake::is_worth_a_look(const Suspect& suspect, bool has_known_message) {
  const Sight sight{suspect.outcome.signature(), suspect.toolchain->label};
  const bool endless = sight.first.is_endless();
  const int in_vain = in_vain_[sight];
  // One message can stand for many bugs, and which one this is shows only once it is small.
  if (has_known_message)
    return backlog_.affords_variant(seconds_on_variants_) && random_.below(1 + in_vain * in_vain) == 0 &&
           guess(suspect.kernel, sight) == nullptr;
  if (Trigger* trigger = guess(suspect.kernel, sight)) {
    // The guess can be wrong, so some are minimized all the same: fewer, the more often it has been looked into.
    if (!backlog_.affords_second_look(endless) || random_.below(1 + trigger->confirmations * (endless ? 8 : 1)) != 0)
      return false;
    ++trigger->confirmations;
  }
  // What stock tools keep refusing is an artefact of the worker.
  return random_.below(1 + in_vain) <= 4;
}

/// Most compiles that pass the screen's limit are only large, and end soon after.
bool Intake::is_endless_enough(const Suspect& suspect) {
  const Limits longer =
      plan_.limits.at_most(std::max(2 * suspect.outcome.seconds, slow_threshold(suspect.kernel.ir.text()) / 4));
  const bool endless = is_endless(pool_.tools().compile(*suspect.toolchain, {suspect.kernel}, longer).verdict);
  ledger_.spent_on(Tally::timeouts);
  return endless;
}

/// A tile is drawn for one version. Its bug is named and blamed on the newest that has it, so that blames compare.
Suspect Intake::on_newest_version(const Suspect& suspect, Limits limits) {
  if (suspect.kernel.source || is_endless(suspect.outcome.verdict)) return suspect;
  for (const Toolchain& toolchain : plan_.toolchains | std::views::reverse) {
    if (toolchain.llc == suspect.toolchain->llc) break;
    Outcome outcome = pool_.tools().screen(toolchain, suspect.kernel, limits);
    if (outcome.signature() == suspect.outcome.signature()) return {suspect.kernel, &toolchain, std::move(outcome)};
  }
  return suspect;
}

bool Intake::consider(const Suspect& suspect, Attempt attempt) {
  const auto& [kernel, toolchain, suspicion] = suspect;
  last_hit_.clear();
  const std::optional<std::string> same_message = finding_with_message(suspect);
  if (attempt != Attempt::last && !is_worth_a_look(suspect, same_message.has_value())) {
    const Trigger* trigger = guess(kernel, {suspicion.signature(), toolchain->label});
    hit(trigger != nullptr ? trigger->id : same_message.value_or(""));
    return false;
  }
  const Limits glance = plan_.limits.at_most(kGlance);
  if (plan_.baseline && !is_right(pool_.tools().screen(*plan_.baseline, kernel, glance), kernel)) return false;
  if (is_endless(suspicion.verdict) && !backlog_.affords_hang(suspect)) {
    backlog_.put(suspect);
    return false;
  }
  if (is_endless(suspicion.verdict) && !is_endless_enough(suspect)) return false;

  // On disk first: if this process is killed or runs out of time, the next run takes it up.
  const std::optional<fs::path> pending =
      same_message ? std::nullopt : std::optional(Store::put(store_.pending(), kernel));
  const double start = now();
  const Suspect lead = on_newest_version(suspect, glance);
  const Pursuit pursuit =
      pursue(lead, right_versions(pool_.tools(), kernel, all_, *lead.toolchain, glance), attempt, false);
  if (same_message) {
    seconds_on_variants_ += now() - start;
    int& in_vain = in_vain_[{suspicion.signature(), toolchain->label}];
    in_vain = pursuit == Pursuit::found ? 0 : pursuit == Pursuit::joined ? in_vain : in_vain + 1;
    if (pursuit == Pursuit::resisted) hit(*same_message);
  } else if (pursuit != Pursuit::resisted || backlog_.is_full()) {
    fs::remove(*pending);
  } else if (attempt == Attempt::first) {
    backlog_.put(suspect);
  }
  return pursuit == Pursuit::found;
}

void Intake::follow_up() {
  if (const auto due = backlog_.take_due()) consider(*due, Attempt::second);
  if (bystanders_.empty()) return;

  const auto next = bystanders_.extract(bystanders_.begin());
  const auto& [kernel, toolchain] = next.mapped();
  if (archive_.catalogue().find(kernel.configuration.arch(), next.key())) return;
  const Suspect suspect{kernel, toolchain, corroborate(next.key(), *toolchain, kernel, plan_.limits, all_)};
  if (suspect.outcome.signature().is_telling() && !finding_with_message(suspect))
    pursue(suspect, right_versions(pool_.tools(), kernel, all_, *toolchain, plan_.limits.at_most(kGlance)),
           Attempt::first, true);
  ledger_.spent_on(Tally::minimizing);
}

Intake::Pursuit Intake::pursue(const Suspect& suspect, std::vector<Observed> right, Attempt attempt,
                               bool is_confirmed) {
  const bool endless = is_endless(suspect.outcome.verdict);
  right.push_back({suspect.toolchain, suspect.outcome});
  Investigation investigation(pool_, suspect.kernel, std::move(right), all_, plan_.limits);
  investigation.longest = (attempt == Attempt::last ? 10 : 1) * std::max(kShrinkingSeconds, plan_.limits.seconds);
  // What is small from the start and takes this long is flaky, and will get little smaller.
  if (attempt == Attempt::first && !endless && suspect.kernel.ir.facts().kernel_instructions < kBloated)
    investigation.longest = kFirstPatience;
  const bool hasty = attempt == Attempt::first && !suspect.toolchain->library.empty();
  investigation.patience = attempt == Attempt::last ? 0 : hasty ? kFirstPatience : investigation.longest;
  investigation.is_stored = [&](const Cause& cause) {
    refresh();
    // Blame mostly parts what only looks alike where there is no message.
    return archive_.has_key(cause) ||
           (cause.signature.is_telling() && archive_.place_for(cause) == Archive::Place::none);
  };
  investigation.adds_nothing = [&](const Cause& cause) {
    ledger_.spent_on(Tally::minimizing);
    const Archive::Place place = archive_.place_for(cause);
    return place == Archive::Place::none ||
           (place == Archive::Place::joined && endless && !backlog_.affords_second_look(true));
  };
  const Ruling ruling = investigation.run({.is_confirmed = is_confirmed, .needs_proof = true});
  if (suspect.kernel.source) bystanders_.insert(investigation.bystanders().begin(), investigation.bystanders().end());

  Pursuit pursuit = ruling.kind == Ruling::Kind::resisted ? Pursuit::resisted : Pursuit::nothing_new;
  if (ruling.kind == Ruling::Kind::finding) pursuit = keep(investigation);
  if (ruling.kind == Ruling::Kind::finding || ruling.kind == Ruling::Kind::known) {
    learn_repeat(investigation, suspect);
  } else if (pursuit != Pursuit::resisted) {
    note_doubt(suspect, ruling);
  }
  ledger_.change([&](Tally& tally) { tally.blame_seconds += investigation.blame_seconds(); });
  if (endless && pursuit == Pursuit::found) backlog_.note_hang(*suspect.toolchain);
  ledger_.spent_on(endless && pursuit != Pursuit::resisted ? Tally::timeouts : Tally::minimizing);
  return pursuit;
}

Intake::Pursuit Intake::keep(Investigation& investigation) {
  const Cause cause = investigation.cause();
  Finding finding = investigation.finding(archive_.place_for(cause) != Archive::Place::new_finding);
  const Descriptor lock = store_.lock();
  refresh();
  const Archive::Place place = archive_.file(finding, cause, investigation.files(finding));
  if (place == Archive::Place::none) return Pursuit::nothing_new;
  learn(finding);
  if (place == Archive::Place::new_finding)
    yield_ += (finding.verdict == Verdict::wrong ? 3 : 1) * (finding.cpus && finding.cpus->empty() ? 0.1 : 1);
  return place == Archive::Place::joined ? Pursuit::joined : Pursuit::found;
}

/// Counts the suspect for the finding that it has shrunk to, and makes the next one like it known at once.
void Intake::learn_repeat(const Investigation& investigation, const Suspect& suspect) {
  const Cause cause = investigation.cause();
  const std::string id = archive_.find(cause).value_or("");
  hit(id);
  const Sight sight{suspect.outcome.signature(), suspect.toolchain->label};
  // The worker and llc can name one crash differently.
  if (sight.first.is_telling()) archive_.note_alias(cause.arch, sight.first, id);
  const std::optional<Case> smallest = investigation.smallest_case();
  if (!smallest || guess(kernel_of(*smallest, false), sight) != nullptr) return;
  const Trigger& trigger = triggers_[sight].emplace_back(
      Trigger{with_configuration(traits(*smallest), investigation.result().configuration), id, 1});
  if (!sight.first.is_telling()) steering_.add_combination(trigger.traits);
}

void Intake::note_doubt(const Suspect& suspect, const Ruling& ruling) {
  const Outcome& outcome = ruling.outcome;
  if (ruling.kind == Ruling::Kind::unblamed) {
    ledger_.count(&Tally::unblamed);
    store_.keep_own_bug(suspect.kernel, fmt::format("; {}\n{}", outcome.summary(), as_lit_test(suspect.kernel)), ".ll");
  } else if (outcome.verdict == Verdict::ok && !is_right(outcome, suspect.kernel)) {
    ledger_.change([&](Tally& tally) { ++tally.not_run[outcome.execution.not_run.reason]; });
  } else if (suspect.outcome.verdict != Verdict::wrong && !is_endless(suspect.outcome.verdict)) {
    ++in_vain_[{suspect.outcome.signature(), suspect.toolchain->label}];
  }
}

void Intake::retry_stored() {
  for (Finding& finding : store_.reproducers()) {
    Tally more;
    try {
      retry(finding, store_, all_, plan_.limits, more.not_run);
    } catch (const InputError& error) {
      fmt::print(stderr, "convfuzz: passing over {}\n", error.what());
    }
    ledger_.change([&](Tally& tally) { tally += more; });
    ledger_.spent_on(Tally::minimizing);
  }
}

}  // namespace convfuzz
