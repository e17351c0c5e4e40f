#pragma once
#include <mutex>

#include "ir/calls/parts.hpp"
#include "toolchains/calls/caller.hpp"
#include "toolchains/calls/subject.hpp"

// Native runs detect, and the interpreter judges. An instrumented copy of a user's module, compiled with no
// optimization, finds calls of its whole functions and gives their results. Each build is then held to those.
namespace convfuzz {

/// The calls that were found for one module, and what is needed to make them again.
struct WholeCalls {
  explicit WholeCalls(const Kernel& kernel) : subject(kernel) {}

  CallSubject subject;
  Toolchain explorer;         ///< That compiled the instrumented copy,
  Configuration exploring{};  ///< and how.
  Launcher where;
  std::vector<MadeCall> calls;

  /// The copy with noise, which few modules need. Null when it cannot be built.
  std::shared_ptr<const CallerProgram> noisy(Limits limits) const;
  /// The module of `own`, with the entries that these calls go through. Nothing when it lacks one.
  std::optional<Kernel> callable_as(const CallSubject& own) const;
  /// The entry of `own` that takes the same frame as that of a call.
  std::optional<size_t> entry_in(const CallSubject& own, size_t entry) const;

 private:
  mutable std::once_flag noise_once_;
  mutable std::shared_ptr<const CallerProgram> noisy_;
};

/// All that checks a module on inputs of convfuzz's own.
struct CallSuite {
  std::shared_ptr<const WholeCalls> whole;
  /// Those of the module that this one takes the place of, such as the same kernel from an older front end.
  std::shared_ptr<const WholeCalls> inherited;
  std::optional<ir::Parts> parts;  ///< Pieces of what no whole call reaches.
  NotRun not_run;                  ///< Why there is no whole call, if so.
  std::string left_out;            ///< What kept the rest from running whole, for people.
};

/// The first of `toolchains` that can compiles the instrumented copy. Throws InputError that names `file` for a stated
/// call that cannot be made.
std::shared_ptr<CallSuite> make_suite(const Kernel& kernel, const std::string& file,
                                      std::span<const Toolchain> toolchains, Limits limits, bool with_parts = true);

}  // namespace convfuzz
