#include "toolchains/examine/warm_tools.hpp"

#include "support/error.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/run/instruction_sets.hpp"

namespace convfuzz {

WarmCompiler& WarmTools::compiler_for(const Toolchain& toolchain) {
  return compilers_.try_emplace(toolchain.llc, toolchain, coverage_[toolchain.llc]).first->second;
}

Outcome WarmTools::compile(const Toolchain& toolchain, const Job& job, Limits limits) {
  return toolchain.is_opaque() ? compile_stock(toolchain, job, limits) : compiler_for(toolchain).compile(job, limits);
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

Outcome WarmTools::screen(const Toolchain& toolchain, const Kernel& kernel, Limits limits, const std::string& option,
                          const std::string& disabled) try {
  const Emit emit = kernel.harness ? Emit::object : Emit::assembly;
  Outcome outcome =
      compile(toolchain, {.kernel = kernel, .emit = emit, .option = option, .disabled = disabled}, limits);
  if (outcome.verdict != Verdict::ok || !kernel.harness) return outcome;
  const Execution run = with_emulator_as_fallback(
      kernel, launcher(kernel), [&](const Launcher& where) { return execute(outcome.output, kernel, where, limits); });
  const bool needs_linker = run.lacked(NotRun::Reason::missing_symbol) || run.lacked(NotRun::Reason::relocation);
  outcome.record(needs_linker && kernel.runs_own_main() ? execute_stock(outcome.output, kernel, limits) : run);
  return outcome;
} catch (const AllocationFailed&) {
  // A variant of a crash may well ask for a wild size. What is to be reported goes to stock tools, which still throw.
  return {Verdict::oom};
}

std::optional<double> WarmTools::time(std::string_view object, const Kernel& kernel, Limits limits) {
  const Launcher where = launcher(kernel);
  if (!where.is_native() || obstacle_to_running(object, kernel)) return std::nullopt;
  return runners_.try_emplace({where.arch, where.words}, where).first->second.time(object, *kernel.harness, limits);
}

Tracer& WarmTools::tracer(const Toolchain& toolchain) {
  if (!tracer_ || tracer_->toolchain().images != toolchain.images) {
    tracer_.reset();
    tracer_ = std::make_unique<Tracer>(toolchain);
  }
  return *tracer_;
}

std::vector<uint32_t> WarmTools::take_hits(const Toolchain& toolchain) {
  return toolchain.is_opaque() ? std::vector<uint32_t>() : compiler_for(toolchain).take_hits();
}

}  // namespace convfuzz
