#include "toolchains/examine/calls.hpp"

#include <cmath>

#include "ir/whole/main_share.hpp"
#include "ir/whole/shorten.hpp"
#include "toolchains/calls/evidence.hpp"
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

using caller::End;
using Program = std::shared_ptr<const CallerProgram>;
using Result = Execution::Result;

// A program holds each byte of its call three times, as text.
constexpr size_t kLargestWrittenCall = 400 << 10;
constexpr size_t kMostUndecided = 3, kMostTimed = 8;
constexpr uint64_t kLongestTimed = 100'000'000;

Result result_of(End end) {
  switch (end) {
    case End::returned: return Result::wrong_result;
    case End::bad_access: return Result::bad_access;
    case End::undefined_instruction: return Result::undefined_instruction;
    case End::endless: return Result::endless;
    default: return Result::trapped;
  }
}

NotRun::Reason reason_of(End end) {
  return end == End::lacks_instruction ? NotRun::Reason::lacks_instruction
         : end == End::out_of_stack    ? NotRun::Reason::stack_limit
                                       : NotRun::Reason::memory_limit;
}

double rounded(double share) { return std::clamp(std::round(share * 1e6) / 1e6, 0.0, 1.0); }

/// One toolchain on one set of whole calls.
class WholeRun {
 public:
  WholeRun(const WholeCalls& whole, const CallSubject& own, const Toolchain& toolchain,
           std::span<const Toolchain> others, Limits limits)
      : whole_(whole), own_(own), toolchain_(toolchain), others_(others), limits_(limits) {}

  /// A wrong result that is too large to write out is looked for in shorter loops, if it `may_shorten`.
  Outcome run(bool may_shorten) {
    const auto kernel = whole_.callable_as(own_);
    if (!kernel) return undecided("the two sides' functions, which do not take the same arguments");
    const auto built = CallerProgram::build(toolchain_, *kernel, limits_);
    if (const auto* failed = std::get_if<Outcome>(&built)) {
      if (failed->verdict == Verdict::ok) return *failed;
      return {.execution = NotRun{NotRun::Reason::no_object, "its calls do not compile: " + failed->summary()}};
    }
    Caller caller(std::get<Program>(built), whole_.where, limits_);
    CallWeigher weigher(whole_, own_, toolchain_, others_, limits_);
    // The smallest failure is the easiest to prove and to shrink.
    std::vector<const MadeCall*> order;
    order.reserve(whole_.calls.size());
    for (const MadeCall& call : whole_.calls) order.push_back(&call);
    std::ranges::stable_sort(order, {}, &MadeCall::work);
    ir::Coverage coverage(whole_.subject.flow);
    std::vector<std::string> doubts;
    NotRun not_run{NotRun::Reason::no_calls, "all its results are undefined, or lost in rounding errors"};
    std::optional<Outcome> first_wrong;
    bool has_compared = false, has_skipped = false;
    for (const MadeCall* call : order) {
      if (first_wrong && first_wrong->execution.wrong_entries.contains(call->entry)) continue;
      const Replayed replayed = caller.replay(call->entry, call->memory, call->work);
      const CallEvidence evidence = weigher.weigh(*call, replayed);
      using Kind = CallEvidence::Kind;
      if (evidence.kind == Kind::proven_wrong || evidence.kind == Kind::wrong) {
        const double rate = rate_of(caller, *call, replayed);
        if (rate == 0) doubts.emplace_back("a wrong result that a fresh process does not give");
        if (rate > 0 && !first_wrong) first_wrong = wrong_outcome(*call, evidence, rate, may_shorten);
        if (rate > 0) {
          Execution& all = first_wrong->execution;
          all.wrong_entries.emplace(call->entry,
                                    all.wrong_entries.empty() ? all.program : write_program(*call, evidence));
        }
      }
      if (evidence.kind == Kind::agrees && is_unsteady(caller, *call, replayed))
        doubts.emplace_back("results that change from one run to the next");
      if (evidence.kind == Kind::undecided) doubts.push_back(evidence.doubt);
      if (doubts.size() == kMostUndecided) break;
      if (evidence.kind == Kind::not_run) not_run = {reason_of(evidence.end)}, has_skipped = true;
      if (evidence.kind == Kind::agrees) coverage.add(call->rounds), has_compared = true;
    }
    if (first_wrong) return *first_wrong;
    if (!doubts.empty()) return undecided(doubts.front());
    Outcome outcome{.execution = not_run};
    if (has_compared && !has_skipped) outcome.execution = Result::right;
    if (outcome.executed()) outcome.execution.reach.share = coverage.share();
    return outcome;
  }

 private:
  static Outcome undecided(const std::string& doubt) {
    Outcome outcome;
    outcome.decline(Obstacle::undecided,
                    "compilations differ on a call, and convfuzz cannot tell which is right, for " + doubt);
    return outcome;
  }

