#pragma once
#include <span>

#include "corpus/store/store.hpp"

namespace convfuzz::cli {

/// One self-contained page about a store. `tally` is the sum of its runs.
std::string render_html(const Store& store, std::span<const Finding> findings, std::span<const Run> runs,
                        const Tally& tally);

}  // namespace convfuzz::cli
