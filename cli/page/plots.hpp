#pragma once
#include <span>

#include "corpus/store/finding.hpp"
#include "corpus/store/run.hpp"

// Each is a <figure> with inline SVG, whose size does not grow with the store.
namespace convfuzz::cli {

/// The most blocks of LLVM that any one campaign had reached by each moment.
std::string coverage_plot(std::span<const Run> runs);
std::string findings_plot(std::span<const Finding> findings, std::span<const Run> runs);
std::string time_plot(const Tally& tally);

/// "45 s", "12 min", "3.5 h" or "9.0 days".
std::string rough_duration(double seconds);

}  // namespace convfuzz::cli
