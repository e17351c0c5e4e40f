#include "cli/page/waiting.hpp"

#include <ranges>

#include "kernel/lit.hpp"
#include "kernel/ordinary.hpp"
#include "support/markup.hpp"
#include "support/text.hpp"

namespace convfuzz::cli {

std::string waiting_table(const Store& store) {
  constexpr size_t most_rows = 100, most_operations = 8;
  const std::vector<fs::path> files = list_folder(store.pending());
  if (files.empty()) return {};
  std::multimap<std::pair<bool, bool>, std::string> rows;  // Ordinary ones first, and of those wrong results.
  for (const fs::path& file : files | std::views::take(most_rows)) {
    const std::optional<Kernel> kernel = Store::get(file);
    if (!kernel) continue;
    std::vector<std::string> operations;
    for (const auto& [op, name] : kernel->ir.facts().operations | std::views::reverse) operations.emplace_back(name);
    rows.emplace(std::pair(!is_ordinary(*kernel), !kernel->harness),
                 fmt::format("<tr><td>{}<td>{}<td>{}<td>{}", html_text(file.filename().string()),
                             kernel->source    ? "a convolution"
                             : kernel->harness ? "wrong result"
                                               : "no code",
                             html_text(command_line(kernel->configuration, "FILE")),
                             html_text(list_some(operations, most_operations))));
  }
  std::string html = fmt::format(
      R"(<h2 id="waiting">Waiting for triage</h2><details><summary>{} of the {} failures in pending/, which stock tools have yet to confirm</summary>)"
      R"(<table id="pending"><tr><th>File<th>Symptom<th>Command<th>Operations)",
      rows.size(), files.size());
  for (const std::string& row : rows | std::views::values) html += row;
  return html + "</table></details>";
}

}  // namespace convfuzz::cli
