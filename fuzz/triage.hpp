#pragma once
#include "corpus/catalogue.hpp"
#include "fuzz/backlog.hpp"
#include "fuzz/steering.hpp"
#include "minimizer/minimize.hpp"

namespace convfuzz {

/// Decides what becomes of a suspicion: nothing, one more hit of a stored finding, or a new finding.
class Triage {
 public:
  Triage(const Plan& plan, const Store& store, Ledger& ledger, Steering& steering);

  /// Each has more time than the one before. The last is for what an earlier campaign has left.
  enum class Attempt { first, second, last };
  /// True when it led to a new finding.
  bool consider(const Suspect& suspect, Attempt attempt);
  /// Minimizes one of the other failures that earlier minimizations have met, and one from the backlog if there is
  /// time.
  void follow_up();
  const Backlog& backlog() const { return backlog_; }
  /// Takes in what other jobs have stored.
  void refresh();
  /// Tries each stored finding on the toolchains that it has not met, and marks those that are fixed.
  void retry_stored();

 private:
  enum class Pursuit { found, nothing_new, resisted };
  /// A guess at the bug behind a failure that leaves no message, from the traits of the case.
  struct Trigger {
    std::string signature;
    std::string label;
    std::vector<std::string> traits;
    std::string id;
    int confirmations = 0;
  };

  void learn(const Finding& finding);
  void add_trigger(Trigger trigger);
  Trigger* guess(const Case& subject, const Toolchain& toolchain, const std::string& signature);
  bool count_if_known(const Cause& cause);
  void hit(const std::string& id);
  bool is_endless_enough(const Subject& subject, const Toolchain& toolchain, const Outcome& suspicion);
  std::optional<Outcome> unknown_failure(const Subject& subject, const std::optional<Case>& source,
                                         const Toolchain& toolchain, const std::string& signature);
  Pursuit pursue(const Subject& subject, const std::optional<Case>& source, const Toolchain& toolchain,
                 const Outcome& failure, Attempt attempt);
  bool keep(Minimization& minimization);
  bool is_bloated_repeat(const Finding& finding, Minimization& minimization);
  void keep_unblamed(const Subject& subject, const std::optional<Case>& source, const Outcome& outcome);

  const Plan& plan_;
  const Store& store_;
  Ledger& ledger_;
  Steering& steering_;
  Backlog backlog_;
  std::vector<Toolchain> all_;  ///< With the baseline.
  Crew crew_{1};
  Random random_;
  Catalogue catalogue_;
  std::set<std::string> known_;
  std::map<std::string, Cause> silent_causes_;  ///< Of the findings that leave no message, by id.
  std::vector<Trigger> triggers_;
  std::map<std::string, int> unconfirmed_;
  std::map<std::string, Bystander> bystanders_;
};

}  // namespace convfuzz
