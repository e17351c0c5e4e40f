#pragma once
#include <deque>

#include "corpus/catalogue.hpp"
#include "fuzz/ledger.hpp"
#include "fuzz/plan.hpp"
#include "fuzz/steering.hpp"
#include "minimizer/minimize.hpp"

namespace convfuzz {

/// Decides what becomes of a suspicion: nothing, one more hit of a stored finding, or a new finding.
class Triage {
 public:
  Triage(const Plan& plan, const Store& store, Ledger& ledger, Steering& steering);

  /// A failure that a worker has shown. True when it led to a new finding.
  bool consider(const Case& subject, const Toolchain& toolchain, const Outcome& suspicion, bool thorough);
  /// Minimizes one of the other failures that earlier minimizations have met, and a postponed one if there is time.
  void follow_up();
  /// Whether that file of the store's pending failures still waits for its turn.
  bool is_postponed(const fs::path& file) const;
  /// Takes in what other jobs have stored.
  void refresh();
  /// Tries each stored finding on the toolchains that it has not met, and marks those that are fixed.
  void retry_stored();

 private:
  /// A postponed failure is tried again in this campaign, and one that is given up in the next.
  enum class Pursuit { found, nothing_new, postponed, given_up };
  struct Postponed {
    Case subject;
    const Toolchain* toolchain;
    Outcome suspicion;
    fs::path file;
  };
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
  bool can_wait_for_hang() const;
  bool is_endless_enough(const Subject& subject, const Toolchain& toolchain, const Outcome& suspicion);
  void postpone(Postponed failure);
  Pursuit pursue(const Subject& subject, const std::optional<Case>& source, const Toolchain& toolchain,
                 const Outcome& suspicion, bool thorough);
  bool keep(Minimization& minimization);
  bool is_bloated_repeat(const Finding& finding, Minimization& minimization);
  void keep_unblamed(const Subject& subject, const std::optional<Case>& source, const Outcome& outcome);

  const Plan& plan_;
  const Store& store_;
  Ledger& ledger_;
  Steering& steering_;
  std::vector<Toolchain> all_;  ///< With the baseline.
  Crew crew_{1};
  Random random_;
  Catalogue catalogue_;
  std::set<std::string> known_;
  std::map<std::string, Cause> silent_causes_;  ///< Of the findings that leave no message, by id.
  std::vector<Trigger> triggers_;
  std::map<std::string, int> unconfirmed_;
  std::map<std::string, double> patience_;
  std::deque<Postponed> postponed_;
  bool has_waited_ = false;
  std::map<std::string, Bystander> bystanders_;
};

}  // namespace convfuzz
