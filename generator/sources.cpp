// The list of sources.
#include <fmt/ranges.h>

#include "generator/source.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {

std::unique_ptr<Source> make_case_source(const SourceSetup& setup);
std::unique_ptr<Source> make_file_source(const SourceSetup& setup);
std::unique_ptr<Source> make_tile_source(const SourceSetup& setup);

namespace {

bool always(const SourceSetup& /*setup*/) { return true; }
bool with_ir_files(const SourceSetup& setup) { return !setup.files.empty(); }
bool unless_only_ir_files(const SourceSetup& setup) { return setup.files.empty() || !setup.seeds.empty(); }

// A kernel of a corpus goes to the first that can mutate it.
constexpr SourceKind kSources[] = {
    {"cases", 1, 30, unless_only_ir_files, make_case_source},
    {"files", 10, 40, with_ir_files, make_file_source},
    {"tiles", 4, 50, always, make_tile_source},
};

}  // namespace

std::span<const SourceKind> source_kinds() { return kSources; }

std::vector<const SourceKind*> choose_sources(std::string_view list, const SourceSetup& setup) {
  const std::vector<std::string> wanted = split(lower(list), ",");
  std::vector<std::string_view> names;
  std::vector<const SourceKind*> chosen;
  for (const SourceKind& kind : kSources) {
    names.push_back(kind.name);
    if (wanted.empty() ? kind.is_default(setup) : has(wanted, kind.name)) chosen.push_back(&kind);
  }
  for (const std::string& name : wanted) {
    if (!has(names, name))
      throw InputError(
          fmt::format("--source {}: there is none of that name; there are {}", name, fmt::join(names, ", ")));
  }
  return chosen;
}

}  // namespace convfuzz
