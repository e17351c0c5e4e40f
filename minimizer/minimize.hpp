#pragma once
#include "corpus/store.hpp"
#include "minimizer/stages.hpp"

namespace convfuzz {

/// Takes one failure to a finding, in two steps so that a campaign can stop after the first when the bug is known.
class Minimization {
 public:
  /// Each of `failures` is a toolchain on which `original` fails under stock tools; the last one names the bug.
  /// A `baseline` must keep passing.
  struct Failure {
    const Toolchain* toolchain;
    Outcome outcome;
  };
  Minimization(Crew& crew, Subject original, std::optional<Case> source, std::vector<Failure> failures, Limits limits,
               const Toolchain* baseline = nullptr);

  /// Runs every stage. Throws Interrupted.
  void shrink();
  /// For an endless compile: whether the result outlasts `seconds` under stock tools. If not, shrinking has drifted to
  /// something that is merely slower than the limit, and the next `shrink` starts again with a longer one.
  bool outlasts(double seconds);
  /// Whether no edit of the IR itself kept the failure.
  bool kept_its_ir() const { return checkpoints_.size() < 2 || checkpoints_[1].ir == checkpoints_.back().ir; }
  Cause cause() const;
  /// Tries the result on every toolchain with stock tools. Nothing when the failure is not confirmed.
  std::optional<Finding> conclude(std::span<const Toolchain> toolchains);
  /// The files of the finding, but for finding.json.
  Files files(const Finding& finding) const;

  Predicate& predicate() { return predicate_; }
  const std::optional<Case>& smallest_case() const { return smallest_case_; }
  const Toolchain* lead() const { return failures_.back().toolchain; }
  bool endless() const;

 private:
  void run_stages();
  bool prepare();
  bool add_main();
  std::optional<Finding> conclude_with(const Subject& subject, std::span<const Toolchain> toolchains);

  Crew& crew_;
  Subject original_;
  std::optional<Case> source_;
  std::optional<Case> smallest_case_;
  std::vector<Failure> failures_;
  Predicate predicate_;
  /// The result of each stage, to fall back on when stock tools do not confirm a later one.
  std::vector<Subject> checkpoints_;
  std::map<std::string, std::string> logs_;
};

/// Enters what a toolchain did with the reproducer into the finding's tables.
void enter(Finding& finding, const Toolchain& toolchain, const Outcome& outcome);

}  // namespace convfuzz
