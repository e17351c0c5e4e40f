#include "toolchains/confirm.hpp"

#include <fmt/format.h>

#include "ir/interpreter.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace {

// Larger programs take the interpreter too long to be worth asking.
constexpr size_t kLargestInterpreted = size_t{8} << 20;

bool uses_soft_float(const Subject& program) {
  return program.configuration.arch() == Arch::aarch64 && !has_feature(program.configuration, "fp-armv8") &&
         (contains(program.ir, "float") || contains(program.ir, "double") || contains(program.ir, "half"));
}

/// Where stock tools give the right result for the same IR, or nothing.
std::string stock_witness(const Toolchain& toolchain, const Subject& program, Limits limits,
                          std::span<const Toolchain> others) {
  const auto is_right = [&](const Toolchain& compiler, const Configuration& configuration) {
    const Outcome outcome = try_stock(compiler, {program.ir, configuration, program.harness}, limits);
    return outcome.verdict == Verdict::ok && outcome.executed;
  };
  for (auto other = others.rbegin(); other != others.rend(); ++other) {
    if (other->llc != toolchain.llc && is_right(*other, program.configuration)) return "LLVM " + other->label;
  }
  Configuration plain = program.configuration;
  plain.opt.clear();
  plain.flags.clear();
  std::vector<Configuration> alternatives{plain};
  plain.level = plain.level == 0 ? 2 : 0;
  alternatives.push_back(plain);
  if (!contains(program.ir, "vscale")) {
    for (const Arch arch : {Arch::x86, Arch::aarch64}) {
      for (const int level : {2, 0}) alternatives.push_back({.triple = default_triple(arch), .level = level});
    }
  }
  for (const Configuration& alternative : alternatives) {
    if (alternative == program.configuration || !is_right(toolchain, alternative)) continue;
    return fmt::format("llc {}", fmt::join(alternative.llc_arguments(), " "));
  }
  return {};
}

ir::Interpretation meaning_of(const Subject& program) {
  if (program.ir.size() >= kLargestInterpreted) return {ir::Interpretation::Status::unsupported};
  return ir::interpret_main(program.ir, program.configuration.vscale());
}

/// Keeps a wrong result only when it is LLVM's doing.
void require_witness(Outcome& outcome, const Toolchain& toolchain, const Subject& program, Limits limits,
                     std::span<const Toolchain> others) {
  using Status = ir::Interpretation::Status;
  const ir::Interpretation meaning = meaning_of(program);
  std::string doubt;
  if (meaning.status == Status::undefined) {
    doubt = "its result is not defined: " + meaning.reason;
  } else if (meaning.status == Status::returned && meaning.exit_code != 0) {
    doubt = "by the IR's own meaning, main does not return 0";
  } else {
    // Another level or target may hang on it, which is worth less of a wait when there is a witness already.
    outcome.witness =
        stock_witness(toolchain, program, limits.at_most(meaning.status == Status::returned ? 1 : 5), others);
    if (meaning.status == Status::returned) {
      outcome.witness += outcome.witness.empty() ? "convfuzz's interpreter" : ", and convfuzz's interpreter";
    }
    if (outcome.witness.empty()) doubt = "main fails with every version, level and target";
  }
  if (doubt.empty()) return;
  outcome.verdict = Verdict::unsupported;
  outcome.unblamed = true;
  outcome.symptom = {doubt};
}

}  // namespace

