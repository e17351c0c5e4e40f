#include "toolchains/examine/calls.hpp"

#include <cmath>

#include "ir/calls/make_calls.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz {

Execution run_programs(const Kernel& kernel, const std::function<Outcome(const Kernel&)>& attempt) {
  using Reason = NotRun::Reason;
  Execution all;
  for (size_t index = 0; index < kernel.harness->programs.size(); ++index) {
    const Outcome outcome = attempt(kernel.program(index));
    if (outcome.verdict == Verdict::wrong) {
      all.result = outcome.execution.result;
      all.program = index;
      return all;
    }
    all.right_programs[index] = outcome.executed();
    if (outcome.executed()) continue;
    NotRun why = outcome.execution.not_run;
    if (outcome.verdict != Verdict::ok) why = {Reason::no_calls, "they do not compile: " + outcome.summary()};
    if (why.reason == Reason::missing_symbol || why.reason == Reason::relocation) why = {Reason::no_calls, why.text()};
    if (why.reason > all.not_run.reason) all.not_run = why;
  }
  if (all.right_programs.any() && !all.not_run.is_error()) all.result = Execution::Result::right;
  return all;
}

Reach reach_of(const Kernel& kernel, const Execution& execution) {
  constexpr size_t largest_interpreted = size_t{8} << 20;
  if (!execution.ran()) return {};
  if (kernel.source) return {1};
  if (!kernel.has_programs()) {
    const double share = kernel.ir.text().size() < largest_interpreted
                             ? ir::share_run_by_main(ir::parse_module(kernel.ir.text()), environment_of(kernel))
                             : 0;
    return {share, share < 1 ? "main does not reach it, as far as the interpreter follows" : ""};
  }
  Reach reach{0, kernel.harness->left_out};
  for (size_t index = 0; index < kernel.harness->programs.size(); ++index) {
    if (execution.right_programs[index] || (execution.went_wrong() && index == execution.program))
      reach.share += kernel.harness->programs[index].share;
  }
  reach.share = std::min(std::round(reach.share * 1e6) / 1e6, 1.0);
  if (execution.not_run.was_wanted()) reach.left_out += (reach.left_out.empty() ? "" : "; ") + execution.not_run.text();
  return reach;
}

}  // namespace convfuzz
