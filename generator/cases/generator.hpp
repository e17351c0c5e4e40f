#pragma once
#include <optional>
#include <string>
#include <vector>

#include "generator/cases/case.hpp"
#include "generator/policy.hpp"
#include "kernel/kernel.hpp"
#include "targets/target.hpp"

// Every operation on a case. Each has a source file of its own.
namespace convfuzz {

/// What cases are drawn for.
struct Scope {
  std::vector<Target> targets;
  int version = 22;                            ///< The kernel and its configuration use nothing newer than this LLVM.
  std::optional<Configuration> configuration;  ///< What `draw` starts from. It must fit the targets and the version.
};

/// A valid case that is quick to compile and to run.
Case draw(const Scope& scope, Dice random);
/// A valid, quick case near `parent`, which may be a full-sized layer or be for another target.
Case mutate(const Case& parent, const Scope& scope, Dice random);
/// A valid, quick case with parts of both.
Case cross(const Case& first, const Case& second, const Scope& scope, Dice random);
/// The same workload and seed under a new schedule and configuration. The workload must be valid and small.
Case reschedule(const Case& subject, const Scope& scope, Dice random);

/// Why the case cannot be emitted, or nothing when it can.
std::optional<std::string> refusal(const Case& subject);

/// Versioned, readable JSON that leaves out defaults.
std::string encode(const Case& subject);
/// Reads a valid case. Throws InputError that names `file`, the line and the cause.
Case decode(std::string_view text, const std::string& file);

/// Typed-pointer IR that defines `@conv2d`, with no triple or data layout. A pure function of a valid case.
ir::Module emit(const Case& subject);
/// `with_calls` also gives it its harness, if it has one.
Kernel kernel_of(const Case& subject, bool with_calls);
/// Seeded inputs for the kernel, and the reference's result. Nothing when the case is past the budget of memory or
/// work, or when no inputs keep its float results exact.
std::optional<ir::Harness> make_harness(const Case& subject);
/// Why that gives nothing: the case is past the budget,
bool fits_harness(const Case& subject);
/// or it has no float registers, and so would pass floats to the C library in the wrong ones.
bool needs_soft_floats(const Case& subject);

double multiply_adds(const Workload& workload);
/// A layer that is too large to run, with fewer rows and, if that is not enough, less of its other axes.
struct Strip {
  Case subject;
  std::string extent;  ///< For people: "4 of 224 rows".
};
/// Under the same schedule. Nothing when none is small enough.
std::optional<Strip> strip_of(const Case& whole, double most_multiply_adds);

/// Cases that are each one step simpler, the largest steps first. Repeating this always ends. The configuration stays
/// as it is. Some may have a `refusal`: finding that out is slow, and most are never tried.
std::vector<Case> simplifications(const Case& subject);
/// What sets the kernel apart from the plainest one, as sorted words such as "tail=masked", "lanes=odd" or
/// "after=clamp". A case that has all the traits of a shrunk case is likely to meet the same bug.
std::vector<std::string> traits(const Case& subject);

}  // namespace convfuzz
