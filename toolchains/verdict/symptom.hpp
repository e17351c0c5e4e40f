#pragma once
#include <string>
#include <vector>

namespace convfuzz {

/// What a compiler's log says about how it died, without what changes from run to run.
struct Symptom {
  std::string message;             ///< "Cannot select: extract_subvector", "stack overflow", "segmentation fault"
  std::string pass;                ///< The innermost running pass.
  std::vector<std::string> stack;  ///< The named frames below the signal handler, innermost first.
  bool llvm_error = false;
  bool is_anywhere = false;  ///< The stack or the heap gave out, which shows wherever the compiler happens to be.
  std::string function;      ///< That the pass was running on, without its sigil.
};

/// `signal` is the one that ended the compiler, or 0.
Symptom read_symptom(std::string_view log, int signal);
/// The outer frames that all the stacks share, innermost first.
std::vector<std::string> common_stack(const std::vector<std::vector<std::string>>& stacks);

}  // namespace convfuzz
