#pragma once
#include "ir/whole/stated.hpp"
#include "toolchains/calls/caller.hpp"
#include "toolchains/calls/subject.hpp"

namespace convfuzz {

struct FoundCalls {
  std::vector<MadeCall> calls;
  /// For each entry, what stopped the run that came furthest without being of use.
  std::vector<std::string> obstacles;
  std::vector<const ir::StatedCall*> refused;  ///< Those that gave no call.
  bool lacks_instruction = false;
};

/// Looks for calls that run all of a module, with every loop going round, and then repeats them on other data.
/// `explorer` runs its instrumented copy, that many times as slowly as this CPU would. The effort is counted in work
/// and not in time, so the result depends on nothing but the arguments.
FoundCalls find_whole_calls(const CallSubject& subject, Caller& explorer, std::span<const ir::StatedCall> stated,
                            int slowness);

}  // namespace convfuzz
