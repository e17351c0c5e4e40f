#include "toolchains/compile/bisection.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace convfuzz {

std::string bisect_limit(int passes) { return fmt::format("-opt-bisect-limit={}", passes); }

std::vector<std::string> passes_in(std::string_view log) {
  std::vector<std::string> runs;
  for (const std::string_view line : lines(log)) {
    if (line.starts_with("BISECT: running pass")) runs.emplace_back(trim(line.substr(line.find(')') + 1)));
  }
  return runs;
}

std::string pass_of(const std::string& run) { return run.substr(0, run.find(" on ")); }

std::string squeezed(std::string_view name) {
  std::string letters = lower(name);
  std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return letters.ends_with("pass") ? letters.substr(0, letters.size() - 4) : letters;
}

}  // namespace convfuzz
