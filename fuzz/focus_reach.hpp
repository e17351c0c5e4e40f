#pragma once
#include <span>

#include "toolchains/coverage/focus.hpp"

namespace convfuzz {

/// How much of one function of a focus has run.
struct FunctionReach {
  std::string name;
  int blocks = 0;
  int blocks_reached = 0;
  int changed = 0;  ///< Of its blocks. 0 for a function that was named by hand.
  int changed_reached = 0;
  /// Of the changed blocks, or else of all, by debug information. A line is reached when all its blocks are.
  std::vector<std::string> lines_reached;
  std::vector<std::string> lines_not_reached;

  bool was_reached() const { return (changed > 0 ? changed_reached : blocks_reached) > 0; }
};

/// Those that were reached come first, and of those the most changed. Of two copies of a function, the one that ran
/// more stands for both.
std::vector<FunctionReach> reach_of(const Focus& focus, std::span<const uint32_t> reached);

}  // namespace convfuzz
