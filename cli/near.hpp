#pragma once
#include "cli/command.hpp"
#include "generator/source.hpp"

namespace convfuzz::cli {

/// Makes a campaign keep near the user's files: cases become seeds, and IR gives tiles. Both keep their own
/// configurations, unless `--target` names others. A file that cannot be used is an error in `remarks`.
void keep_near(const std::vector<fs::path>& files, const Options& options, std::span<const Toolchain> toolchains,
               SourceSetup& setup, Remarks& remarks);

}  // namespace convfuzz::cli
