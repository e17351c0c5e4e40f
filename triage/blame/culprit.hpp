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
  std::string pass;  ///< That of the first suspect, where bisecting the passes could not name it.
};

/// Traces the kernel and the variants that shrinking has tried, in a build with symbols if there is one that fails
/// alike.
Culprit find_culprit(const Failure& failure, const std::deque<Variant>& variants);

/// The shipped bug that it plainly is, with what is known of that. It takes one compile where tracing takes a hundred.
std::optional<std::pair<KnownBug, Culprit>> recognize_shipped(const Failure& failure, const Cause& cause);

/// The shipped bug that fails in the same way and runs the same guilty code, or else has the same operations.
std::optional<KnownBug> find_shipped(const Failure& failure, const Culprit& culprit, const Cause& cause);

}  // namespace convfuzz
