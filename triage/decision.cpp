#include "triage/decision.hpp"

namespace convfuzz {
namespace {

using Kind = Ruling::Kind;

constexpr int kMostRounds = 4;

bool shows_the_same(const Outcome& failure, const Outcome& result) {
  // Heap corruption changes its symptom from run to run.
  const bool both_crash = failure.verdict == Verdict::crash && result.verdict == Verdict::crash;
  return (both_crash || failure.signature() == result.signature()) && (result.proven || !failure.proven);
}

/// `opt` has loops over several passes, so there the one that is stopped may be chance.
bool hangs_elsewhere(const Outcome& input, const Outcome& result) {
  const auto is_placed = [](const Outcome& outcome) {
    return outcome.verdict == Verdict::hang && !outcome.in_opt && !outcome.symptom.pass.empty();
  };
  return is_placed(input) && is_placed(result) && input.symptom.pass != result.symptom.pass;
}

Ruling decide_ending(Inquiry& inquiry, const Outcome& failure, Rules rules) {
  if (failure.obstacle == Obstacle::unblamed) return {Kind::unblamed, failure};
  if (!failure.failed()) return {Kind::no_failure, failure};
  if (failure.verdict == Verdict::wrong && rules.needs_proof && !failure.proven) return {Kind::unblamed, failure};
  Inquiry::Trial trial;
  for (const bool all : {false, true}) {
    if (!inquiry.shrink(failure, all)) return {Kind::resisted, failure};
    if (inquiry.is_known()) return {Kind::known, failure};
    trial = inquiry.try_result();
    if (trial.others_stay_right) break;
  }
  while (!trial.others_stay_right || !shows_the_same(failure, trial.outcome)) {
    if (!inquiry.fall_back()) return {Kind::unconfirmed, failure};
    trial = inquiry.try_result();
  }
  return {Kind::finding, trial.outcome};
}

/// Shrinking judges by a short limit, so it can drift to what is merely slower than that. The whole timeout is dear:
/// it is spent on the result, and on the input only when the result turns out to end, or to hang in another pass.
Ruling decide_endless(Inquiry& inquiry, const Outcome& suspicion, Rules rules) {
  std::optional<Outcome> whole = rules.is_confirmed ? std::optional(suspicion) : std::nullopt;
  bool all = false;
  for (int round = 0; round < kMostRounds; ++round) {
    if (!inquiry.shrink(suspicion, all)) return {Kind::resisted, suspicion};
    if (inquiry.is_known()) return {Kind::known, suspicion};
    const auto [result, others_stay_right] = inquiry.try_result();
    if (!others_stay_right) {
      all = true;
      continue;
    }
    if (!whole && hangs_elsewhere(suspicion, result)) whole = inquiry.try_input();
    if (whole && hangs_elsewhere(*whole, result)) {
      inquiry.keep_pass(whole->symptom.pass);
      continue;
    }
    const bool is_slow = result.verdict == Verdict::slow;
    if (is_endless(result.verdict) && !is_slow) return {Kind::finding, result};
    if (!whole) whole = inquiry.try_input();
    if (!is_endless(whole->verdict)) return decide_ending(inquiry, *whole, rules);
    if (is_slow && whole->verdict == Verdict::slow) return {Kind::finding, result};
    inquiry.be_more_patient(is_slow ? 1e3 : 8);
  }
  while (inquiry.fall_back()) {
  }
  const Outcome input = inquiry.try_result().outcome;
  return {is_endless(input.verdict) ? Kind::finding : Kind::unconfirmed, input};
}

}  // namespace

Ruling decide(Inquiry& inquiry, const Outcome& suspicion, Rules rules) {
  if (is_endless(suspicion.verdict)) return decide_endless(inquiry, suspicion, rules);
  const Outcome failure = rules.is_confirmed ? suspicion : inquiry.try_input();
  rules.is_confirmed = true;
  return (is_endless(failure.verdict) ? decide_endless : decide_ending)(inquiry, failure, rules);
}

}  // namespace convfuzz