  /// Whether a difference has been excused only because the function has no one result, as a clock has none.
  bool is_unsteady(Caller& caller, const MadeCall& call, const Replayed& run) const {
    return !whole_.subject.may_round_otherwise && run.returned() && !differing_lanes(call.memory, run).empty() &&
           caller.replay(call.entry, call.memory, call.work).changed != run.changed;
  }

  /// The share of fresh processes in which the call does not give the expected results either. An earlier call may have
  /// harmed the first.
  static double rate_of(Caller& caller, const MadeCall& call, const Replayed& first) {
    if (first.end == End::endless) return 1;
    constexpr int most_tries = 8;
    int failures = 0, tries = 0;
    for (; tries < most_tries && (tries == 0 || failures < tries); ++tries) {
      caller.restart();
      const Replayed again = caller.replay(call.entry, call.memory, call.work);
      failures +=
          !again.returned() || again.changed == first.changed || !differing_lanes(call.memory, again).empty() ? 1 : 0;
    }
    return static_cast<double>(failures) / tries;
  }

  /// The module with a `main` that makes the call, where that shows the failure too.
  std::shared_ptr<const Kernel> write_program(const MadeCall& call, const CallEvidence& evidence) const {
    if (call.bytes() > kLargestWrittenCall) return nullptr;
    const size_t entry = whole_.entry_in(own_, call.entry).value();
    const std::string text = own_.callable.with_entries({entry}).text();
    const ir::Function& function = *own_.callable.module.function(own_.callable.entries[entry].name);
    const ir::Layout layout = evidence.end == End::bad_access ? ir::Layout::guarded : ir::Layout::roomy;
    std::shared_ptr<const Kernel> unproven;
    for (const bool joined : {false, true}) {
      const ir::Call slots = as_slots(call.memory, evidence.expected, evidence.checked, joined);
      const auto program = std::make_shared<const Kernel>(
          Kernel{text + emit_calls(function, {&slots, 1}, layout), own_.kernel.configuration, call_of_main()});
      if (try_stock(toolchain_, *program, limits_.at_most(evidence.end == End::endless ? 2 : limits_.seconds))
              .verdict != Verdict::wrong)
        continue;
      if (evidence.kind != CallEvidence::Kind::proven_wrong || meaning_of(*program).vouches()) return program;
      unproven = program;
    }
    return unproven;
  }

  /// The same failure where loops of a fixed length are shorter.
  std::optional<Outcome> find_in_shorter_loops() const {
    const ir::Module module = ir::parse_module(own_.kernel.ir.text());
    std::set<std::string> tried{module.text()};
    for (const auto& [inner, outer] : {std::pair(3, 1), std::pair(3, 2), std::pair(70, 1), std::pair(70, 3),
                                       std::pair(1100, 1), std::pair(1100, 3)}) {
      const std::string text = with_shorter_loops(module, inner, outer).text();
      if (!tried.insert(text).second) continue;
      const auto suite =
          make_suite({text, own_.kernel.configuration}, "", std::array{whole_.explorer, toolchain_}, limits_, false);
      if (!suite->whole || suite->whole->calls.empty()) continue;
      const Outcome outcome = WholeRun(*suite->whole, suite->whole->subject, toolchain_, others_, limits_).run(false);
      if (outcome.execution.program) return outcome;
    }
    return std::nullopt;
  }

  Outcome wrong_outcome(const MadeCall& call, const CallEvidence& evidence, double rate, bool may_shorten) const {
    Outcome outcome{
        .proven = evidence.kind == CallEvidence::Kind::proven_wrong, .witness = evidence.witness, .rate = rate};
    outcome.record(result_of(evidence.end));
    outcome.execution.program = write_program(call, evidence);
    if (const auto shorter =
            may_shorten && call.bytes() > kLargestWrittenCall ? find_in_shorter_loops() : std::nullopt) {
      outcome.execution.program = shorter->execution.program;
      outcome.proven = outcome.proven || shorter->proven;
    }
    if (!outcome.proven) outcome.doubt = "the interpreter cannot tell, for " + evidence.doubt;
    ir::Coverage coverage(whole_.subject.flow);
    for (const MadeCall& any : whole_.calls) coverage.add(any.rounds);
    outcome.execution.reach.share = coverage.share();
    return outcome;
  }

  const WholeCalls& whole_;
  const CallSubject& own_;
  const Toolchain& toolchain_;
  std::span<const Toolchain> others_;
  Limits limits_;
};

