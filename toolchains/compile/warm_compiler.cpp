#include "toolchains/compile/warm_compiler.hpp"

namespace convfuzz {

bool WarmCompiler::suits(const Toolchain& toolchain, const Job& job) {
  return Worker::suits(toolchain, job) || (toolchain.is_forkable && !job.symbolize);
}

template <class Process, class Key, class... Arguments>
Process* WarmCompiler::started(std::map<Key, std::unique_ptr<Process>>& all, const Key& key,
                               const Arguments&... before_key) {
  if (const auto known = all.find(key); known != all.end()) return known->second.get();
  std::unique_ptr<Process> process;
  const auto start = [&](const CoverageFiles& coverage) {
    process = std::make_unique<Process>(before_key..., key, coverage, hits_);
    if (!process->start()) process.reset();
    return process != nullptr;
  };
  if (!start(coverage_) && !coverage_.blocks.empty() && start({}))
    fmt::print(stderr, "convfuzz: LLVM {} does not start with breakpoints, so opcodes alone guide it\n",
               toolchain_.label);
  return (all[key] = std::move(process)).get();
}

std::optional<Outcome> WarmCompiler::compile_in_worker(const Job& job, Limits limits) {
  Worker* worker = Worker::suits(toolchain_, job)
                       ? started(workers_, Worker::start_flags(job.kernel.configuration), toolchain_)
                       : nullptr;
  if (worker == nullptr) return std::nullopt;
  Outcome outcome = worker->compile(job, limits);
  if (outcome.verdict == Verdict::ok && outcome.seconds > slow_threshold(job.kernel.ir.text()))
    outcome.verdict = Verdict::slow;
  excuse(outcome, toolchain_, job.kernel);
  return outcome;
}

Outcome WarmCompiler::compile(const Job& job, Limits limits) {
  if (std::optional<Outcome> outcome = compile_in_worker(job, limits)) return std::move(*outcome);
  if (!suits(toolchain_, job)) return compile_stock(toolchain_, job, limits);
  const ToolRunner forked = [&](const fs::path& tool, std::vector<std::string> flags, std::string_view input,
                                Limits within) {
    ForkServer* server = toolchain_.is_forkable ? started(servers_, tool) : nullptr;
    return server != nullptr ? server->run(flags, input, job, within)
                             : run_afresh(tool, std::move(flags), input, within);
  };
  Kernel optimized{job.kernel.ir, job.kernel.configuration};
  optimized.configuration.opt.clear();
  const Job rest{optimized, job.emit, job.symbolize, job.watch, job.option, job.disabled};
  // Where only its `opt` stage is beyond a worker, that does the rest.
  if (job.emit != Emit::ir && !job.kernel.configuration.opt.empty() && Worker::suits(toolchain_, rest)) {
    Outcome first = compile_stock(toolchain_, {job.kernel, Emit::ir}, limits, forked);
    if (first.verdict != Verdict::ok) return first;
    optimized.ir = ir::Code(std::move(first.output));
    std::optional<Outcome> second = compile_in_worker(rest, limits);
    if (second && !second->rejected()) return std::move(*second);
  }
  return compile_stock(toolchain_, job, limits, forked);
}

}  // namespace convfuzz
