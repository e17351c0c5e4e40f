// The list of sources.
#include <fmt/ranges.h>

#include "generator/source.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {

std::unique_ptr<Source> make_case_source(const SourceSetup& setup);
std::unique_ptr<Source> make_file_source(const SourceSetup& setup);
std::unique_ptr<Source> make_intrinsic_source(const SourceSetup& setup);
std::unique_ptr<Source> make_lane_source(const SourceSetup& setup);
std::unique_ptr<Source> make_loop_source(const SourceSetup& setup);
std::unique_ptr<Source> make_scalar_source(const SourceSetup& setup);
std::unique_ptr<Source> make_sweep_source(const SourceSetup& setup);
std::unique_ptr<Source> make_tile_source(const SourceSetup& setup);

namespace {

bool always(const SourceSetup& /*setup*/) { return true; }
bool with_ir_files(const SourceSetup& setup) { return !setup.files.empty(); }
bool unless_only_ir_files(const SourceSetup& setup) { return setup.files.empty() || !setup.seeds.empty(); }

// A kernel of a corpus goes to the first that can mutate it.
constexpr SourceKind kSources[] = {
    {"cases", 0.5, 30, unless_only_ir_files, make_case_source},
    {"files", 10, 40, with_ir_files, make_file_source},
    {"loops", 8, 30, unless_only_ir_files, make_loop_source},
    {"lanes", 4, 30, unless_only_ir_files, make_lane_source},
    {"scalar", 2, 30, unless_only_ir_files, make_scalar_source},
    {"tiles", 5, 50, always, make_tile_source},
    {"intrinsics", 0.5, 0, unless_only_ir_files, make_intrinsic_source},
    {"sweep", 0.5, 0, unless_only_ir_files, make_sweep_source},
};

}  // namespace

tile::Dialect SourceSetup::draw_dialect(const Target& target, int version, Dice random) const {
  tile::Dialect dialect = tile::draw_dialect(target, version, random);
  // What is only compiled cannot show wrong code, so it gets fewer turns.
  return cannot_run.contains(dialect.configuration.cpu) ? tile::draw_dialect(target, version, random) : dialect;
}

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
