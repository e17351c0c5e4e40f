#pragma once
#include "cli/command.hpp"
#include "fuzz/plan.hpp"
#include "gate/review.hpp"

// How a campaign is aimed, and how it says what it has reached.
namespace convfuzz::cli {

/// By `--focus`, in the newest of the toolchains that has such a function. Throws InputError when none has.
Focus choose_focus(const std::string& pattern, std::span<const Toolchain> toolchains);
/// Aims a gate's plan at `--focus`, or else at what has changed. Where it cannot, it says why in `remarks`.
void aim_gate(const Options& options, const Toolchain& from, const Toolchain& to, Plan& plan, Remarks& remarks);

Json focus_json(std::span<const FunctionReach> functions);
/// One line for each.
std::vector<std::string> describe_focus(std::span<const FunctionReach> functions);

}  // namespace convfuzz::cli
