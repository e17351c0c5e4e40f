#include "toolchains/examine/warm_tools.hpp"

#include <fmt/format.h>

#include "toolchains/binary/machine_code.hpp"
#include "toolchains/run/instruction_sets.hpp"

namespace convfuzz {

Outcome WarmTools::compile(const Toolchain& toolchain, const Job& job, Limits limits) {
  if (!Worker::suits(toolchain, job)) return compile_stock(toolchain, job, limits);
  const std::vector<std::string> flags = Worker::start_flags(job.kernel.configuration);
  const auto [place, is_new] = workers_[toolchain.llc].try_emplace(flags);
  std::unique_ptr<Worker>& worker = place->second;
  if (is_new) {
    const auto start = [&](const CoverageFiles& coverage) {
      worker = std::make_unique<Worker>(toolchain, flags, coverage);
      if (!worker->start()) worker.reset();
      return worker != nullptr;
    };
    const CoverageFiles& coverage = coverage_[toolchain.llc];
    if (!start(coverage) && !coverage.blocks.empty() && start({}))
      fmt::print(stderr, "convfuzz: LLVM {} does not start with breakpoints, so opcodes alone guide it\n",
                 toolchain.label);
  }
  if (!worker) return compile_stock(toolchain, job, limits);
  Outcome outcome = worker->compile(job, limits);
  if (outcome.verdict == Verdict::ok && outcome.seconds > slow_threshold(job.kernel.ir.text()))
    outcome.verdict = Verdict::slow;
  excuse(outcome, toolchain, job.kernel);
  return outcome;
}

Execution WarmTools::execute(std::string_view object, const Kernel& kernel, const Launcher& where, Limits limits,
                             std::string* outputs) {
  if (const auto obstacle = obstacle_to_running(object, kernel)) return *obstacle;
  if (has_foreign_instruction(object, kernel)) return Execution::Result::foreign_instruction;
  if (where.failure) return *where.failure;
  if (!where.is_native() && is_misread_by_qemu(object)) return NotRun{NotRun::Reason::lacks_instruction};
  Runner& runner = runners_.try_emplace({where.arch, where.words}, where).first->second;
  Execution execution = runner.execute(object, *kernel.harness, limits);
  if (outputs != nullptr) *outputs = runner.outputs();
  return execution;
}

Outcome WarmTools::screen(const Toolchain& toolchain, const Kernel& kernel, Limits limits, const std::string& option) {
  const Emit emit = kernel.harness ? Emit::object : Emit::assembly;
  Outcome outcome = compile(toolchain, {.kernel = kernel, .emit = emit, .option = option}, limits);
  if (outcome.verdict != Verdict::ok || !kernel.harness) return outcome;
  const Execution run = with_emulator_as_fallback(
      kernel, launcher(kernel), [&](const Launcher& where) { return execute(outcome.output, kernel, where, limits); });
  const bool needs_linker = run.lacked(NotRun::Reason::missing_symbol) || run.lacked(NotRun::Reason::relocation);
  outcome.record(needs_linker && kernel.runs_own_main() ? execute_stock(outcome.output, kernel, limits) : run);
  return outcome;
}

std::optional<double> WarmTools::time(std::string_view object, const Kernel& kernel, Limits limits) {
  const Launcher where = launcher(kernel);
  if (!where.is_native() || obstacle_to_running(object, kernel)) return std::nullopt;
  return runners_.try_emplace({where.arch, where.words}, where).first->second.time(object, *kernel.harness, limits);
}

Tracer& WarmTools::tracer(const Toolchain& toolchain) {
  if (!tracer_ || tracer_->toolchain().library != toolchain.library) {
    tracer_.reset();
    tracer_ = std::make_unique<Tracer>(toolchain);
  }
  return *tracer_;
}

std::vector<uint32_t> WarmTools::take_new_blocks(const Toolchain& toolchain) {
  std::vector<uint32_t> blocks;
  for (auto& [flags, worker] : workers_[toolchain.llc]) {
    if (!worker) continue;
    const std::vector<uint32_t> more = worker->take_new_blocks();
    blocks.insert(blocks.end(), more.begin(), more.end());
  }
  return blocks;
}

}  // namespace convfuzz