Outcome try_stock(const Toolchain& toolchain, const Subject& subject, Limits limits, bool symbolize) {
  if (subject.harness && !subject.harness->buffers.empty()) {
    // The kernel alone first: a failure to compile must not depend on the harness.
    const Outcome alone =
        compile_stock(toolchain, {subject.ir, subject.configuration, Emit::assembly, symbolize}, limits);
    return alone.verdict == Verdict::ok ? try_stock(toolchain, subject.as_program(true), limits) : alone;
  }
  const Emit emit = subject.harness ? Emit::object : Emit::assembly;
  Outcome outcome = compile_stock(toolchain, {subject.ir, subject.configuration, emit, symbolize}, limits);
  if (outcome.verdict == Verdict::ok && subject.harness && uses_soft_float(subject)) {
    record(outcome, {Execution::Result::not_run, "without floating-point registers it cannot call the C library"});
  } else if (outcome.verdict == Verdict::ok && subject.harness) {
    record(outcome, execute_stock(outcome.output, subject.configuration, limits));
  }
  return outcome;
}

Outcome confirm(const Toolchain& toolchain, const Subject& subject, Limits limits, std::span<const Toolchain> others,
                bool suspected) {
  constexpr int agreeing_tries = 3;
  constexpr int most_tries = 10;
  Outcome outcome = try_stock(toolchain, subject, limits);
  int tries = 1;
  int failures = outcome.failed() ? 1 : 0;
  // A compile that takes long is not repeated, and does not vary: the time is CPU time.
  const bool repeat = outcome.seconds < 1 && outcome.verdict != Verdict::hang && (outcome.failed() || suspected);
  for (; repeat && tries < (failures % tries == 0 ? agreeing_tries : most_tries); ++tries) {
    Outcome again = try_stock(toolchain, subject, limits);
    failures += again.failed() ? 1 : 0;
    if (again.failed() && !outcome.failed()) outcome = std::move(again);
  }
  if (failures > 0) outcome.rate = static_cast<double>(failures) / tries;
  if (outcome.verdict == Verdict::wrong) require_witness(outcome, toolchain, subject.as_program(true), limits, others);
  return outcome;
}

Outcome corroborate(const std::string& signature, const Toolchain& toolchain, const Subject& subject, Limits limits,
                    std::span<const Toolchain> others) {
  Outcome outcome = try_stock(toolchain, subject, limits);
  if (outcome.signature() != signature) return confirm(toolchain, subject, limits, others, true);
  if (outcome.verdict != Verdict::wrong) return outcome;
  const Subject program = subject.as_program(true);
  const ir::Interpretation meaning = meaning_of(program);
  if (meaning.status != ir::Interpretation::Status::returned || meaning.exit_code != 0)
    require_witness(outcome, toolchain, program, limits, others);
  return outcome;
}

Outcome examine(Lab& lab, const Toolchain& toolchain, const Subject& subject, Limits limits,
                std::span<const Toolchain> others) {
  if (!Worker::suits(toolchain, {subject.ir, subject.configuration}))
    return confirm(toolchain, subject, limits, others, false);
  // Short enough that a hang is not paid for twice, and long enough for a healthy compile of this size.
  Outcome screened = lab.screen(toolchain, subject, limits.at_most(slow_threshold(subject.ir) / 2));
  const bool own_main = subject.harness && subject.harness->buffers.empty();
  const bool needs_linker = own_main && screened.verdict == Verdict::ok && !screened.executed;
  if (!screened.failed() && !needs_linker) return screened;
  return confirm(toolchain, subject, limits, others, screened.failed());
}

std::vector<std::string> take_stack(const Toolchain& toolchain, const Subject& subject, const Outcome& failure,
                                    Limits limits) {
  const auto sample = [&](Limits within) {
    return compile_stock(toolchain, {subject.ir, subject.configuration, Emit::assembly, true}, within).symptom.stack;
  };
  if (failure.verdict == Verdict::wrong) return {};
  if (failure.verdict == Verdict::crash || failure.verdict == Verdict::fatal) {
    const std::vector<std::string> stack = sample(limits);
    return stack.empty() ? failure.symptom.stack : stack;
  }
  const double healthy = slow_threshold(subject.ir) / 10;
  return common_stack(
      {sample(limits.at_most(healthy)), sample(limits.at_most(healthy * 1.3)), sample(limits.at_most(healthy * 1.7))});
}

}  // namespace convfuzz
