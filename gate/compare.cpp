#include "gate/compare.hpp"

#include <fmt/format.h>

#include <array>

#include "gate/remedies.hpp"

namespace convfuzz {
namespace {

// A difference must be both several times as much, and large enough for anyone to notice.
constexpr double kSeveralTimes = 3;
constexpr double kNoticeableSeconds = 0.25;
constexpr double kNoticeableMemory = 256 << 20;

/// How far one side got. Two failures are alike when they are the same here: one bug is often a crash on one version
/// and a hang on the next.
enum class Stage { refused, no_code, compiled, wrong_code, undecided };

bool finished(const Observation& side) { return side.verdict == Verdict::ok || side.verdict == Verdict::slow; }

Stage stage_of(const Observation& side) {
  switch (side.verdict) {
    case Verdict::ok:
    case Verdict::slow: return Stage::compiled;
    case Verdict::crash:
    case Verdict::fatal:
    case Verdict::hang:
    case Verdict::oom: return Stage::no_code;
    case Verdict::wrong: return Stage::wrong_code;
    case Verdict::unsupported: break;
  }
  return side.obstacle == Obstacle::undecided ? Stage::undecided : Stage::refused;
}

bool far_above(double value, double base, double noticeable) {
  return value >= kSeveralTimes * base && value - base >= noticeable;
}

bool is_unlinked(const Observation& side) {
  return side.not_run.reason == NotRun::Reason::missing_symbol || side.not_run.reason == NotRun::Reason::relocation;
}

/// Why the new side's code, which compiled, is of no use. Empty when it is.
std::string defect_of(const Observation& from, const Observation& to) {
  if (!to.defect.empty()) return to.defect;
  return from.executed && !is_unlinked(from) && is_unlinked(to) ? "its code does not link: " + to.not_run.detail : "";
}

std::optional<Change> lost_quality(const Observation& from, const Observation& to) {
  if (lost_instruction(from.instructions, to.instructions)) return Change::lost_instruction;
  return lost_speed(from.speed, to.speed) ? std::optional(Change::lost_speed) : std::nullopt;
}

/// `slow` has a threshold, which noise can cross; between two compiles that finish, only their ratio is a regression.
Change compare_finished(const Observation& from, const Observation& to) {
  if (far_above(to.seconds, from.seconds, kNoticeableSeconds)) return Change::slower;
  if (far_above(static_cast<double>(to.memory), static_cast<double>(std::max<size_t>(from.memory, 64 << 20)),
                kNoticeableMemory))
    return Change::larger;
  if (to.verdict == Verdict::slow)
    return from.verdict == Verdict::slow ? Change::failing_in_both : Change::not_comparable;
  if (from.verdict == Verdict::slow && far_above(from.seconds, to.seconds, kNoticeableSeconds)) return Change::fixed;
  return lost_quality(from, to).value_or(Change::same);
}

Change compare_to_compiled(const Observation& from, const Observation& to) {
  if (!defect_of(from, to).empty()) return Change::broken;
  const Change fixed = from.flaky ? Change::flaky : Change::fixed;
  switch (stage_of(from)) {
    case Stage::compiled: return compare_finished(from, to);
    case Stage::no_code:
      return to.verdict == Verdict::ok ? fixed : is_endless(from.verdict) ? Change::failing_in_both : Change::broken;
    case Stage::wrong_code:
    case Stage::refused:
    case Stage::undecided: break;
  }
  if (to.verdict == Verdict::slow) return Change::broken;
  const bool was_wrong = from.verdict == Verdict::wrong || from.obstacle == Obstacle::unblamed;
  return was_wrong && to.executed ? fixed : Change::not_comparable;
}

Change compare_to_refused(const Observation& from, const Observation& to) {
  if (!finished(from)) return Change::not_comparable;
  switch (to.obstacle) {
    // The user's own check passed, and now does not, even if the program may be to blame.
    case Obstacle::unblamed: return from.executed ? Change::broken : Change::not_comparable;
    case Obstacle::target:
    case Obstacle::diagnostic: return Change::lost_support;
    case Obstacle::none:
    case Obstacle::syntax:
    case Obstacle::flag:
    case Obstacle::undecided: break;
  }
  return Change::not_comparable;
}

Change compare_to_failed(const Observation& from, const Observation& to) {
  if (stage_of(from) == stage_of(to)) return from.flaky || to.flaky ? Change::flaky : Change::failing_in_both;
  // Just under the timeout against just over it may be noise.
  const bool is_near_limit = finished(from) && to.verdict == Verdict::hang && to.seconds >= from.seconds &&
                             to.seconds < kSeveralTimes * from.seconds;
  return is_near_limit ? Change::not_comparable : Change::broken;
}

Trouble trouble_of(const Observation& to) {
  switch (to.verdict) {
    case Verdict::crash:
    case Verdict::fatal: return Trouble::crash;
    case Verdict::hang:
    case Verdict::oom: return Trouble::hang;
    case Verdict::slow: return to.defect.empty() ? Trouble::slow_compile : Trouble::wrong;
    case Verdict::ok:
    case Verdict::wrong:
    case Verdict::unsupported: break;
  }
  return Trouble::wrong;
}

/// The code compiled on the new side. What did not run of it, where that matters.
std::optional<Objection> lack_of_running(const Observation& from, const Observation& to, Origin origin) {
  for (const Observation* side : {&to, &from}) {
    if (!finished(*side) || side->executed) continue;
    if (side->verdict == Verdict::slow) {
      if (origin != Origin::user || side == &from) continue;
      return Objection{.cause = "not run, since its compile " + side->summary, .remedy = "split it into smaller files"};
    }
    if (origin == Origin::user || side->not_run.is_error())
      return Objection{.cause = "not run: " + side->not_run.text(), .remedy = remedy_for(side->not_run.reason)};
  }
  const Reach reach = lesser_reach(from, to).value_or(Reach());
  if (origin != Origin::user || reach.share >= Reach::kLeastToPass) return std::nullopt;
  return Objection{
      .cause = fmt::format("only {}% of it ran as whole functions{}{}", static_cast<int>(reach.share * 100),
                           reach.left_out.empty() ? "" : "; left out: ", reach.left_out),
      .remedy = remedy_for(NotRun::Reason::no_calls)};
}

std::optional<Objection> lack_of_comparison(const Observation& from, const Observation& to, Origin origin) {
  if (finished(from) && is_endless(to.verdict)) {
    const bool hangs = to.verdict == Verdict::hang;
    return Objection{.trouble = trouble_of(to),
                     .cause = fmt::format("it is {} on the new side, but the old side was near that too, at {:.1f} s",
                                          hangs ? "past --timeout" : "slow", from.seconds),
                     .remedy = hangs ? "give a longer --timeout" : "split it into smaller files"};
  }
  if (to.obstacle == Obstacle::unblamed)
    return Objection{Trouble::undecided, false, "main fails on the new side: " + to.summary, remedy_for(to.obstacle)};
  for (const auto& [side, which] : {std::pair(&to, "new"), std::pair(&from, "old")}) {
    if (side->verdict != Verdict::unsupported || origin != Origin::user) continue;
    return Objection{.cause = fmt::format("not compared, since the {} side cannot take it: {}", which, side->summary),
                     .remedy = remedy_for(side->obstacle)};
  }
  return finished(to) ? lack_of_running(from, to, origin) : std::nullopt;
}

}  // namespace

const char* name(Change change) {
  constexpr std::array names{"same",       "fixed",  "failing_in_both", "flaky",  "not_comparable", "lost_instruction",
                             "lost_speed", "broken", "slower",          "larger", "lost_support"};
  return names.at(static_cast<size_t>(change));
}

Change compare(const Observation& from, const Observation& to, Origin origin) {
  if (origin == Origin::shipped && stage_of(from) == Stage::refused && from.obstacle != Obstacle::unblamed)
    return Change::not_comparable;
  switch (stage_of(to)) {
    case Stage::compiled: return compare_to_compiled(from, to);
    case Stage::refused: return compare_to_refused(from, to);
    case Stage::no_code:
    case Stage::wrong_code: return compare_to_failed(from, to);
    case Stage::undecided: break;
  }
  return Change::not_comparable;
}

bool is_regression(Change change, bool strict) {
  return change >= (strict ? Change::lost_instruction : Change::broken);
}

std::vector<Objection> objections_to(const Observation& from, const Observation& to, Origin origin, bool strict) {
  const Change change = compare(from, to, origin);
  std::vector<Objection> all;
  const auto regression = [&](Trouble trouble, Change what) {
    all.push_back({trouble, true, explain(what, from, to)});
  };
  switch (change) {
    case Change::broken: regression(trouble_of(to), change); return all;
    case Change::lost_support: regression(Trouble::lost_support, change); return all;
    case Change::failing_in_both: return all;
    case Change::not_comparable:
      for (const Observation* side : {&to, &from}) {
        if (stage_of(*side) == Stage::undecided)
          return {{Trouble::undecided, false, "cannot tell: " + side->summary, remedy_for(side->obstacle)}};
      }
      if (auto lack = lack_of_comparison(from, to, origin)) all.push_back(std::move(*lack));
      return all;
    // Accepting one of these must not hide another, nor that the code did not run.
    case Change::slower:
    case Change::larger: regression(Trouble::slow_compile, change); [[fallthrough]];
    case Change::lost_instruction:
    case Change::lost_speed:
      if (const auto loss = lost_quality(from, to); loss && strict) regression(Trouble::slow_code, *loss);
      break;
    case Change::same:
    case Change::fixed:
    case Change::flaky: break;
  }
  if (auto lack = finished(to) ? lack_of_running(from, to, origin) : std::nullopt) all.push_back(std::move(*lack));
  return all;
}

std::optional<Reach> lesser_reach(const Observation& from, const Observation& to) {
  std::optional<Reach> least;
  for (const Observation* side : {&from, &to}) {
    if (side->verdict != Verdict::ok && !side->executed) continue;
    const Reach reach = side->executed ? side->reach : Reach{0, side->not_run.text()};
    if (!least || reach.share <= least->share) least = reach;
  }
  return least;
}

std::string explain(Change change, const Observation& from, const Observation& to) {
  switch (change) {
    case Change::same: return {};
    case Change::slower: return fmt::format("compiles in {:.2f} s, up from {:.2f} s", to.seconds, from.seconds);
    case Change::larger: return fmt::format("compiles in {} MiB, up from {} MiB", to.memory >> 20, from.memory >> 20);
    case Change::lost_instruction: return lost_instruction(from.instructions, to.instructions).value_or("");
    case Change::lost_speed: return lost_speed(from.speed, to.speed).value_or("");
    case Change::fixed: return from.summary;
    case Change::broken:
      if (to.obstacle == Obstacle::unblamed) return fmt::format("main now fails (unproven: {})", to.summary);
      if (std::string defect = finished(to) ? defect_of(from, to) : ""; !defect.empty()) return defect;
      return to.summary + (to.flaky ? ", in some runs" : "") +
             (from.verdict == Verdict::unsupported ? fmt::format(" (on the old side: {})", from.summary) : "");
    default: return to.summary.empty() ? from.summary : to.summary;
  }
}

}  // namespace convfuzz
