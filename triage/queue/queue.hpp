#pragma once
#include "corpus/store/live_tally.hpp"
#include "corpus/store/store.hpp"
#include "triage/queue/triggers.hpp"

namespace convfuzz {

/// The failures that wait to become findings. Each is a file in the store's `pending/`, so any job of any campaign can
/// take it up. An incident is first reduced, which is quick, and then investigated, which is not. Whatever is least
/// like what has been looked at goes first.
class TriageQueue {
 public:
  struct Options {
    std::function<double()> clock = now;
    double deadline = 0;  ///< After which no wait for a hang may end. 0 for none.
    double timeout = 0;   ///< How long such a wait is.
    /// In a gate every failure that the old toolchain lacks is examined at once, and none is let go.
    bool is_gate = false;
    int job = 0;
    int jobs = 1;
    uint64_t seed = 0;
  };

  TriageQueue(const Store& store, Examiner& examiner, LiveTally& tally, Options options);

  struct Admission {
    bool is_news = true;
    std::optional<Traits> trigger;  ///< Those of the earlier failure that it was taken for.
  };
  /// Counts a failure, and keeps it unless it is recognized.
  Admission add(Incident incident);
  /// Takes one step with one incident. False when there is none, or no time for it. A job that `is_ending` has
  /// nothing else to do, and so no budget. Throws Interrupted.
  bool work(bool is_ending = false);

  /// From now on failures like this finding's are recognized.
  void learn(const Finding& finding, const Traits& traits);
  /// Takes note of the files that others have left in `pending/`.
  void look_at_store();
  size_t size() const { return entries_.size(); }

  /// Is told what each investigation came to, and how long it took.
  std::function<void(const Incident&, const Conclusion&, double seconds)> on_conclusion;

 private:
  enum class Step { reduce, investigate };
  /// A kind of failure, whether it goes through `opt`, and whether it has bfloat, which old versions hardly know.
  using Sort = std::tuple<Signature::Kind, bool, bool>;
  struct Entry {
    fs::path file;
    Incident incident;
    Appearance appearance;
    Step step = Step::investigate;
    int attempt = 0;
    double familiarity = 0;  ///< About how many earlier looks it resembles.
    bool is_ordinary = true;
    Sort sort;
  };
  using Entries = std::list<Entry>;
  /// For each set of operations, how often it has been looked at.
  using Looks = std::map<std::vector<uint32_t>, double>;

  Admission admit(Incident incident, fs::path file);
  void enqueue(Incident incident, Step step, fs::path file, double familiarity = 0);
  void make_room(const Appearance& appearance);
  void remove(Entries::iterator entry);
  void note_look(Step step, const Appearance& appearance, const Traits& traits, double weight);
  void count_repeat(Triggers::Trigger& trigger, int64_t repeats = 1);
  double rank(const Entry& entry) const;
  /// Wrong code that is like little else has a budget to itself, so that many crashes cannot keep it waiting.
  static size_t budget_of(const Entry& entry);
  /// Whether less than that share of a budget is spent.
  bool has_left(size_t budget, double share) const;
  bool has_time_for(const Entry& entry, bool has_budget) const;
  void take_up(const fs::path& file);
  void reduce(Entries::iterator entry);
  void investigate(Entries::iterator entry);

  const Store& store_;
  Examiner& examiner_;
  LiveTally& tally_;
  Options options_;
  Random random_;
  double start_;
  std::array<double, 2> spent_{};  ///< Of each budget.
  std::map<Sort, double> spent_on_sort_;
  std::map<std::string, double> spent_on_source_;
  Entries entries_;
  Triggers triggers_;
  std::map<std::pair<Step, Appearance>, Looks> looks_;
  /// For each message, how many investigations in a row have come to a known finding.
  std::map<Appearance, int> in_vain_;
  std::set<fs::path> seen_files_;
  std::vector<fs::path> inherited_;  ///< This job's share of what was waiting when it began.
  std::vector<fs::path> of_others_;  ///< Taken up when there is nothing else to do.
  bool has_looked_ = false;
};

}  // namespace convfuzz
