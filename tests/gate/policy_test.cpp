// What no pair of results may get away with.
#include <rapidcheck.h>

#include "gate/result.hpp"
#include "tests/common.hpp"

namespace convfuzz {
namespace {

template <class Enum>
Enum up_to(Enum last) {
  return static_cast<Enum>(*rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(last) + 1)));
}

Observation any_observation() {
  Observation seen{.verdict = up_to(Verdict::unsupported), .flaky = *rc::gen::arbitrary<bool>()};
  seen.executed = seen.verdict == Verdict::wrong || (seen.verdict == Verdict::ok && *rc::gen::arbitrary<bool>());
  if (seen.verdict == Verdict::unsupported) seen.obstacle = up_to(Obstacle::undecided);
  seen.seconds = *rc::gen::element(0.01, 1.9, 2.1, 19.0, 20.0);
  seen.not_run.reason = up_to(NotRun::Reason::no_runner);
  seen.reach.share = *rc::gen::element(0.0, 0.49, 0.5, 1.0);
  return seen;
}

/// Beside a healthy input, so that it is never only for want of a run that the gate fails.
Ending ending_of(const Comparison& pair, const KnownFailures& known = {}) {
  const Observation healthy{.executed = true, .reach = {1}};
  GateResult result{.comparisons = {pair, {.file = "healthy.ll", .from = healthy, .to = healthy}}};
  result.settle(known);
  return result.ending();
}

/// Holds `property` for enough drawn pairs to meet each pair of verdicts dozens of times.
void for_many_pairs(const std::function<void(const Comparison&)>& property) {
  EXPECT_TRUE(rc::check([&] {
    for (int i = 0; i < 60; ++i) property({.file = "a.ll", .from = any_observation(), .to = any_observation()});
  }));
}

TEST(Policy, AFailureOnlyOnTheNewSideIsNeverAPass) {
  for_many_pairs([](Comparison pair) {
    const bool is_other_failure = (pair.from.verdict == Verdict::wrong) != (pair.to.verdict == Verdict::wrong);
    if (!is_failure(pair.to.verdict) || (is_failure(pair.from.verdict) && !is_other_failure)) return;
    RC_ASSERT(ending_of(pair) != Ending::passed);
    RC_ASSERT(ending_of(pair, {"not_run: a.ll", "known.txt"}) != Ending::passed);
    pair.generated = true;
    RC_ASSERT(ending_of(pair) != Ending::passed);
  });
}

TEST(Policy, AUsersInputPassesOnlyWhenMostOfItRanOrItFailsAlike) {
  for_many_pairs([](const Comparison& pair) {
    if (ending_of(pair) != Ending::passed) return;
    const bool ran = pair.to.verdict == Verdict::ok && pair.to.executed && pair.to.reach.share >= 0.5;
    RC_ASSERT(ran || (is_failure(pair.from.verdict) && is_failure(pair.to.verdict)));
    RC_ASSERT(pair.from.verdict != Verdict::ok || (pair.from.executed && pair.from.reach.share >= 0.5));
  });
}

TEST(Policy, CannotTellIsNeverAPass) {
  for_many_pairs([](Comparison pair) {
    if (pair.from.obstacle != Obstacle::undecided && pair.to.obstacle != Obstacle::undecided) return;
    RC_ASSERT(ending_of(pair) != Ending::passed);
    pair.shipped = true;
    RC_ASSERT(ending_of(pair) != Ending::passed);
  });
}

TEST(Policy, EachObjectionHasARemedyAndTakesItsOwnEntry) {
  for_many_pairs([](const Comparison& pair) {
    KnownFailures known;
    for (const Objection& objection : objections_to(pair.from, pair.to, Origin::user, false)) {
      RC_ASSERT(objection.is_regression || !objection.remedy.empty());
      RC_ASSERT(ending_of(pair, known) != Ending::passed);
      known.add(objection.trouble, pair.file, objection.cause);
    }
    RC_ASSERT(ending_of(pair, known) == Ending::passed);
  });
}

TEST(Policy, AShippedInputThatThisHostCannotRunPassesBesideOneThatRan) {
  const Observation unrun{.not_run = {NotRun::Reason::lacks_instruction}};
  const Comparison shipped{.file = "a.ll", .from = unrun, .to = unrun, .shipped = true};
  EXPECT_EQ(ending_of(shipped), Ending::passed);
  GateResult alone{.comparisons = {shipped}};
  alone.settle({});
  EXPECT_EQ(alone.ending(), Ending::incomplete);
}

}  // namespace
}  // namespace convfuzz
