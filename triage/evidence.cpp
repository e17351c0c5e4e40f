#include "triage/evidence.hpp"

#include <fmt/ranges.h>

#include "ir/calls/readout.hpp"
#include "ir/edit/edit.hpp"
#include "kernel/lit.hpp"
#include "support/text.hpp"
#include "triage/blame/step.hpp"

namespace convfuzz {
namespace {

constexpr size_t kMostAssemblyLines = 120;

std::string error_line(std::string_view log) {
  for (const std::string_view line : lines(log)) {
    for (const char* sign : {"LLVM ERROR", "Assertion `", "UNREACHABLE executed", "Bad machine code", "(): "}) {
      if (contains(line, sign)) return std::string(trim(line).substr(0, 1000));
    }
  }
  return {};
}

/// The labels and instructions, and the data that they use, up to the harness.
std::string kernel_assembly(const Failure& failure, const Toolchain& toolchain, const Kernel& kernel,
                            const std::string& option = "") {
  const std::string whole =
      failure.tools.compile(toolchain, {.kernel = kernel, .option = option}, failure.brief()).output;
  std::string shown;
  size_t count = 0;
  for (std::string_view line : lines(whole)) {
    if (contains(line, "Begin function main") || contains(line, fmt::format("Begin function {}", ir::kHarnessPrefix)))
      break;
    for (const std::string_view comment : {"# ", "// "}) line = line.substr(0, line.find(comment));
    const std::vector<std::string> words = split(line);
    if (words.empty() || words[0].starts_with(".Lfunc")) continue;
    const bool is_data = has(split(".byte .short .hword .long .word .quad .xword .zero"), words[0]);
    if (words[0].starts_with('.') && !words[0].ends_with(':') && !is_data) continue;
    if (++count > kMostAssemblyLines) return shown + "...\n";
    shown += fmt::format("{}{}\n", words[0].ends_with(':') ? "" : "  ", fmt::join(words, " "));
  }
  return shown;
}

/// As the failing LLVM prints it, without what that adds by itself.
std::string in_own_dialect(const Failure& failure, const Kernel& kernel) {
  const Kernel unchanged{kernel.ir,
                         {.triple = kernel.configuration.triple, .opt = {"-preserve-ll-uselistorder=false"}}};
  const Outcome printed = failure.tools.compile(failure.toolchain, {unchanged, Emit::ir}, failure.limits.at_most(2));
  if (printed.verdict != Verdict::ok) return as_lit_test(kernel);
  const ir::Module before = ir::parse_module(kernel.ir.text());
  ir::Module module = ir::parse_module(printed.output);
  std::erase_if(module.entities, [&](const ir::Entity& entity) {
    return entity.kind <= ir::Entity::Kind::layout && before.entity(entity.kind) == nullptr;
  });
  for (ir::Function& function : module.functions) {
    if (function.is_intrinsic()) function.attributes.clear();
  }
  Kernel shown = kernel.with(ir::Code(module));
  if (!failure.signature.is_wrong()) shown.configuration.qemu_cpu.clear();
  return as_lit_test(shown);
}

std::string lanes_of(const Failure& failure) {
  const ir::Readout readout(failure.kernel.ir.text());
  if (readout.size() == 0) return {};
  const Kernel probe{
      readout.module(), failure.kernel.configuration,
      ir::Harness{std::string(ir::Readout::kEntry), {{.bytes = std::string(readout.size(), '\0'), .expected = "?"}}}};
  const Outcome compiled = failure.tools.compile(failure.toolchain, {probe, Emit::object}, failure.brief());
  std::string actual;
  if (compiled.verdict == Verdict::ok) {
    const Execution run = with_emulator_as_fallback(probe, launcher(probe), [&](const Launcher& where) {
      return failure.tools.execute(compiled.output, probe, where, failure.brief(), &actual);
    });
    if (run.result != Execution::Result::wrong_result && run.result != Execution::Result::right) actual.clear();
  }
  return readout.describe(actual);
}

}  // namespace

Evidence gather_evidence(const Failure& failure, const Outcome& confirmed, const Toolchain* right,
                         std::optional<int> dag_combine) {
  const std::string version = run({{failure.toolchain.llc, "--version"}}).output;
  const auto all = lines(version);
  const auto named = std::ranges::find_if(all, [](std::string_view line) { return contains(line, " version "); });
  Evidence evidence{
      .build = fmt::format("{}, assertions {}, on {}", named != all.end() ? trim(*named) : failure.toolchain.version,
                           failure.toolchain.assertions ? "on" : "off", architecture(host_arch()).gnu_name),
      .error = error_line(confirmed.log)};
  evidence.kernel = in_own_dialect(failure, kernel_alone(failure.kernel));
  if (!failure.signature.is_wrong()) return evidence;
  evidence.program = in_own_dialect(failure, failure.kernel);
  evidence.lanes = lanes_of(failure);
  evidence.bad = kernel_assembly(failure, failure.toolchain, failure.kernel);
  if (right != nullptr) {
    evidence.good = kernel_assembly(failure, *right, failure.kernel);
    evidence.good_from = "LLVM " + right->label;
    return evidence;
  }
  if (dag_combine) {
    evidence.good = kernel_assembly(failure, failure.toolchain, failure.kernel, first_dag_combines(*dag_combine));
    evidence.good_from = "llc " + first_dag_combines(*dag_combine);
    return evidence;
  }
  const Configuration& own = failure.kernel.configuration;
  const Configuration bare{.triple = own.triple, .level = own.level, .qemu_cpu = own.qemu_cpu};
  Configuration unoptimized = own;
  unoptimized.opt.clear();
  Configuration other_level = unoptimized;
  other_level.level = own.level == 0 ? 2 : 0;
  for (const Configuration& other : {unoptimized, bare, other_level}) {
    const Kernel kernel = failure.kernel.with(other);
    if (other == own || !is_right(failure.screen(kernel), kernel)) continue;
    evidence.good = kernel_assembly(failure, failure.toolchain, kernel);
    evidence.good_from = fmt::format("llc {}", fmt::join(other.llc_arguments(), " "));
    break;
  }
  return evidence;
}

}  // namespace convfuzz
