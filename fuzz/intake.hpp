#pragma once
#include "corpus/store/archive.hpp"
#include "fuzz/backlog.hpp"
#include "fuzz/steering.hpp"
#include "triage/investigation.hpp"

namespace convfuzz {

/// Chooses which of a campaign's suspects are worth an investigation, and stores what comes of it. The others are
/// counted as hits of the finding that they most likely belong to.
class Intake {
 public:
  Intake(const Plan& plan, const Store& store, Ledger& ledger, Steering& steering);

  /// Each has more time than the one before. The last is for what an earlier campaign has left.
  enum class Attempt { first, second, last };
  /// True when it led to a new finding.
  bool consider(const Suspect& suspect, Attempt attempt);
  /// Investigates one of the other failures that shrinking has met, and one from the backlog if there is time.
  void follow_up();
  const Backlog& backlog() const { return backlog_; }
  /// Counts one more sight of a finding, unless the id is empty.
  void hit(const std::string& id);
  /// What the findings so far are worth. Wrong code counts for most, and what hits no real CPU for little.
  double yield() const { return yield_; }
  /// The finding that the last suspect was counted for, if any.
  const std::string& last_hit() const { return last_hit_; }
  /// Takes in what other jobs have stored.
  void refresh();
  /// Tries each stored reproducer on the toolchains that it has not met, and marks those that are fixed.
  void retry_stored();

 private:
  enum class Pursuit { found, joined, nothing_new, resisted };
  /// A signature, and the label of the toolchain that showed it.
  using Sight = std::pair<Signature, std::string>;
  /// A guess at the bug behind a failure: a kernel that has all these traits is likely to repeat that finding.
  struct Trigger {
    std::vector<std::string> traits;
    std::string id;
    int confirmations = 0;
  };

  void learn(const Finding& finding);
  Trigger* guess(const Kernel& kernel, const Sight& sight);
  std::optional<std::string> finding_with_message(const Suspect& suspect);
  bool is_worth_a_look(const Suspect& suspect, bool has_known_message);
  bool is_endless_enough(const Suspect& suspect);
  Suspect on_newest_version(const Suspect& suspect, Limits limits);
  Pursuit pursue(const Suspect& suspect, std::vector<Observed> right, Attempt attempt, bool is_confirmed);
  Pursuit keep(Investigation& investigation);
  void learn_repeat(const Investigation& investigation, const Suspect& suspect);
  void note_doubt(const Suspect& suspect, const Ruling& ruling);

  const Plan& plan_;
  const Store& store_;
  Ledger& ledger_;
  Steering& steering_;
  Backlog backlog_;
  std::vector<Toolchain> all_;  ///< With the baseline.
  ThreadPool pool_{1};
  Random random_;
  Archive archive_;
  std::map<Sight, std::vector<Trigger>> triggers_;
  std::map<Sight, int> in_vain_;  ///< Investigations since the last that stored something.
  double seconds_on_variants_ = 0;
  double yield_ = 0;
  std::string last_hit_;
  std::map<Signature, Bystander> bystanders_;
};

}  // namespace convfuzz
