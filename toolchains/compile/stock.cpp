#include "toolchains/compile/stock.hpp"

#include <csignal>

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {
namespace {

Outcome run_tool(const fs::path& tool, std::vector<std::string> arguments, const ir::Code& ir, bool symbolize,
                 Limits limits, const ToolRunner& runner) {
  if (!symbolize) arguments.emplace_back("-disable-symbolication");
  Outcome outcome = judge(runner(tool, std::move(arguments), ir.bytes(), limits));
  if (outcome.verdict == Verdict::ok && outcome.seconds > slow_threshold(ir.text())) outcome.verdict = Verdict::slow;
  return outcome;
}

Outcome read_with_opt(const Toolchain& toolchain, const ir::Code& ir, Limits limits) {
  return run_tool(toolchain.tool("opt"), {"-disable-output"}, ir, false, limits, run_afresh);
}

/// The verifier lets some invalid IR through, which only the next parser refuses.
bool has_spoiled(const Toolchain& toolchain, const ir::Code& input, const ir::Code& output, Limits limits) {
  return read_with_opt(toolchain, output, limits).rejected() &&
         read_with_opt(toolchain, input, limits).verdict == Verdict::ok;
}

}  // namespace

Exit run_afresh(const fs::path& tool, std::vector<std::string> flags, std::string_view input, Limits limits) {
  flags.insert(flags.begin(), tool);
  // The symbolizer would ask a debuginfod server about every frame.
  return run({std::move(flags), {{"DEBUGINFOD_URLS", ""}}}, input, limits);
}

Outcome optimize_stock(const Toolchain& toolchain, const Job& job, Limits limits, const ToolRunner& runner) {
  if (!fs::exists(toolchain.tool("opt"))) return {Verdict::unsupported, {"it lacks opt"}, Obstacle::target};
  std::vector<std::string> arguments = job.kernel.configuration.opt_arguments();
  arguments.emplace_back("-S");
  Outcome outcome = run_tool(toolchain.tool("opt"), arguments, job.kernel.ir, job.symbolize, limits, runner);
  // Before LLVM names the pass that is running, the verifier says the same of bad input and of what a pass has broken.
  if (outcome.rejected() && read_with_opt(toolchain, job.kernel.ir, limits).verdict == Verdict::ok)
    outcome = {.verdict = Verdict::fatal, .symptom = read_symptom(outcome.log, SIGABRT), .log = outcome.log};
  // Unrolling is work that the input's size does not show.
  if (outcome.verdict == Verdict::slow && outcome.seconds < slow_threshold(outcome.output))
    outcome.verdict = Verdict::ok;
  outcome.in_opt = outcome.failed();
  return outcome;
}

Outcome compile_stock(const Toolchain& toolchain, const Job& job, Limits limits, const ToolRunner& runner) {
  const Configuration& configuration = job.kernel.configuration;
  Outcome outcome;
  const bool has_backend = toolchain.backends.contains(configuration.arch());
  if (has_backend && !configuration.opt.empty()) outcome = optimize_stock(toolchain, job, limits, runner);
  if (has_backend && outcome.verdict == Verdict::ok && job.emit != Emit::ir) {
    std::vector<std::string> arguments = configuration.llc_arguments();
    std::erase_if(arguments, [&](const std::string& flag) { return is_retired(flag, toolchain.major); });
    if (job.emit == Emit::object && !asks_for_object(configuration)) arguments.emplace_back("-filetype=obj");
    if (!job.option.empty()) arguments.push_back(job.option);
    const ir::Code ir = configuration.opt.empty() ? job.kernel.ir : ir::Code(std::move(outcome.output));
    outcome = run_tool(toolchain.llc, arguments, ir, job.symbolize, limits, runner);
    if (outcome.rejected() && !configuration.opt.empty() && has_spoiled(toolchain, job.kernel.ir, ir, limits))
      return {.verdict = Verdict::fatal, .symptom = {protocol::kUnreadableOutput}, .in_opt = true, .log = outcome.log};
    if (outcome.verdict == Verdict::ok && outcome.output.empty()) {
      throw MachineError(toolchain.llc.string() + " succeeded but wrote nothing");
    }
  }
  excuse(outcome, toolchain, job.kernel);
  return outcome;
}

Outcome try_reading(const Toolchain& toolchain, const Kernel& kernel, Limits limits) {
  return compile_stock(toolchain, {{kernel.ir, {.triple = kernel.configuration.triple, .level = 0}}}, limits);
}

std::optional<std::string> lacks(const Toolchain& toolchain, const Kernel& kernel) {
  std::optional<std::string> missing = toolchain.lacks(kernel.configuration);
  if (missing || !kernel.ir.facts().names_a_target()) return missing;
  for (const Configuration& target : kernel.targets()) {
    if (!missing) missing = toolchain.lacks(target);
  }
  return missing;
}

void excuse(Outcome& outcome, const Toolchain& toolchain, const Kernel& kernel) {
  if (outcome.rejected() || outcome.obstacle == Obstacle::flag ||
      (outcome.failed() && outcome.verdict != Verdict::fatal))
    return;
  std::optional<std::string> missing = lacks(toolchain, kernel);
  if (!missing && (outcome.verdict == Verdict::fatal || contains(outcome.output, "llvm."))) {
    if (const auto intrinsic = toolchain.unknown_intrinsic(kernel.ir.facts())) missing = "the intrinsic " + *intrinsic;
  }
  if (!missing && contains(outcome.log, "64-bit code requested")) missing = "a 64-bit CPU of that name";
  if (missing) outcome.decline(Obstacle::target, "it lacks " + *missing);
}

}  // namespace convfuzz
