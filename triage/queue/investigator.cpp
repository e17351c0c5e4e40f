#include "triage/queue/investigator.hpp"

#include <ranges>

#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "support/error.hpp"
#include "toolchains/batch/executor.hpp"
#include "toolchains/examine/confirm.hpp"
#include "triage/versions.hpp"

namespace convfuzz {
namespace {

// A failure that is still large after the first of these times is put off: its bug mostly comes again in a smaller
// kernel. One that goes through `opt` is larger by nature, and slower to try.
constexpr double kFirstPatience = 4, kFirstPatienceWithOpt = 10, kShrinkingSeconds = 15;
// For which another version is waited for, to learn whether it is right.
constexpr double kGlance = 0.3;

}  // namespace

Investigator::Investigator(const Store& store, std::span<const Toolchain> toolchains,
                           const std::optional<Toolchain>& baseline, Limits limits, LiveTally& tally)
    : store_(store),
      toolchains_(toolchains),
      all_(toolchains.begin(), toolchains.end()),
      limits_(limits),
      tally_(tally),
      archive_(store.root()) {
  if (baseline) all_.insert(all_.begin(), *baseline);
}

void Investigator::refresh() {
  for (const Finding& finding : archive_.refresh()) try {
      if (!finding.traits.empty()) on_stored(finding, traits_of(finding.traits, finding.configuration));
      on_stored(finding, traits_of(reproducer_of(finding)));
    } catch (const InputError& error) {
      fmt::print(stderr, "convfuzz: passing over {}\n", error.what());
    }
}

std::optional<Incident> Investigator::screen(const Kernel& kernel) {
  if (!is_in_scope(kernel)) return std::nullopt;
  Kernel called = kernel;
  if (kernel.source) called.harness = make_harness(*kernel.source);
  std::optional<Incident> found;
  for (const Toolchain& toolchain : toolchains_ | std::views::reverse) {
    if (found || toolchain.major < kernel.since || lacks(toolchain, kernel)) continue;
    Executor executor(pool_.tools(), toolchain, limits_, 2 * patience);
    executor.on_failure = [&](const Executor::Failure& failure) {
      if (failure.outcome.failed()) found = {failure.kernel, &toolchain, failure.outcome, traits_of(kernel)};
    };
    executor.run(called);
  }
  tally_.spent_on(Tally::minimizing);
  return found;
}

bool Investigator::fails_on_baseline(const Incident& incident) {
  // A compile that is merely slower than the search allows must not count as a failure of the old side.
  const double seconds = incident.outcome.signature().is_endless() ? 4 * incident.outcome.seconds : limits_.seconds;
  const Outcome old = pool_.tools().screen(all_.front(), incident.kernel, limits_.at_most(seconds));
  tally_.spent_on(Tally::minimizing);
  // One bug is often a crash on one version and a hang on the next, but wrong code is another matter.
  return old.failed() && old.verdict != Verdict::slow &&
         old.signature().is_wrong() == incident.outcome.signature().is_wrong();
}

std::optional<Incident> Investigator::first_that_fails(const Incident& incident, const std::vector<Draft>& drafts) {
  // Most often one of the first few does. A failure to compile ends a compile, so the first in order is met first.
  const size_t together = incident.outcome.signature().is_endless() ? 1 : 8;
  std::optional<Incident> found;
  for (size_t start = 0; start < drafts.size() && !found; start += together) {
    const auto some = std::span(drafts).subspan(start, std::min(together, drafts.size() - start));
    std::vector<const Part*> parts;
    for (const Draft& draft : some) parts.push_back(draft.part.get());
    Executor executor(pool_.tools(), *incident.toolchain, limits_, patience);
    executor.is_wanted = [&](size_t) { return !found; };
    executor.on_failure = [&](Executor::Failure failure) {
      const Signature signature = failure.outcome.signature();
      if (found || !failure.part || signature != incident.outcome.signature()) return;
      if (signature.is_wrong() && !failure.kernel.harness) return;
      const Draft& draft = some[*failure.part];
      Incident smaller{failure.kernel,  incident.toolchain, failure.outcome,         draft.traits,
                       incident.source, draft.simpler,      incident.is_beside_focus};
      // It must not drift to a bug that the old side has too.
      if (all_.size() == toolchains_.size() || !fails_on_baseline(smaller)) found = std::move(smaller);
    };
    executor.run(parts, incident.kernel.configuration);
  }
  return found;
}

std::optional<Incident> Investigator::reduce(const Incident& incident,
                                             const std::function<bool(const Traits&)>& known) {
  const bool is_hang = incident.outcome.signature().is_endless();
  const auto ends = [&](const Incident& slow) {
    const double longer = std::max(2 * slow.outcome.seconds, slow_threshold(slow.kernel.ir.text()) / 4);
    return !is_endless(pool_.tools().compile(*slow.toolchain, {slow.kernel}, limits_.at_most(longer)).verdict);
  };
  if (is_hang && ends(incident)) {
    tally_.spent_on(Tally::timeouts);
    return std::nullopt;
  }
  Incident small = incident;
  while (small.simpler) {
    std::vector<Draft> drafts = small.simpler();
    std::ranges::stable_partition(drafts, [&](const Draft& draft) { return !known(draft.traits); });
    std::optional<Incident> smaller = first_that_fails(small, drafts);
    if (!smaller) break;
    small = std::move(*smaller);
  }
  small.simpler = nullptr;
  tally_.spent_on(is_hang ? Tally::timeouts : Tally::minimizing);
  return small;
}

/// A bug is named and blamed on the newest version that has it, so that blames compare.
Incident Investigator::on_newest_version(const Incident& incident) {
  if (is_endless(incident.outcome.verdict)) return incident;
  for (const Toolchain& toolchain : toolchains_ | std::views::reverse) {
    if (toolchain.llc == incident.toolchain->llc) break;
    Outcome outcome = pool_.tools().screen(toolchain, incident.kernel, limits_.at_most(kGlance));
    if (outcome.signature() == incident.outcome.signature()) return {incident.kernel, &toolchain, std::move(outcome)};
  }
  return incident;
}

/// Says how long shrinking may take, and when a result adds nothing to the store.
void Investigator::limit(Investigation& investigation, const Incident& incident, int attempt) {
  const bool is_first = attempt == 0, is_last = attempt > 1;
  investigation.longest = (is_last ? 10 : 1) * std::max(kShrinkingSeconds, limits_.seconds);
  // What is small from the start and takes this long is flaky, and will get little smaller.
  if (is_first && !is_endless(incident.outcome.verdict) && incident.kernel.ir.facts().kernel_instructions < kBloated)
    investigation.longest = kFirstPatience;
  const bool is_hasty = is_first && !incident.toolchain->is_opaque();
  const double at_first = incident.kernel.configuration.opt.empty() ? kFirstPatience : kFirstPatienceWithOpt;
  investigation.patience = is_last ? 0 : is_hasty ? at_first : investigation.longest;
  investigation.spares_shipped_bugs = true;
  investigation.is_stored = [this](const Cause& cause) {
    refresh();
    // Blame mostly parts what only looks alike where there is no message.
    return archive_.has_key(cause) ||
           (cause.signature.is_telling() && archive_.place_for(cause) == Archive::Place::none);
  };
  investigation.adds_nothing = [this](const Cause& cause) {
    tally_.spent_on(Tally::minimizing);
    const Archive::Place place = archive_.place_for(cause);
    // One more reproducer of a known hang is not worth a whole timeout.
    return place == Archive::Place::none || (place == Archive::Place::joined && cause.signature.is_endless());
  };
}

Conclusion Investigator::investigate(const Incident& incident, int attempt) {
  using Kind = Conclusion::Kind;
  const Incident lead = on_newest_version(incident);
  std::vector<Observed> observed = other_versions(pool_.tools(), lead.kernel, all_, {lead.toolchain, lead.outcome},
                                                  limits_.at_most(patience * kGlance));
  observed.push_back({lead.toolchain, lead.outcome});
  Investigation investigation(pool_, lead.kernel, std::move(observed), all_, limits_);
  limit(investigation, lead, attempt);
  const Ruling ruling = investigation.run({.needs_proof = true});

  Conclusion conclusion{ruling.kind == Ruling::Kind::resisted     ? Kind::put_off
                        : ruling.kind == Ruling::Kind::no_failure ? Kind::dismissed
                                                                  : Kind::doubtful};
  if (ruling.kind == Ruling::Kind::finding || ruling.kind == Ruling::Kind::known) {
    conclusion.kind = Kind::known;
    if (ruling.kind == Ruling::Kind::finding) keep(investigation, conclusion);
    const Cause cause = investigation.cause();
    conclusion.finding = archive_.find(cause).value_or("");
    // The worker and llc can name one crash differently.
    if (lead.outcome.signature().is_telling())
      archive_.note_alias(cause.arch, lead.outcome.signature(), conclusion.finding);
    const std::optional<Case> smallest = investigation.smallest_case();
    conclusion.smallest = smallest ? traits_of(traits(*smallest), investigation.result().configuration)
                                   : traits_of(investigation.result());
  } else if (conclusion.kind != Kind::put_off) {
    note_doubt(lead, ruling);
  }
  for (const auto& [signature, bystander] : investigation.bystanders()) {
    const auto& [kernel, toolchain] = bystander;
    const auto own = std::ranges::find(toolchains_, toolchain->llc, &Toolchain::llc);
    // Shrinking IR that a user wrote can make kernels that no compiler need take.
    if (!incident.kernel.source || own == toolchains_.end() ||
        archive_.catalogue().find(kernel.configuration.arch(), signature))
      continue;
    Outcome outcome = pool_.tools().screen(*own, kernel, limits_.at_most(kGlance));
    if (outcome.signature() == signature)
      conclusion.bystanders.push_back({kernel, &*own, std::move(outcome), traits_of(kernel), incident.source});
  }
  tally_.change([&](Tally& tally) { tally.blame_seconds += investigation.blame_seconds(); });
  const bool has_waited = is_endless(lead.outcome.verdict) && conclusion.kind != Kind::put_off;
  tally_.spent_on(has_waited ? Tally::timeouts : Tally::minimizing);
  return conclusion;
}

void Investigator::keep(Investigation& investigation, Conclusion& conclusion) {
  const Cause cause = investigation.cause();
  Finding finding = investigation.finding(archive_.place_for(cause) != Archive::Place::new_finding);
  const Descriptor lock = store_.lock();
  refresh();
  if (archive_.file(finding, cause, investigation.files(finding)) != Archive::Place::new_finding) return;
  conclusion.kind = Conclusion::Kind::found;
  // Wrong code does the most harm, and what no front end emits for a real CPU little.
  conclusion.worth = (finding.verdict == Verdict::wrong ? 3 : 1) * (finding.ordinary ? 1 : 0.1);
}

void Investigator::note_doubt(const Incident& incident, const Ruling& ruling) {
  const Outcome& outcome = ruling.outcome;
  if (ruling.kind == Ruling::Kind::unblamed) {
    tally_.count(&Tally::unblamed);
    store_.keep_own_bug(incident.kernel, fmt::format("; {}\n{}", outcome.summary(), as_lit_test(incident.kernel)),
                        ".ll");
  } else if (outcome.verdict == Verdict::ok && !is_right(outcome, incident.kernel)) {
    tally_.change([&](Tally& tally) { ++tally.not_run[outcome.execution.not_run.reason]; });
  }
}

void Investigator::retry_stored() {
  for (Finding& finding : store_.reproducers()) {
    Tally more;
    try {
      retry(finding, store_, all_, limits_, more.not_run);
    } catch (const InputError& error) {
      fmt::print(stderr, "convfuzz: passing over {}\n", error.what());
    }
    tally_.change([&](Tally& tally) { tally += more; });
    tally_.spent_on(Tally::minimizing);
  }
}

}  // namespace convfuzz
