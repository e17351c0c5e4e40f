#pragma once

#include "toolchains/calls/search.hpp"

namespace convfuzz {

/// Which of a module's events some run has shown: a block, a number of rounds, or the outcome of a test.
class FlowEvents {
 public:
  explicit FlowEvents(const ir::Flow& flow) : rounds_(flow.blocks.size()), outcomes_(flow.tests.size()) {}

  bool adds(const Explored& run) const {
    for (size_t block = 0; block < rounds_.size(); ++block) {
      if ((class_of(run.rounds[block]) & ~rounds_[block]) != 0) return true;
    }
    for (size_t test = 0; test < outcomes_.size(); ++test) {
      if ((run.tests[test].outcomes & ~outcomes_[test]) != 0) return true;
    }
    return false;
  }
  void add(const Explored& run) {
    for (size_t block = 0; block < rounds_.size(); ++block) rounds_[block] |= class_of(run.rounds[block]);
    for (size_t test = 0; test < outcomes_.size(); ++test) outcomes_[test] |= run.tests[test].outcomes;
  }
  bool has_both_outcomes(size_t test) const { return outcomes_[test] == 3; }

 private:
  static unsigned class_of(uint8_t rounds) {
    return rounds == 0 ? 0 : rounds <= 3 ? 1U << rounds : rounds < 12 ? 16 : 32;
  }

  std::vector<unsigned> rounds_;
  std::vector<uint64_t> outcomes_;
};

}  // namespace convfuzz
