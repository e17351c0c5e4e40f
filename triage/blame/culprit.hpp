#pragma once
#include "corpus/store/finding.hpp"
#include "minimizer/predicate.hpp"
#include "triage/blame/failure.hpp"

// Which code of LLVM is at fault.
namespace convfuzz {

struct Culprit {
  Blame blame;
  std::optional<int> dag_combine;
  std::vector<std::string> suspects;
  std::string note;                ///< Which build the names are from, or why there are none.
  std::vector<std::string> stack;  ///< Of a crash or an error, with every frame named.
  std::optional<Toolchain> traced;
  std::string cure;  ///< The place of the first suspect in that build, if the failure goes when it is disabled.
  std::string pass;  ///< Of `llc`: by bisection, or that of the first suspect where bisection cannot skip it.
};

/// Traces the kernel and the variants that shrinking has tried, in a build with symbols if there is one that fails
/// alike.
Culprit find_culprit(const Failure& failure, const std::deque<Variant>& variants);

}  // namespace convfuzz
