#pragma once
#include "corpus/store/store.hpp"
#include "minimizer/shrinking.hpp"
#include "triage/blame/culprit.hpp"
#include "triage/decision.hpp"

namespace convfuzz {

/// Takes one failure to a finding, with real toolchains.
class Investigation : private Inquiry {
 public:
  /// `observed` is what toolchains do with the input. The last that fails names the bug. The reproducer is tried on all
  /// `toolchains`, among which are those.
  Investigation(ThreadPool& pool, Kernel input, std::vector<Observed> observed, std::span<const Toolchain> toolchains,
                Limits limits);

  /// Throws Interrupted.
  Ruling run(Rules rules);

  /// After a ruling of `finding` or `known`.
  Cause cause() const;
  /// After a ruling of `finding`. A `brief` one has no stack, workaround, evidence or CPUs.
  Finding finding(bool brief = false);
  /// The files of the finding, but for finding.json.
  Files files(const Finding& finding) const;

  const Kernel& result() const { return shrinking_->result(); }
  std::optional<Case> smallest_case() const { return shrinking_ ? shrinking_->smallest_case() : std::nullopt; }
  const std::map<Signature, Bystander>& bystanders() const { return bystanders_; }
  int attempts() const { return attempts_; }
  double blame_seconds() const { return blame_seconds_; }
  const std::map<std::string_view, PassCounts>& passes() const { return passes_; }

  /// Seconds for one round of shrinking, after which its result is taken as it is. 0 for no limit.
  double longest = 0;
  /// Seconds after which a kernel that is still large is put off. With 0 it never is.
  double patience = 0;
  /// A result that is plainly a shipped bug takes its blame from that.
  bool spares_shipped_bugs = false;
  /// The input has been minimized for the same failure before, and is taken as it is.
  bool is_minimal = false;
  /// Asked of the result, to end early: the first before it has been blamed, and the second after.
  std::function<bool(const Cause&)> is_stored;
  std::function<bool(const Cause&)> adds_nothing;
  std::function<void(const Kernel& best, int attempts)> on_progress;

 private:
  Outcome try_input() override;
  bool shrink(const Outcome& failure, bool all) override;
  bool is_known() override;
  Trial try_result() override;
  bool fall_back() override;
  void be_more_patient(double factor) override { patience_factor_ *= factor; }
  void keep_pass(const std::string& pass) override { kept_pass_ = pass; }

  void blame();
  bool is_in_opt(const Outcome& failure) const;
  void explain(Finding& finding, const Outcome& confirmed);
  void choose_program();
  void turn_bitcode_into_text();
  std::vector<Observed> goals(bool all) const;
  size_t index_of(const Toolchain& toolchain) const;
  bool has_turned(Observed& before);

  ThreadPool& pool_;
  Kernel input_;
  Observed lead_;
  std::vector<Observed> others_;
  std::span<const Toolchain> toolchains_;
  Limits limits_;
  bool cut_out_ = false;
  double patience_factor_ = 1;
  std::string kept_pass_;
  std::optional<Shrinking> shrinking_;
  std::optional<KnownBug> known_;
  std::optional<Failure> failure_;  ///< Of the result, as it was last blamed.
  std::optional<Failure> blamed_;   ///< The same, with no `opt` stage unless that is at fault.
  std::optional<Culprit> culprit_;  ///< Of the result.
  std::vector<Outcome> outcomes_;   ///< Of the result, one for each toolchain.
  std::map<Signature, Bystander> bystanders_;
  int attempts_ = 0;
  double blame_seconds_ = 0;
  std::map<std::string_view, PassCounts> passes_;
};

/// What shrinking is to keep besides the `lead`, by a worker's word: the toolchains that are right on the kernel, and
/// the oldest that fails alike.
std::vector<Observed> other_versions(WarmTools& tools, const Kernel& kernel, std::span<const Toolchain> toolchains,
                                     const Observed& lead, Limits limits);

}  // namespace convfuzz
