#include "cli/focus.hpp"

#include <ranges>

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/coverage/functions.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::cli {

Focus choose_focus(const std::string& pattern, std::span<const Toolchain> toolchains) {
  for (const Toolchain& toolchain : toolchains | std::views::reverse) {
    if (Focus focus = focus_by_name(toolchain, pattern); !focus.functions.empty()) return focus;
  }
  const Toolchain& newest = toolchains.back();
  if (std::ranges::none_of(toolchains, [](const Toolchain& one) { return with_symbols(one).has_value(); }))
    throw MachineError(fmt::format("--focus needs the symbols of LLVM {}: run `convfuzz toolchains install {}`",
                                   newest.label, newest.major));
  throw InputError(fmt::format(
      "--focus {}: no function of LLVM {} has such a name; if the build has inlined it, name its caller too", pattern,
      newest.label));
}

void aim_gate(const Options& options, const Toolchain& from, const Toolchain& to, Plan& plan, Remarks& remarks) {
  if (!options.focus.empty()) plan.focus = choose_focus(options.focus, {&to, 1});
  if (from.major != to.major || from.llc == to.llc) return;
  const auto not_aimed = [&](const std::string& why) {
    if (!plan.focus) remarks.notes.push_back(fmt::format("the fuzzing is not aimed at a patch, since {}", why));
  };
  for (const Toolchain* build : {&from, &to}) {
    if (!FunctionTable::has_names(*build))
      return not_aimed(
          fmt::format("{} {}", build->llc.string(), build->is_opaque() ? "cannot be traced" : "is stripped"));
  }
  BuildDifference difference = compare_builds(from, to);
  plan.is_patch = difference.is_patch();
  if (!plan.is_patch)
    return not_aimed(
        fmt::format("the builds differ in {} of their {} functions", difference.differing, difference.functions));
  if (!plan.focus && difference.renumbered > 0)
    remarks.notes.push_back(
        fmt::format("{} functions that differ only in offsets and constants are not aimed at", difference.renumbered));
  if (!plan.focus) plan.focus = std::move(difference.changed);
}

Json focus_json(std::span<const FunctionReach> functions) {
  Json list = Json::array();
  for (const FunctionReach& function : functions) {
    Json& entry = list.emplace_back(
        Json{{"name", function.name}, {"blocks", function.blocks}, {"blocks_reached", function.blocks_reached}});
    if (function.changed > 0)
      entry.update({{"changed_blocks", function.changed}, {"changed_blocks_reached", function.changed_reached}});
    if (!function.lines_reached.empty() || !function.lines_not_reached.empty())
      entry.update({{"lines_reached", function.lines_reached}, {"lines_not_reached", function.lines_not_reached}});
  }
  return list;
}

std::vector<std::string> describe_focus(std::span<const FunctionReach> functions) {
  constexpr size_t most_lines = 12;
  std::vector<std::string> all;
  for (const FunctionReach& function : functions) {
    std::string& text = all.emplace_back(function.name + ": reached ");
    if (function.changed > 0)
      text += fmt::format("{} of {} changed blocks, and ", function.changed_reached, function.changed);
    text += fmt::format("{} of all {} blocks", function.blocks_reached, function.blocks);
    if (!function.lines_not_reached.empty()) text += "; not " + list_some(function.lines_not_reached, most_lines);
  }
  return all;
}

}  // namespace convfuzz::cli
