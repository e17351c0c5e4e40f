#pragma once
#include <deque>

#include "corpus/store/store.hpp"
#include "fuzz/ledger.hpp"
#include "fuzz/plan.hpp"
#include "toolchains/verdict/verdict.hpp"

namespace convfuzz {

/// A failure that a worker has shown.
struct Suspect {
  Kernel kernel;  ///< It has a harness only for a wrong result.
  const Toolchain* toolchain;
  Outcome outcome;
};

/// Says what a campaign can afford besides the search, and keeps the suspects that must wait, in the store too.
class Backlog {
 public:
  Backlog(const Plan& plan, const Store& store, const Ledger& ledger) : plan_(plan), store_(store), ledger_(ledger) {}

  /// Whether there is time to sit out a whole timeout for it.
  bool affords_hang(const Suspect& suspect) const;
  void note_hang(const Toolchain& toolchain) { has_hang_.insert(toolchain.label); }
  /// Whether there is time for a failure that is probably known, or that has resisted shrinking once.
  bool affords_second_look(bool endless) const;
  /// Whether there is time for a failure with a known message, when such have taken this many seconds so far.
  bool affords_variant(double spent) const;

  /// Drops it when the store has too many.
  void put(Suspect suspect);
  /// The oldest that there is now time for.
  std::optional<Suspect> take_due();
  bool holds(const fs::path& file) const;
  bool is_full() const;

 private:
  const Plan& plan_;
  const Store& store_;
  const Ledger& ledger_;
  std::deque<std::pair<fs::path, Suspect>> waiting_;
  std::set<std::string> has_hang_;
};

}  // namespace convfuzz
