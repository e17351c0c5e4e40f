#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace convfuzz {

/// Why code was not run, or not to its end.
struct NotRun {
  enum class Reason {
    // Nobody asked for it.
    not_compiled,
    no_main,
    not_asked,
    // This host, or convfuzz, merely has no way to.
    lacks_instruction,
    other_system,
    float16_helpers,
    no_float_registers,
    too_large,
    no_exact_inputs,
    no_calls,
    // It should have run.
    time_limit,
    memory_limit,
    stack_limit,
    missing_symbol,
    relocation,
    no_object,
    other_width,
    // And so should everything like it.
    no_linker,
    no_emulator,
    emulator_failed,
    no_runner,
  };

  Reason reason = Reason::not_compiled;
  std::string detail;

  bool was_wanted() const { return reason >= Reason::lacks_instruction; }
  bool is_error() const { return reason >= Reason::time_limit; }
  bool is_machines_fault() const { return reason >= Reason::no_linker; }
  /// For people.
  std::string text() const;
};

/// As JSON spells it.
const char* name(NotRun::Reason reason);
std::optional<NotRun::Reason> parse_reason(std::string_view text);

using NotRunCounts = std::map<NotRun::Reason, int64_t>;

/// How much of a kernel was checked.
struct Reach {
  /// Of a user's input, this much must run within whole functions.
  static constexpr double kLeastToPass = 0.5;

  double share = 0;      ///< What ran within calls of whole functions, and was compared.
  std::string left_out;  ///< What kept the rest from running, for people.
  double in_parts = 0;   ///< The further share that ran only in pieces compiled apart.
};

struct Kernel;

/// What happened when compiled code ran.
struct Execution {
  enum class Result {
    right,
    wrong_result,
    bad_access,
    trapped,
    undefined_instruction,  ///< One that is there to trap, such as `ud2`.
    foreign_instruction,    ///< The code has one that the CPU for which it was compiled lacks.
    endless,
    not_run,
  };

  Result result = Result::not_run;
  NotRun not_run;
  // These are of the calls that convfuzz makes of a user's functions.
  Reach reach;
  std::shared_ptr<const Kernel> program;  ///< With a `main` that shows what went wrong, if one could be written.
  /// Each function that went wrong, with such a program.
  std::map<size_t, std::shared_ptr<const Kernel>> wrong_entries;
  bool is_cut_out = false;  ///< It has only pieces of the kernel.

  Execution() = default;
  Execution(Result ended) : result(ended) {}
  Execution(NotRun why) : not_run(std::move(why)) {}
  bool ran() const { return result != Result::not_run; }
  bool went_wrong() const { return ran() && result != Result::right; }
  bool lacked(NotRun::Reason reason) const { return !ran() && not_run.reason == reason; }
  /// Whether a call went wrong that no program could be written for, so that there is nothing to shrink.
  bool lacks_program() const { return !wrong_entries.empty() && !program; }
  /// How it went wrong, for people.
  const char* fault() const;
};

}  // namespace convfuzz
