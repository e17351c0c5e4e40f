#pragma once
#include "toolchains/compile/fork_server.hpp"
#include "toolchains/compile/worker.hpp"

namespace convfuzz {

/// Compiles with one toolchain in the quickest way that suits each job: in a worker, in forks of its stock tools, or
/// else in fresh processes. The first two plant breakpoints.
class WarmCompiler {
 public:
  explicit WarmCompiler(Toolchain toolchain, CoverageFiles coverage = {})
      : toolchain_(std::move(toolchain)), coverage_(std::move(coverage)) {}

  /// Whether it needs no fresh process for the job.
  static bool suits(const Toolchain& toolchain, const Job& job);
  Outcome compile(const Job& job, Limits limits);
  /// As the protocol has them, since the last call.
  std::vector<uint32_t> take_hits() { return hits_.take(); }

 private:
  /// Null when it does not start.
  template <class Process, class Key, class... Arguments>
  Process* started(std::map<Key, std::unique_ptr<Process>>& all, const Key& key, const Arguments&... before_key);
  std::optional<Outcome> compile_in_worker(const Job& job, Limits limits);

  Toolchain toolchain_;
  CoverageFiles coverage_;
  HitLog hits_;
  std::map<std::vector<std::string>, std::unique_ptr<Worker>> workers_;  ///< By their flags.
  std::map<fs::path, std::unique_ptr<ForkServer>> servers_;
};

}  // namespace convfuzz
