#pragma once
#include "corpus/inputs.hpp"
#include "corpus/store/archive.hpp"
#include "fuzz/campaign.hpp"
#include "gate/compare.hpp"
#include "toolchains/examine/thread_pool.hpp"

namespace convfuzz {

struct GateResult;

Observation observation_of(const Outcome& outcome);

/// One input on both toolchains.
struct Comparison {
  std::string file;
  size_t line = 0;  ///< Of the RUN line, where the file has several.
  std::string cpu;
  Observation from;
  Observation to;
  Change change = Change::same;
  std::string finding;           ///< The id of its cause, once it is minimized.
  std::vector<std::string> ids;  ///< All that a list of known failures may call that cause.
  std::string strip;             ///< The extent of what stood in for a layer that is too large to run.
  bool generated = false;
  bool shipped = false;
  bool wants_cpu = false;             ///< It has a target's own instructions, and names no CPU.
  std::vector<Objection> objections;  ///< Once the gate is settled.
  /// Kept while it waits to be minimized, with what the new toolchain did.
  std::optional<std::pair<Kernel, Outcome>> failure;

  /// "FILE", or "FILE:LINE".
  std::string label() const { return Input{file, line}.label(); }
  /// The gravest reason why code that compiled was not run.
  std::optional<NotRun> not_run() const;
  /// What both sides have run of it. Nothing where that was not measured.
  std::optional<Reach> reach() const;
  Origin origin() const { return generated ? Origin::generated : shipped ? Origin::shipped : Origin::user; }
  /// The first objection that is not accepted: one that is a regression, and one that is not. Null for none.
  const Objection* regression() const;
  const Objection* gap() const;
};

/// Compares two toolchains.
class Gate {
 public:
  /// Reproducers go into the store at `out`, which is made when there is one.
  Gate(Toolchain from, Toolchain to, Origin origin, InputOptions options, Limits limits, int jobs, fs::path out);

  /// Adds to `result` as it goes, so that what was done is there when it throws. A file that cannot be read is an error
  /// in its remarks, and one on which the machine fails is a mishap.
  void compare_files(const std::vector<fs::path>& files, GateResult& result,
                     const std::function<void(size_t done)>& on_progress);
  /// Minimizes an input that the new toolchain breaks, and notes the finding in it. When it `may_guess`, a message that
  /// has led to no new finding several times is taken for the same cause. With no `shrinking_seconds` it shrinks to
  /// the end, so that a user's file has the same cause's id in every run.
  void find_cause(Comparison& comparison, bool may_guess, double shrinking_seconds = 0);
  /// Fuzzes for what only the new toolchain fails on. `plan` has the time, the targets, the seeds and any focus. Adds
  /// to `result`.
  void fuzz(Plan plan, GateResult& result, const std::function<void(const Standing&)>& on_progress);

  const Toolchain& from() const { return versions_.front(); }
  const Toolchain& to() const { return versions_.back(); }
  const std::vector<Finding>& findings() const { return findings_; }
  const fs::path& out() const { return out_; }

 private:
  Limits limits_for(const fs::path& file, const Toolchain& toolchain) const;
  Comparison compare_input(const Input& input, WarmTools& tools);
  Observation observe(WarmTools& tools, const Toolchain& toolchain, const Input& input, Outcome& outcome);
  void measure_again(std::array<const Kernel*, 2> kernels, Comparison& comparison);
  void add_versions_between();
  void keep(Finding finding, const Cause& cause, const Files& files);
  void name_cause(Comparison& comparison, const Cause& cause) const;
  std::optional<Comparison> adopt(Finding finding);
  void put_changed_suspects_first(Finding& finding, const Kernel& reproducer);
  std::optional<Comparison> judge_leftover(const fs::path& file, bool is_mended);

  std::vector<Toolchain> versions_;  ///< From the old one to the new one.
  bool searched_between_ = false;
  Origin origin_;  ///< Of the files.
  InputOptions options_;
  Limits limits_;
  ThreadPool pool_;
  fs::path out_;
  Archive archive_;
  std::vector<Finding> findings_;
  std::optional<Focus> patch_;  ///< What has changed, once it fuzzes a patch.
  std::map<Signature, int> repeats_;
};

}  // namespace convfuzz
