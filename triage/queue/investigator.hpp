#pragma once
#include "corpus/store/archive.hpp"
#include "corpus/store/live_tally.hpp"
#include "triage/investigation.hpp"
#include "triage/queue/incident.hpp"

namespace convfuzz {

/// Examines a campaign's incidents with real toolchains, and stores the findings.
class Investigator : public Examiner {
 public:
  /// `toolchains` are oldest first. With a `baseline`, a finding must be right on that.
  Investigator(const Store& store, std::span<const Toolchain> toolchains, const std::optional<Toolchain>& baseline,
               Limits limits, LiveTally& tally);

  std::optional<Incident> screen(const Kernel& kernel) override;
  bool fails_on_baseline(const Incident& incident) override;
  std::optional<Incident> reduce(const Incident& incident, const std::function<bool(const Traits&)>& known) override;
  Conclusion investigate(const Incident& incident, int attempt) override;

  /// Takes in the reproducers that others have stored, and tells `on_stored` of each.
  void refresh();
  /// Tries each stored reproducer on the toolchains that it has not met, and marks those that are fixed.
  void retry_stored();

  std::function<void(const Finding&, const Traits&)> on_stored = [](const Finding&, const Traits&) {};
  /// Whether a kernel that was left in the store is for this campaign.
  std::function<bool(const Kernel&)> is_in_scope = [](const Kernel&) { return true; };
  double patience = 1;  ///< See Executor.

 private:
  std::optional<Incident> first_that_fails(const Incident& incident, const std::vector<Draft>& drafts);
  Incident on_newest_version(const Incident& incident);
  void limit(Investigation& investigation, const Incident& incident, int attempt);
  void keep(Investigation& investigation, Conclusion& conclusion);
  void note_doubt(const Incident& incident, const Ruling& ruling);

  const Store& store_;
  std::span<const Toolchain> toolchains_;
  std::vector<Toolchain> all_;  ///< With the baseline first, if there is one.
  Limits limits_;
  LiveTally& tally_;
  ThreadPool pool_{1};
  Archive archive_;
};

}  // namespace convfuzz
