#pragma once
#include <cstdint>
#include <optional>
#include <vector>

// Weighs the evidence against the functions of a compiler. It knows no function by name.
//
// A block is suspicious when the failing variants run it, and the passing ones and everyday code seldom do. Faulty code
// often gives a right result by luck, so one passing variant does not clear it. The helpers that it calls, and all that
// later handles its result, are as suspicious. So a function counts for less when many others call it, and when much
// suspicious code has run before it. It counts for more when the failure goes with it, when it has code that only the
// first bad step runs, and when it is high on the stack of a crash. The weights were fitted to planted bugs.
namespace convfuzz {

/// What is known of one block that the reproducer runs.
struct BlockRecord {
  /// The kind of the first bad step, for a block that runs only once that step is taken.
  enum class Step { none, pass, combine };

  uint32_t address = 0;
  uint32_t function = 0;
  uint32_t callers = 0;  ///< Of its function.
  double failing = 1;    ///< The share of the failing variants that run it.
  double passing = 0;    ///< And of the passing ones.
  double usual = 0;      ///< From 0 to 1: how much of everyday code does.
  Step step = Step::none;
  bool is_needless = false;  ///< With the steps after the first bad one left out, it fails without this block.
};

struct Candidate {
  /// What it does to the failure when the function returns 0 at once.
  enum class Effect { unknown, none, cure };
  static constexpr double kWorthOfCure = 1.6;

  uint32_t function = 0;
  uint32_t callers = 0;
  double peak = 0;               ///< From 0 to 1: the suspicion of its worst block.
  double earlier = 0;            ///< The sum of that for the functions before it.
  int blocks_run = 0;            ///< Without those that every compile runs.
  std::vector<uint32_t> blocks;  ///< Its most suspicious ones.
  BlockRecord::Step step = BlockRecord::Step::none;
  std::optional<int> depth;  ///< On the stack of a crash, from 0.
  bool is_idle = false;      ///< It is not among what a hang keeps running.
  Effect effect = Effect::unknown;

  /// The logarithm of its odds, but for a constant.
  double score() const;
};

/// One for each function. `blocks` are in the order in which they first ran.
std::vector<Candidate> candidates_in(const std::vector<BlockRecord>& blocks);

}  // namespace convfuzz
