#pragma once
#include "minimizer/stages.hpp"

namespace convfuzz {

/// What one toolchain does with a kernel.
struct Observed {
  const Toolchain* toolchain;
  Outcome outcome;
};

/// Runs the stages on one kernel. Every toolchain that fails on it keeps its failure, and every one that is right stays
/// right, so that it seldom drifts to another bug, and never to none.
class Shrinking {
 public:
  /// The last of `observed` that fails names the bug.
  Shrinking(ThreadPool& pool, const Kernel& input, std::vector<Observed> observed, Limits limits);

  /// Starts from the input. Throws Interrupted.
  void run();
  /// In place of `run`, for an input that is a result of it.
  void keep_input() { prepare(); }
  /// The smallest that is left of the stages' results. At last it is the input, as a program.
  const Kernel& result() const { return checkpoints_.back(); }
  /// Gives up the result for that of the stage before. False when there is none.
  bool fall_back();
  bool is_at_input() const { return checkpoints_.size() == 1; }
  /// Whether no edit of the IR itself kept the failure.
  bool kept_its_ir() const { return kept_its_ir_; }

  const Kernel& input() const { return input_; }
  const std::optional<Case>& smallest_case() const { return smallest_case_; }
  Predicate& predicate() { return predicate_; }

 private:
  void run_stages();
  bool prepare();
  bool add_main();
  const Observed& lead() const;

  std::vector<Observed> observed_;
  Kernel input_;
  std::optional<Case> smallest_case_;
  Predicate predicate_;
  std::vector<Kernel> checkpoints_;
  bool kept_its_ir_ = true;
};

}  // namespace convfuzz
