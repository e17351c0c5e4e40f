#include "toolchains/examine/confirm.hpp"

#include <fmt/ranges.h>

#include <deque>
#include <mutex>

#include "support/text.hpp"
#include "toolchains/examine/calls.hpp"

namespace convfuzz {
namespace {

using Status = ir::Interpretation::Status;

// Larger programs take the interpreter too long to be worth asking.
constexpr size_t kLargestInterpreted = size_t{8} << 20;

/// Where stock tools give the right result for the same IR, or nothing.
std::string stock_witness(const Toolchain& toolchain, const Kernel& program, Limits limits,
                          std::span<const Toolchain> others) {
  const auto passes = [&](const Toolchain& compiler, const Kernel& variant) {
    return is_right(try_stock(compiler, variant, limits), variant);
  };
  for (auto other = others.rbegin(); other != others.rend(); ++other) {
    if (other->llc != toolchain.llc && passes(*other, program)) return "LLVM " + other->label;
  }
  Configuration plain = program.configuration;
  plain.qemu_cpu = plain.qemu_cpu.empty() && program.vscale_range().low == 1 ? "" : emulated_cpu(program);
  plain.opt.clear();
  plain.flags.clear();
  std::vector<Kernel> alternatives{program.with(plain)};
  plain.level = plain.level == 0 ? 2 : 0;
  alternatives.push_back(program.with(plain));
  if (const ir::Facts& facts = program.ir.facts(); !facts.scalable && !facts.has_target_intrinsics) {
    const Kernel portable = program.without_own_target();
    for (const Architecture& arch : architectures()) {
      for (const int level : {2, 0}) alternatives.push_back(portable.with({.triple = arch.triple, .level = level}));
    }
  }
  for (const Kernel& alternative : alternatives) {
    const bool same_ir = alternative.ir == program.ir;
    if ((same_ir && alternative.configuration == program.configuration) || !passes(toolchain, alternative)) continue;
    return fmt::format("llc {}{}", fmt::join(alternative.configuration.llc_arguments(), " "),
                       same_ir ? "" : " without the functions' own CPU and features");
  }
  return {};
}

/// The interpreter is far slower than any CPU, even an emulated one.
bool had_time_to_end(const ir::Interpretation& meaning, Limits limits) {
  return meaning.vouches() && limits.seconds >= 0.5 + 1e-7 * static_cast<double>(meaning.work);
}

/// A `main` that convfuzz wrote is mostly short, and is then not waited for until the whole timeout.
Execution execute_program(std::string_view object, const Kernel& program, Limits limits) {
  const Limits brief = limits.at_most(3);
  if (brief.seconds < limits.seconds && program.ir.facts().has_own_harness) {
    Execution run = execute_stock(object, program, brief);
    if (run.result != Execution::Result::endless || had_time_to_end(meaning_of(program), brief)) return run;
  }
  return execute_stock(object, program, limits);
}

/// Keeps a wrong result only when it may be LLVM's doing, and says whether that is proven.
void weigh(Outcome& outcome, const Toolchain& toolchain, const Kernel& kernel, Limits limits,
           std::span<const Toolchain> others, bool wants_witness) {
  const Kernel program = kernel.as_program(true);
  const ir::Interpretation meaning = meaning_of(program);
  if (outcome.execution.result == Execution::Result::endless && !had_time_to_end(meaning, limits)) {
    outcome.verdict = Verdict::ok;
    return outcome.record(NotRun{NotRun::Reason::time_limit});
  }
  outcome.proven = meaning.vouches();
  if (outcome.proven && !wants_witness) return;
  if (outcome.proven || meaning.status == Status::unsupported) {
    // Another level or target may hang on it, which is worth less of a wait when there is a proof already.
    outcome.witness = stock_witness(toolchain, program, limits.at_most(outcome.proven ? 1 : 5), others);
  }
  if (outcome.proven) {
    outcome.witness += outcome.witness.empty() ? "convfuzz's interpreter" : ", and convfuzz's interpreter";
    return;
  }
  outcome.doubt = meaning.status == Status::undefined  ? "its result is not defined: " + meaning.reason
                  : meaning.status == Status::returned ? "by the IR's own meaning, main does not return 0"
                                                       : "the interpreter cannot tell, for " + meaning.reason;
  if (!outcome.witness.empty()) return;
  outcome.decline(Obstacle::unblamed, meaning.status == Status::unsupported
                                          ? "main fails with every version, level and target, and " + outcome.doubt
                                          : outcome.doubt);
}

/// What is known of the kernel without its `calls` comes first. Calls add to a `main` that is right.
Outcome with_calls(Outcome outcome, const Toolchain& toolchain, const Kernel& kernel, Limits limits,
                   std::span<const Toolchain> others) {
  if (!kernel.calls || outcome.verdict != Verdict::ok) return outcome;
  Outcome called = run_calls(toolchain, kernel, limits, others);
  if (called.verdict == Verdict::ok && kernel.harness && (!outcome.executed() || !called.executed())) {
    outcome.execution.reach = called.execution.reach;
    return outcome;
  }
  called.seconds = outcome.seconds;
  called.memory = outcome.memory;
  called.output = std::move(outcome.output);
  return called;
}

}  // namespace

ir::Interpretation meaning_of(const Kernel& program) {
  if (program.ir.text().size() >= kLargestInterpreted) return {Status::unsupported, 0, "a program of more than 8 MiB"};
  // One program is mostly asked about for each version in turn.
  constexpr size_t remembered = 8;
  static std::mutex mutex;
  static std::deque<std::pair<std::string, ir::Interpretation>> recent;
  const ir::Environment environment = environment_of(program);
  const std::string key =
      fmt::format("{} {} {} {} {} {}", digest(program.ir.text()), environment.vscale, environment.native,
                  environment.flags, environment.optimized, environment.unmodelled);
  std::unique_lock lock(mutex);
  for (const auto& [known, meaning] : recent) {
    if (known == key) return meaning;
  }
  lock.unlock();
  const ir::Interpretation meaning = ir::interpret_main(program.ir.text(), environment);
  lock.lock();
  if (recent.size() == remembered) recent.pop_back();
  return recent.emplace_front(key, meaning).second;
}

Outcome try_stock(const Toolchain& toolchain, const Kernel& kernel, Limits limits) {
  if (kernel.harness && !kernel.runs_own_main()) {
    // The kernel alone first: a failure to compile must not depend on the harness.
    Outcome alone = compile_stock(toolchain, {kernel}, limits);
    return alone.verdict != Verdict::ok ? alone : try_stock(toolchain, kernel.as_program(true), limits);
  }
  Outcome outcome = compile_stock(toolchain, {kernel, kernel.harness ? Emit::object : Emit::assembly}, limits);
  if (outcome.verdict == Verdict::ok && kernel.harness) outcome.record(execute_program(outcome.output, kernel, limits));
  return outcome;
}

Outcome confirm(const Toolchain& toolchain, const Kernel& kernel, Limits limits, std::span<const Toolchain> others,
                bool suspected) {
  constexpr int agreeing_tries = 3;
  constexpr int most_tries = 10;
  Outcome outcome = try_stock(toolchain, kernel, limits);
  int tries = 1;
  int failures = outcome.failed() ? 1 : 0;
  // What takes long is not repeated, and does not vary: the time is CPU time.
  const bool quick =
      outcome.seconds < 1 && outcome.verdict != Verdict::hang && outcome.execution.result != Execution::Result::endless;
  for (const bool repeat = quick && (outcome.failed() || suspected);
       repeat && tries < (failures % tries == 0 ? agreeing_tries : most_tries); ++tries) {
    Outcome again = try_stock(toolchain, kernel, limits);
    failures += again.failed() ? 1 : 0;
    if (again.failed() && !outcome.failed()) outcome = std::move(again);
  }
  if (failures > 0) outcome.rate = static_cast<double>(failures) / tries;
  if (outcome.verdict == Verdict::wrong) weigh(outcome, toolchain, kernel, limits, others, true);
  return with_calls(std::move(outcome), toolchain, kernel, limits, others);
}

Outcome corroborate(const Signature& signature, const Toolchain& toolchain, const Kernel& kernel, Limits limits,
                    std::span<const Toolchain> others) {
  Outcome outcome = try_stock(toolchain, kernel, limits);
  if (outcome.signature() != signature) return confirm(toolchain, kernel, limits, others, true);
  if (outcome.verdict == Verdict::wrong) weigh(outcome, toolchain, kernel, limits, others, false);
  return outcome;
}

Outcome examine(WarmTools& tools, const Toolchain& toolchain, const Kernel& kernel, Limits limits,
                std::span<const Toolchain> others) {
  // A user's program is linked and run as the user would.
  const bool is_plain =
      kernel.configuration.opt.empty() && !kernel.calls && !kernel.runs_own_main() && kernel.ir.facts().is_plain;
  if (!is_plain || !Worker::suits(toolchain, {kernel})) return confirm(toolchain, kernel, limits, others, false);
  // An "ok" is final here, so it must be that of `llc`: a worker's heap can hide a bug. Only the runner is warm.
  Toolchain stock = toolchain;
  stock.images.clear();
  // Short enough that a hang is not paid for twice, and long enough for a healthy compile of this size.
  Outcome screened = tools.screen(stock, kernel, limits.at_most(slow_threshold(kernel.ir.text()) / 2));
  const bool needs_linker = screened.execution.lacked(NotRun::Reason::missing_symbol) ||
                            screened.execution.lacked(NotRun::Reason::relocation);
  if (!screened.failed() && !needs_linker) return screened;
  return confirm(toolchain, kernel, limits, others, screened.failed());
}

std::vector<std::string> take_stack(const Toolchain& toolchain, const Kernel& kernel, const Outcome& failure,
                                    Limits limits) {
  const auto sample = [&](Limits within) {
    return compile_stock(toolchain, {kernel, Emit::assembly, true}, within).symptom.stack;
  };
  if (failure.verdict == Verdict::wrong) return {};
  if (failure.signature().is_telling()) {
    const std::vector<std::string> stack = sample(limits);
    return stack.empty() ? failure.symptom.stack : stack;
  }
  const double healthy = slow_threshold(kernel.ir.text()) / 20;
  return common_stack(
      {sample(limits.at_most(healthy)), sample(limits.at_most(healthy * 1.3)), sample(limits.at_most(healthy * 1.7))});
}

}  // namespace convfuzz