/// Pieces may find a bug. That they do not compile or link is convfuzz's own shortfall, and says nothing.
void run_parts(Outcome& outcome, const Toolchain& toolchain, const Kernel& kernel, Limits limits,
               std::span<const Toolchain> others) {
  const ir::Parts& parts = *kernel.calls->parts;
  const auto program = std::make_shared<const Kernel>(Kernel{parts.program, kernel.configuration, call_of_main()});
  Outcome apart = confirm(toolchain, *program, limits, others, false);
  Reach reach = outcome.execution.reach;
  if (apart.executed())
    reach.in_parts = std::min(1 - reach.share,
                              static_cast<double>(parts.instructions) /
                                  static_cast<double>(std::max<size_t>(kernel.calls->whole->subject.flow.counted, 1)));
  if (apart.verdict == Verdict::wrong) {
    outcome = std::move(apart);
    outcome.execution.program = program;
    outcome.execution.is_cut_out = true;
  }
  outcome.execution.reach = reach;
}

}  // namespace

Outcome run_calls(const Toolchain& toolchain, const Kernel& kernel, Limits limits, std::span<const Toolchain> others) {
  const CallSuite& suite = *kernel.calls;
  Outcome outcome{.execution = suite.not_run};
  if (suite.whole && !suite.whole->calls.empty())
    outcome = WholeRun(*suite.whole, suite.whole->subject, toolchain, others, limits).run(true);
  if (outcome.verdict == Verdict::ok && suite.whole && suite.inherited && !suite.inherited->calls.empty()) {
    Outcome alike = WholeRun(*suite.inherited, suite.whole->subject, toolchain, others, limits).run(true);
    if (alike.verdict != Verdict::ok || !alike.executed()) outcome = std::move(alike);
  }
  if (outcome.verdict == Verdict::ok && suite.parts) run_parts(outcome, toolchain, kernel, limits, others);
  Reach& reach = outcome.execution.reach;
  reach.share = rounded(reach.share);
  reach.in_parts = rounded(reach.in_parts);
  if (reach.share < 1 && outcome.verdict != Verdict::unsupported)
    reach.left_out = !suite.left_out.empty() ? suite.left_out
                     : outcome.executed()    ? "results that are undefined, or lost in rounding errors"
                                             : outcome.execution.not_run.text();
  if (outcome.verdict == Verdict::ok) outcome.record(Execution(outcome.execution));
  return outcome;
}

std::optional<std::array<double, 2>> time_calls(std::array<const Toolchain*, 2> toolchains,
                                                std::array<const Kernel*, 2> kernels, Limits limits,
                                                const std::function<bool(int, std::array<double, 2>)>& wants_more) {
  const std::shared_ptr<const WholeCalls>& whole = kernels[0]->calls->whole;
  if (!whole || !whole->where.is_native() || !kernels[1]->calls->whole) return std::nullopt;
  std::map<size_t, const MadeCall*> longest;
  for (const MadeCall& call : whole->calls) {
    if (call.overlaps || (longest.size() == kMostTimed && !longest.contains(call.entry))) continue;
    const MadeCall*& best = longest[call.entry];
    if (best == nullptr || (call.work > best->work && call.work < kLongestTimed)) best = &call;
  }
  std::vector<Caller> callers;
  for (size_t side = 0; side < 2 && !longest.empty(); ++side) {
    const auto kernel = whole->callable_as(kernels.at(side)->calls->whole->subject);
    const auto built = kernel ? CallerProgram::build(*toolchains.at(side), *kernel, limits) : Outcome();
    if (const auto* program = std::get_if<Program>(&built)) callers.emplace_back(*program, whole->where, limits);
  }
  if (callers.size() < 2) return std::nullopt;
  std::map<size_t, std::array<double, 2>> least;
  std::array<double, 2> sums{};
  for (int turns = 0; turns == 0 || wants_more(turns, sums); ++turns) {
    sums = {};
    for (const auto& [entry, call] : longest) {
      for (const size_t side : {0, 1}) {
        const auto seconds = callers[side].time(entry, call->memory, call->work);
        if (!seconds) return std::nullopt;
        double& best = least[entry].at(side);
        sums.at(side) += best = turns == 0 ? *seconds : std::min(best, *seconds);
      }
    }
  }
  return sums;
}

double share_run_by_main(const Kernel& kernel) {
  constexpr size_t largest_interpreted = size_t{8} << 20;
  if (kernel.ir.text().size() >= largest_interpreted) return 0;
  return ir::share_run_by_main(ir::parse_module(kernel.ir.text()), environment_of(kernel));
}

Reach reach_of(const Kernel& kernel, const Execution& execution) {
  if (kernel.source) return {execution.ran() ? 1.0 : 0.0};
  Reach reach = execution.reach;
  if (!kernel.runs_own_main() || !execution.ran() || reach.share == 1) return reach;
  reach.share = std::max(reach.share, share_run_by_main(kernel));
  reach.in_parts = std::min(reach.in_parts, 1 - reach.share);
  if (reach.left_out.empty()) reach.left_out = "main does not reach it, as far as the interpreter follows";
  if (reach.share == 1) reach.left_out.clear();
  return reach;
}

}  // namespace convfuzz
