#include "fuzz/focus_reach.hpp"

#include <cstring>

#include "toolchains/coverage/source_lines.hpp"

namespace convfuzz {

std::vector<FunctionReach> reach_of(const Focus& focus, std::span<const uint32_t> reached) {
  const auto has_run = [&](uint32_t block) { return std::ranges::binary_search(reached, block); };
  const auto number_run = [&](const auto& blocks) { return static_cast<int>(std::ranges::count_if(blocks, has_run)); };
  const std::vector<uint32_t> changed = focus.all(&Focus::Function::changed);
  const auto places = source_lines(focus.toolchain, changed.empty() ? focus.all(&Focus::Function::blocks) : changed);
  std::vector<FunctionReach> all;
  for (const Focus::Function& function : focus.functions) {
    FunctionReach reach{function.name, static_cast<int>(function.blocks.size()), number_run(function.blocks),
                        static_cast<int>(function.changed.size()), number_run(function.changed)};
    const auto by_number = [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    };
    std::map<std::string, bool, decltype(by_number)> lines;
    for (const uint32_t block : function.blocks) {
      if (places.contains(block)) lines.emplace(places.at(block), true).first->second &= has_run(block);
    }
    for (const auto& [line, is_reached] : lines)
      (is_reached ? reach.lines_reached : reach.lines_not_reached).push_back(line);
    if (all.empty() || all.back().name != reach.name) all.emplace_back();
    if (reach.blocks_reached >= all.back().blocks_reached) all.back() = std::move(reach);
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const FunctionReach& one) { return std::pair(one.was_reached(), one.changed); });
  return all;
}

}  // namespace convfuzz
