#pragma once
#include "ir/interpreter/interpreter.hpp"

namespace convfuzz::ir {

/// One call of a function that takes a pointer to all its memory, and returns nothing.
struct Trial {
  std::string before;
  std::string after;
  std::string checked;  ///< The bits of `after` that every right compiler gives.

  bool accepts(std::string_view actual) const;
};

/// Interprets `function` on each of the memories, which are aligned to 64 bytes. A call that is undefined is left out.
std::vector<Trial> run_trials(const Module& module, const Function& function, std::vector<std::string> memories,
                              const Environment& environment);

}  // namespace convfuzz::ir
