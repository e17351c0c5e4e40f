#pragma once
#include "fuzz/intake.hpp"

namespace convfuzz {

/// Puts kernels through every toolchain that can take them, and hands failures to the intake.
class Tester {
 public:
  Tester(const Assignment& assignment, const Store& store, Ledger& ledger);

  /// How much a case may cost.
  enum class Effort {
    screen,   ///< A generated case: it may be steered away from, and gets little time.
    replay,   ///< A case from a corpus: it always runs.
    thorough  ///< A failure that is waiting to be minimized.
  };
  struct Result {
    bool tested = false;
    bool failed = false;
    bool quick = true;                 ///< Worth mutating: it neither failed nor took long.
    std::vector<uint32_t> new_blocks;  ///< Different for each toolchain.
    std::vector<uint32_t> opcodes;     ///< Of the newest toolchain's code.
  };

  Result test(const Kernel& kernel, Effort effort);
  Intake& intake() { return intake_; }
  WarmTools& tools() { return tools_; }
  double slowness() const { return slowness_; }

 private:
  struct Trial;
  Outcome compile_and_run(Trial& trial, const Toolchain& toolchain);
  Execution run(Trial& trial, const std::string& object);

  const Plan& plan_;
  const Store& store_;
  Ledger& ledger_;
  Random random_;
  WarmTools tools_;
  Steering steering_;
  Intake intake_;
  double slowness_ = 1;  ///< Of this machine, against the one that the screen's limits were measured on.
  int64_t in_time_ = 2;  ///< Compiles that ended, less those that did not.
};

}  // namespace convfuzz
