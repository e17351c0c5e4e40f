#pragma once
#include "kernel/part.hpp"
#include "toolchains/examine/warm_tools.hpp"

namespace convfuzz {

/// Compiles and runs kernels on one toolchain, under limits that are short enough to search with. Parts are packed into
/// one module. A part that keeps that module from compiling, loading or running is found and taken out, and the others
/// go on.
class Executor {
 public:
  struct Result {
    Outcome outcome{Verdict::unsupported};  ///< It stays so for a part that was withdrawn, or is undefined.
    std::vector<uint32_t> opcodes;          ///< Of a kernel that had a function to itself.
    std::vector<uint32_t> new_blocks;       ///< Those of libLLVM that it was the first to run.
    std::vector<uint32_t> watched;          ///< The watched ones that it has run, each once.
    bool is_watched_in_llc = false;         ///< Some of those ran after `opt`.
    bool is_passed_over = false;            ///< It compiles, and was not to be run.
    uint64_t digest = 0;                    ///< Of its machine code, where there are opcodes; see CompiledFunction.
    int size = 0;
    std::optional<Kernel> covering;  ///< What runs those blocks again, if there are any.
  };
  struct Failure {
    Kernel kernel;  ///< It has a harness only if it compiles.
    Outcome outcome;
    std::optional<size_t> part;     ///< None for a whole kernel, and for parts that fail only together.
    double lost_seconds = 0;        ///< What the failed compile or run has cost.
    std::vector<uint32_t> watched;  ///< As a Result has them.
  };
  enum class Phase { packing, compiling, timing_out, running };

  /// `patience` multiplies the time that a compile may take.
  Executor(WarmTools& tools, const Toolchain& toolchain, Limits limits, double patience = 1)
      : tools_(tools), toolchain_(toolchain), limits_(limits), patience_(patience) {}

  Result run(const Kernel& whole);
  /// Gives a result for each part.
  std::vector<Result> run(std::span<const Part* const> parts, const Configuration& configuration);

  /// Is told of each failure, and of IR that LLVM refuses, at once, so that an interruption loses none.
  std::function<void(Failure)> on_failure = [](const Failure&) {};
  /// Is told of the end of each phase.
  std::function<void(Phase)> on_phase = [](Phase) {};
  /// Is asked about each part before each compile. One that is no longer wanted is withdrawn.
  std::function<bool(size_t part)> is_wanted = [](size_t) { return true; };
  /// If set, it is asked about each part that has compiled. Otherwise all are run.
  std::function<bool(size_t part, const Result&)> is_worth_running;
  /// Parts only go through `opt`. Their digests and sizes are then those of its IR.
  bool ends_after_opt = false;
  size_t most_in_function = 1;
  bool wants_opcodes = false;  ///< Of parts.

 private:
  using Indices = std::vector<size_t>;
  /// A pack, and what has become of it.
  struct Attempt {
    Pack pack;
    Kernel kernel;
    Outcome compiled;
    double start = 0;
  };

  Outcome compile(const Kernel& kernel, Emit emit, double allowance, const char* watch);
  Execution execute(std::string_view object, const Kernel& kernel, std::string* outputs);
  void run_parts(Indices indices, size_t in_function);
  /// Those of the compiled parts that are to be run.
  Indices choose_calls(Indices indices);
  void credit_blocks(const Pack& pack);
  void find_failing_compile(const Attempt& attempt, Indices indices, size_t in_function);
  /// False when the object cannot be run as it is, and its parts have been dealt with in other ways.
  bool is_runnable(Attempt& attempt, const Execution& first_run, size_t in_function);
  void make_calls(Attempt& attempt, const Indices& members, size_t in_function);
  void fail(const Attempt& attempt, const Pack::Function& function, Failure failure, const Indices& suspects);

  WarmTools& tools_;
  const Toolchain& toolchain_;
  Limits limits_;
  double patience_;
  std::span<const Part* const> parts_;
  Configuration configuration_;
  std::vector<Result> results_;
  int failures_ = 0;
};

}  // namespace convfuzz
