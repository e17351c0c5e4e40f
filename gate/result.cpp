#include "gate/result.hpp"

#include "gate/remedies.hpp"

namespace convfuzz {
namespace {

bool anything_ran(const GateResult& result) {
  return (result.fuzzed && result.fuzzed->executed > 0) ||
         std::ranges::any_of(result.comparisons, [](const Comparison& c) { return c.from.executed || c.to.executed; });
}

/// For an input that would pass if any other had run.
Objection nothing_ran(const Comparison& c) {
  if (const auto why = c.not_run())
    return {.cause = "nothing in this gate ran: " + why->text(), .remedy = remedy_for(why->reason)};
  return {.cause = "nothing in this gate ran: " + explain(c.change, c.from, c.to),
          .remedy = c.wants_cpu ? kNameTheCpu : "add an input that both sides compile"};
}

/// An input that was not run, or fails on both sides, does not show that an entry is no longer needed.
bool is_stale(const KnownFailures::Entry& entry, const std::vector<Comparison>& comparisons) {
  bool passes = false;
  for (const Comparison& c : comparisons) {
    if (!entry.matches(c.file, c.ids)) continue;
    const auto keeps_it = [&](const Objection& objection) {
      return entry.covers(objection.trouble) || entry.covers(Trouble::wrong);
    };
    if ((c.change != Change::same && c.change != Change::fixed) || std::ranges::any_of(c.objections, keeps_it))
      return false;
    passes = true;
  }
  return passes;
}

}  // namespace

void GateResult::settle(const KnownFailures& known) {
  const bool is_idle = stopped.empty() && !anything_ran(*this);
  for (Comparison& c : comparisons) {
    c.objections = objections_to(c.from, c.to, c.origin(), strict);
    if (is_idle && c.objections.empty()) c.objections = {nothing_ran(c)};
    for (Objection& objection : c.objections) objection.accepted = known.accepts(objection.trouble, c.file, c.ids);
  }
  stale.clear();
  for (const KnownFailures::Entry& entry : known.entries()) {
    if (stopped.empty() && is_stale(entry, comparisons)) stale.push_back(entry.text());
  }
}

std::string GateResult::section(const Comparison& comparison) {
  if (comparison.regression() != nullptr) return "regressed";
  if (std::ranges::any_of(comparison.objections, &Objection::accepted)) return "known";
  if (comparison.change == Change::lost_instruction || comparison.change == Change::lost_speed) return "warnings";
  return comparison.change == Change::same ? "" : name(comparison.change);
}

size_t GateResult::compared() const {
  return generated() + std::ranges::count_if(comparisons, [](const Comparison& c) {
           return c.change != Change::not_comparable && !c.generated;
         });
}

size_t GateResult::executed() const {
  return std::ranges::count_if(comparisons, [](const Comparison& c) { return c.from.executed && c.to.executed; });
}

NotRunCounts GateResult::not_run() const {
  NotRunCounts counts = fuzzed ? fuzzed->not_run : NotRunCounts();
  for (const Comparison& comparison : comparisons) {
    if (const auto why = comparison.not_run(); why && !comparison.generated) ++counts[why->reason];
  }
  return counts;
}

bool GateResult::missed_its_aim() const {
  if (!review || std::ranges::any_of(review->functions, &FunctionReach::was_reached)) return false;
  // A patch to what LLVM sets up at its start shows only in the code that it makes.
  return review->functions.front().changed == 0 || !fuzzed || fuzzed->differing == 0;
}

std::string GateResult::shortfall() const {
  if (!stopped.empty()) return stopped;
  if (!mishaps.empty()) return mishaps.front().message;
  if (missed_its_aim())
    return review->functions.front().changed > 0
               ? "no kernel reached the changed code: give the patch's own tests as files"
               : "no kernel reached the functions of --focus";
  const auto has_gap = [](const Comparison& c) { return c.gap() != nullptr; };
  if (const auto first = std::ranges::find_if(comparisons, has_gap); first != comparisons.end()) {
    const auto more = std::ranges::count_if(comparisons, has_gap) - 1;
    return fmt::format("{}: {}{}", first->label(), first->gap()->cause,
                       more > 0 ? fmt::format(" (and {} more)", more) : "");
  }
  if (!comparisons.empty() || anything_ran(*this)) return {};
  return compared() == 0 ? "nothing could be compared" : "nothing in this gate ran";
}

Ending GateResult::ending() const {
  if (!stopped.empty()) return Ending::stopped;
  if (!remarks.errors.empty()) return Ending::bad_input;
  if (std::ranges::any_of(comparisons, [](const Comparison& c) { return c.regression() != nullptr; }))
    return Ending::regressed;
  return shortfall().empty() ? Ending::passed : Ending::incomplete;
}

}  // namespace convfuzz
