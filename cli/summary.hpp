#pragma once
#include <span>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "corpus/store/merge.hpp"
#include "fuzz/campaign.hpp"
#include "toolchains/examine/calls.hpp"

// How findings and campaigns are shown, by every command that has them.
namespace convfuzz::cli {

/// The public JSON of a finding whose files are in `folder`.
Json finding_json(const Finding& finding, const fs::path& folder);
std::vector<std::string> suspects_in_words(const Finding& finding);
/// A line that says how to get names, if some suspect of these is an address for want of a twin.
std::string hint_for_names(std::span<const Finding> findings);
/// A line each for its pass, its suspects, the CPUs that it hits and the shipped bug that it is.
std::string diagnosis(const Finding& finding, std::string_view indent = "");
/// The JSON that `fuzz`, `merge` and `report` share.
Json summary_json(const Store& store, const Overview& overview, const Tally& tally, double seconds);
void print_findings(const Store& store, const Overview& overview, const Tally& tally);
/// "12,000 cases, 11,800 compiles, 9,000 executed", with any faults of convfuzz or of the machine.
std::string describe(const Tally& tally);
std::string describe(const Reach& reach);
/// Shows a campaign's status, and each new finding once.
std::function<void(const Standing&)> campaign_watcher(StatusLine& status);
/// Why a campaign with this tally has not done its job. Empty when it has.
std::string shortfall_of(const Tally& tally);
/// Prints a whole store. The page is written when `html` is set.
ExitCode show_store(const Store& store, bool json, const std::string& html);
/// For a command that would otherwise pass. Says so when it had to pass over part of the store.
ExitCode unless_damaged(const Store& store);

}  // namespace convfuzz::cli
