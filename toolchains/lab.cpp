#include "toolchains/lab.hpp"

#include <fmt/format.h>

namespace convfuzz {

Subject Subject::as_program(bool guarded) const {
  if (!harness || harness->buffers.empty()) return *this;
  return {ir + ir::emit_main(*harness, guarded), configuration, call_of_main()};
}

void record(Outcome& outcome, const Execution& execution) {
  outcome.executed = execution.result != Execution::Result::not_run;
  if (execution.result == Execution::Result::wrong) outcome.verdict = Verdict::wrong;
  if (!execution.reason.empty()) outcome.symptom = {(outcome.executed ? "" : "not run: ") + execution.reason};
}

Outcome Lab::compile(const Toolchain& toolchain, const Job& job, Limits limits) {
  if (!Worker::suits(toolchain, job)) return compile_stock(toolchain, job, limits);
  const auto [place, is_new] = workers_[toolchain.llc].try_emplace(job.configuration.flags);
  std::unique_ptr<Worker>& worker = place->second;
  if (is_new) {
    const auto start = [&](const CoverageFiles& coverage) {
      worker = std::make_unique<Worker>(toolchain, job.configuration.flags, coverage);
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
  if (outcome.verdict == Verdict::ok && outcome.seconds > slow_threshold(job.ir)) outcome.verdict = Verdict::slow;
  excuse(outcome, toolchain, job);
  return outcome;
}

Execution Lab::execute(std::string_view object, const Configuration& configuration, const ir::Harness& harness,
                       Limits limits) {
  const auto words = launcher(configuration);
  if (!words) return {Execution::Result::not_run, "qemu-user is not installed"};
  const Arch arch = configuration.arch();
  return runners_.try_emplace({arch, *words}, *words, arch).first->second.execute(object, harness, limits);
}

Outcome Lab::screen(const Toolchain& toolchain, const Subject& subject, Limits limits) {
  const Emit emit = subject.harness ? Emit::object : Emit::assembly;
  Outcome outcome = compile(toolchain, {subject.ir, subject.configuration, emit}, limits);
  if (outcome.verdict == Verdict::ok && subject.harness) {
    record(outcome, execute(outcome.output, subject.configuration, *subject.harness, limits));
  }
  return outcome;
}

std::vector<uint32_t> Lab::take_new_blocks(const Toolchain& toolchain) {
  std::vector<uint32_t> blocks;
  for (auto& [flags, worker] : workers_[toolchain.llc]) {
    if (!worker) continue;
    const std::vector<uint32_t> more = worker->take_new_blocks();
    blocks.insert(blocks.end(), more.begin(), more.end());
  }
  return blocks;
}

}  // namespace convfuzz
