#include "cli/sweep.hpp"

#include <fmt/ranges.h>

#include "generator/sweep/sweep.hpp"
#include "support/text.hpp"

namespace convfuzz::cli {
namespace {

/// By the label of each build. What another release has numbered otherwise is left out.
std::vector<std::pair<std::string, std::vector<sweep::Progress>>> progress_by_build(const Tally& tally) {
  std::vector<std::pair<std::string, std::vector<sweep::Progress>>> all;
  for (const auto& [key, chunks] : tally.swept) {
    const std::vector<std::string> words = split(key);
    if (words.size() == 3 && words[1] == sweep::edition()) all.emplace_back(words[0], sweep::progress_of(chunks));
  }
  return all;
}

}  // namespace

Json sweep_json(const Tally& tally) {
  Json rows = Json::array();
  for (const auto& [label, families] : progress_by_build(tally)) {
    for (const sweep::Progress& one : families) {
      rows.push_back({{"llvm", label},
                      {"family", one.family},
                      {"cpu", one.cpu},
                      {"singles_done", one.singles_done},
                      {"singles", one.singles},
                      {"pairs_done", one.pairs_done},
                      {"pairs", one.pairs}});
    }
  }
  return rows;
}

std::vector<std::string> describe_sweep(const Tally& tally) {
  std::vector<std::string> sentences;
  for (const auto& [label, families] : progress_by_build(tally)) {
    std::vector<std::string> complete;
    sweep::Progress sum;
    for (const sweep::Progress& one : families) {
      if (one.singles_done == one.singles) complete.push_back(one.family);
      sum = {"",
             "",
             sum.singles_done + one.singles_done,
             sum.singles + one.singles,
             sum.pairs_done + one.pairs_done,
             sum.pairs + one.pairs};
    }
    sentences.push_back(fmt::format(
        "The sweep of LLVM {} has tested {}% of the single operations{} and {}% of the pairs.", label,
        100 * sum.singles_done / sum.singles,
        complete.empty() || complete.size() == families.size() ? ""
                                                               : fmt::format(" (all on {})", fmt::join(complete, ", ")),
        100 * sum.pairs_done / sum.pairs));
  }
  return sentences;
}

}  // namespace convfuzz::cli
