#include "kernel/widths.hpp"

#include <bit>

#include "ir/edit/edit.hpp"
#include "support/text.hpp"
#include "targets/flags.hpp"

namespace convfuzz {
namespace {

VscaleRange range_of(const ir::Function& function) {
  const auto [low, high] = ir::facts_of(ir::Module{.functions = {function}}).vscale;
  return {low, high};
}

/// The CALL comments of a text, but for those of the functions that are `gone`.
std::string stated_calls(std::string_view text, const std::vector<ir::Name>& gone) {
  std::string kept;
  for (const std::string_view line : lines(text)) {
    const std::vector<std::string> words = split(line, " \t;:");
    const bool is_call = trim(line).starts_with(';') && words.size() > 1 && lower(words[0]) == "call";
    if (is_call && !has(gone, ir::Name(words[1]))) kept.append(line).push_back('\n');
  }
  return kept;
}

}  // namespace

std::vector<ir::Code> split_by_width(const ir::Code& code) {
  const auto [low, high] = code.facts().vscale;
  if (high == 0 || low <= high || code.facts().has_main) return {code};
  const ir::Module whole = ir::parse_module(code.text());
  const ir::Names referenced = ir::referenced_globals(whole);
  std::set<int> widths;
  for (const ir::Function& function : whole.functions) {
    if (const VscaleRange range = range_of(function); range.high != 0)
      widths.insert(static_cast<int>(std::bit_ceil<unsigned>(range.low)));
  }
  std::vector<ir::Code> parts;
  for (const int width : widths) {
    ir::Module module = whole;
    std::vector<ir::Name> gone;
    for (const ir::Function& function : whole.functions) {
      const VscaleRange range = range_of(function);
      // One that allows no width at all stays, so that it is still compiled.
      const bool has_a_width = std::ranges::any_of(widths, [&](int other) { return range.contains(other); });
      if (has_a_width && !range.contains(width) && !referenced.contains(function.name)) gone.push_back(function.name);
    }
    std::erase_if(module.functions, [&](const ir::Function& function) { return has(gone, function.name); });
    ir::remove_unused_entities(module);
    parts.emplace_back(stated_calls(code.text(), gone) + module.text());
  }
  return parts;
}

}  // namespace convfuzz
