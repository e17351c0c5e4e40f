#pragma once
#include <deque>
#include <unordered_set>

#include "fuzz/guide.hpp"
#include "fuzz/scheduler.hpp"
#include "fuzz/tester.hpp"
#include "triage/queue/investigator.hpp"

namespace convfuzz {

/// The work of one job: it takes batches from its sources in turn, tests them, keeps what is new, and gives triage its
/// time.
class Search {
 public:
  Search(Assignment& assignment, LiveTally& tally);

  /// Takes up what earlier campaigns have left in the store.
  void resume();
  /// Does a little work. When a source is due to mutate `parent`, that is the work. Gives what libFuzzer is to see
  /// next, if there is anything. Throws MachineError when no chosen LLVM takes any kernel.
  std::optional<guide::Input> step(const guide::Input& parent, const guide::Input& partner);
  /// Whether it has nothing more to test, as when the plan's number of cases is reached, and nothing more to examine.
  bool is_done() const { return is_done_; }

 private:
  struct Active {
    const SourceKind* kind;
    std::unique_ptr<Source> source;
    bool has_parents = false;
  };

  bool has_more_to_test();
  Policy draw_policy();
  void take_turn(size_t source, const guide::Input* parent, const guide::Input& partner);
  /// Counts the kernels that were tested, and gives their number.
  int64_t count(size_t source, const Batch& batch, std::span<const Tester::Result> results, double seconds);
  void keep(size_t source, const Draft& draft, const Tester::Result& result, bool is_stored);
  void replay(const fs::path& file);
  void look_at_other_jobs();
  std::optional<size_t> source_for(const Kernel& kernel) const;
  bool is_in_scope(const Kernel& kernel) const;
  void note_conclusion(const Incident& incident, const Conclusion& conclusion, double seconds);

  // In aimed_turns.cpp.
  void take_aimed_turn(const Aim::Parent& parent, const Aim::Parent& partner);
  /// Gives the source that has made the batch too.
  std::pair<size_t, Batch> cut_up(const Aim::Parent& parent, Dice dice);
  void keep_to_routes(Batch& batch, bool given);
  /// Gives what the kernel's sightings are worth.
  double note_sightings(size_t source, const Draft& draft, const Tester::Result& result);

  const Assignment& assignment_;
  const Plan& plan_;
  LiveTally& tally_;
  Store store_;
  Random random_;
  Investigator investigator_;
  TriageQueue queue_;
  std::optional<Aim> aim_;
  double aim_debt_ = 0;  ///< The seconds that aimed turns are behind their share.
  Tester tester_;
  std::vector<Active> sources_;
  Scheduler scheduler_;
  std::optional<size_t> counted_source_;  ///< Whose kernels `--cases` counts. Nothing for all.
  int64_t counted_ = 0;
  bool is_done_ = false;
  std::string sweep_key_;
  /// The seconds of ordinary code that it is behind its share of them. Nothing when the user has chosen what to test,
  /// or where to aim.
  std::optional<double> ordinary_debt_;

  std::deque<guide::Input> for_libfuzzer_;
  std::unordered_set<uint32_t> features_;  ///< Those that it has been given.
  std::optional<size_t> due_to_mutate_;
  int declined_ = 0;  ///< Parents of other sources that libFuzzer has chosen in a row.
  bool breakpoints_work_ = false;

  std::vector<fs::path> to_replay_;  ///< The next is last.
  double replay_debt_ = 0;
  std::unordered_set<std::string> corpus_;  ///< The names of its files.
  double next_look_ = 0;
  int untested_in_a_row_ = 0;
};

}  // namespace convfuzz
