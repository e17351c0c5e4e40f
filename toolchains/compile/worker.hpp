#pragma once
#include <memory>
#include <span>

#include "toolchains/compile/hit_log.hpp"
#include "toolchains/compile/stock.hpp"
#include "toolchains/process/server.hpp"

namespace convfuzz {

/// A warm process that compiles with one toolchain's libLLVM and one set of extra flags. What it finds is only a
/// suspicion until stock `llc` agrees.
class Worker {
 public:
  Worker(const Toolchain& toolchain, const std::vector<std::string>& flags, const CoverageFiles& coverage,
         const HitLog& hits);

  /// False when the library cannot be loaded, or does not take the flags.
  bool start();
  /// All that it takes: the `llc` flags, and each `opt` flag with the first LLVM on which it does as `opt` does.
  struct Pipeline {
    std::string_view flag;
    std::string_view passes;
    int since;
  };
  static std::vector<std::string_view> accepted_flags();
  static std::span<const Pipeline> accepted_pipelines();
  /// Those of a configuration's flags that a worker must be started with.
  static std::vector<std::string> start_flags(const Configuration& configuration);
  /// Whether a worker does what `llc` and `opt` would for this job.
  static bool suits(const Toolchain& toolchain, const Job& job);
  Outcome compile(const Job& job, Limits limits);

 private:
  bool await_fork();
  int end_fork(int signal);

  Command command_;
  int major_;
  const HitLog& hits_;
  std::unique_ptr<Server> server_;
  pid_t fork_ = 0;
  int jobs_ = 0;
};

}  // namespace convfuzz
