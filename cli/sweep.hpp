#pragma once
#include "corpus/store/run.hpp"

// What the sweep has covered, for each build of LLVM that has had some of it.
namespace convfuzz::cli {

Json sweep_json(const Tally& tally);
/// A sentence for each build.
std::vector<std::string> describe_sweep(const Tally& tally);

}  // namespace convfuzz::cli
