#pragma once
#include "generator/cases/case.hpp"
#include "minimizer/predicate.hpp"

// The stages of a minimization. Each leaves its result as the predicate's best.
namespace convfuzz {

/// Gives the smallest case that meets the goals.
Case shrink_case(Case subject, Predicate& predicate);
/// The kernel with its `opt` stage already applied. A program must still be right by its own meaning: otherwise `opt`
/// is the culprit, and its output would blame `llc`.
std::optional<Kernel> after_opt(const Kernel& kernel, const Toolchain& toolchain, Limits limits);
/// Drops the `opt` stage, or folds it into the IR, or cuts it to the one pass that fails.
void shrink_opt_stage(Predicate& predicate);
/// Shrinks the text of the module.
void shrink_module(Predicate& predicate);
/// Turns the CPU and features that the functions name into flags, which can be shrunk and overridden.
void hoist_target(Predicate& predicate);
/// Drops flags, and turns the CPU into the few features that matter.
void shrink_flags(Predicate& predicate);

/// One flag that cures every one of the kernels, or nothing. The `switches` are tried first.
std::string find_workaround(Predicate& predicate, const std::vector<Kernel>& kernels,
                            const std::vector<std::string>& switches);

}  // namespace convfuzz
