#include "triage/blame/ledger.hpp"

#include "corpus/shipped.hpp"
#include "support/text.hpp"
#include "triage/blame/spectrum.hpp"

namespace convfuzz {
namespace {

bool fails_alike(const ShippedBug& bug, const Cause& cause) {
  const bool is_crash = bug.signature.kind == Signature::Kind::crash && cause.signature.kind == bug.signature.kind &&
                        bug.kernel.configuration.opt.empty() != cause.setting.optimized;
  // `opt` and the legalizers are the same code for all targets.
  const bool is_of_any_target =
      cause.setting.optimized ? !bug.kernel.configuration.opt.empty() : cause.signature.kind == Signature::Kind::fatal;
  return (bug.kernel.configuration.arch() == cause.arch || is_of_any_target) &&
         (bug.signature == cause.signature || is_crash || cause.aliases.contains(bug.signature));
}

/// The one with exactly its operations, types and setting, or null.
const ShippedBug* same_as_shipped(const Cause& cause) {
  const auto same = std::ranges::find_if(shipped_bugs(), [&](const ShippedBug& bug) {
    return fails_alike(bug, cause) && cause_of(bug.kernel, cause.signature).key == cause.key;
  });
  return same == shipped_bugs().end() ? nullptr : &*same;
}

/// Above 0 when it is taken for that bug, which `fails_alike`.
double likeness(const Failure& failure, const Culprit& culprit, const Cause& cause, const ShippedBug& bug) {
  const Cause other = cause_of(bug.kernel, cause.signature);
  if (!cause.convention.empty() || !other.convention.empty()) return cause.convention == other.convention ? 1 : 0;
  const bool is_alike = cause.signature.is_telling() ? other.id() == cause.id() : other.pattern() == cause.pattern();
  const bool is_related =
      is_alike || has(culprit.suspects, bug.suspect) ||
      std::ranges::any_of(cause.families, [&](const Family& family) { return has(other.families, family); });
  if (cause.blame.blocks.empty() || !is_related) return is_alike ? 0.8 : 0;
  const Failure shipped{failure.tools, *culprit.traced, bug.kernel, bug.signature, failure.limits};
  const Limits limits = failure.limits.at_most(std::max(shipped.brief().seconds, kTracingSecondsOfHang / 2));
  const Trace trace = failure.tools.tracer(*culprit.traced).trace(kernel_alone(bug.kernel), limits);
  if (trace.blocks.empty()) return is_alike ? 0.8 : 0;
  const auto shared =
      std::ranges::count_if(cause.blame.blocks, [&](uint32_t block) { return has(trace.blocks, block); });
  const double share = static_cast<double>(shared) / static_cast<double>(cause.blame.blocks.size());
  // Each further sign lowers the share of the guilty code that the shipped bug has to run.
  const bool has_same_suspect = !culprit.suspects.empty() && culprit.suspects.front() == bug.suspect;
  const bool needs_other_unit = other.setting.scalable_unit != cause.setting.scalable_unit;
  const bool is_of_other_target = other.arch != cause.arch;
  // Few bugs need any one feature, though a kernel may need one only to get to its bug.
  const double of_features = cause.setting.features.empty()                     ? 0
                             : cause.setting.features == other.setting.features ? 0.25
                                                                                : -0.15;
  const double signs = of_features + (is_alike ? 0.6 : 0) + (has_same_suspect ? 0.45 : 0) -
                       (needs_other_unit ? 0.45 : 0) - (is_of_other_target ? 0.1 : 0);
  if (share + signs < 0.6 || !shipped.shows(bug.kernel)) return 0;
  const bool has_same_cure =
      !culprit.cure.empty() && is_right(shipped.screen(bug.kernel, "", culprit.cure), bug.kernel);
  const double total = share + signs + (has_same_cure ? 0.25 : culprit.cure.empty() ? 0 : -0.2);
  return total >= 0.85 ? total : 0;
}

}  // namespace

std::optional<std::pair<KnownBug, Culprit>> recognize_shipped(const Failure& failure, const Cause& cause) {
  const auto is_it = [&](const ShippedBug& bug) {
    if (bug.signature != cause.signature || bug.kernel.configuration.arch() != cause.arch || bug.suspect.empty())
      return false;
    const Cause other = cause_of(bug.kernel, cause.signature);
    // A message on an unusual operation says enough.
    const bool is_named = cause.signature.is_telling() && !cause.unusual().empty() && other.id() == cause.id();
    return (is_named || other.key == cause.key) && failure.shows(bug.kernel);
  };
  const auto bug = std::ranges::find_if(shipped_bugs(), is_it);
  if (bug == shipped_bugs().end()) return std::nullopt;
  return {{{bug->file.filename(), bug->url},
           {.suspects = {bug->suspect}, .note = "as for the shipped bug; `convfuzz minimize` traces this one"}}};
}

std::optional<KnownBug> find_shipped(const Failure& failure, const Culprit& culprit, const Cause& cause) {
  if (const ShippedBug* same = same_as_shipped(cause)) return KnownBug{same->file.filename(), same->url};
  std::pair<double, const ShippedBug*> best{0, nullptr};
  for (const ShippedBug& bug : shipped_bugs()) {
    if (fails_alike(bug, cause))
      best = std::max(best, {likeness(failure, culprit, cause, bug), &bug},
                      [](const auto& a, const auto& b) { return a.first < b.first; });
  }
  // What a legalizer does not know how to do, it does not know for any target.
  const bool is_gap = cause.signature.kind == Signature::Kind::fatal && cause.signature.unselected().empty() &&
                      !cause.unusual().empty();
  for (const ShippedBug& bug : shipped_bugs()) {
    if (best.second == nullptr && is_gap && bug.signature == cause.signature &&
        bug.kernel.configuration.arch() != cause.arch &&
        cause_of(bug.kernel, bug.signature).unusual() == cause.unusual())
      best.second = &bug;
  }
  return best.second == nullptr ? std::nullopt
                                : std::optional(KnownBug{best.second->file.filename(), best.second->url});
}

}  // namespace convfuzz
