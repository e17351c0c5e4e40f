#include "toolchains/find/discover.hpp"

#include <glob.h>

#include <mutex>

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/coverage/functions.hpp"
#include "toolchains/find/library.hpp"
#include "toolchains/find/probe.hpp"

namespace convfuzz {
namespace {

std::mutex chosen_mutex;
std::map<fs::path, Toolchain> ever_chosen;

std::optional<fs::path> llc_under(const fs::path& place) {
  for (const fs::path& llc : {place / "bin/llc", place / "llc", place}) {
    std::error_code missing;
    if (fs::is_regular_file(llc, missing) && llc.filename().string().starts_with("llc")) {
      // Links such as /usr/bin/llc-14 lead to the folder that has the other tools.
      const fs::path real = fs::canonical(llc);
      return real.filename().string().starts_with("llc") ? real : fs::absolute(llc);
    }
  }
  return std::nullopt;
}

std::vector<fs::path> usual_places() {
  std::vector<fs::path> places;
  for (const std::string& place : split(environment("CONVFUZZ_LLVM_PATH"), ":")) places.emplace_back(place);
  std::vector<std::string> patterns{"/usr/lib/llvm-*",  "/usr/lib/llvm/*", "/usr/lib64/llvm*",
                                    "/usr/local/llvm*", "/opt/llvm*",      "/opt/llvm*/*"};
  for (const std::string& folder : split(environment("PATH"), ":")) {
    patterns.push_back(folder + "/llc");
    patterns.push_back(folder + "/llc-[0-9]*");
  }
  for (const std::string& pattern : patterns) {
    glob_t matches{};
    glob(pattern.c_str(), 0, nullptr, &matches);
    places.insert(places.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
  }
  for (const fs::path& place : list_folder(private_toolchains_folder())) places.push_back(place);
  return places;
}

void sort_by_version(std::vector<Toolchain>& toolchains) {
  std::ranges::stable_sort(toolchains, [](const Toolchain& a, const Toolchain& b) {
    return strverscmp(a.version.c_str(), b.version.c_str()) < 0;
  });
}

/// Stops at the first one that `wanted` names, when that is not empty.
std::vector<Toolchain> search(const std::string& wanted) {
  std::vector<fs::path> places = usual_places();
  const std::string hint = "llvm-" + wanted.substr(0, wanted.find('.'));
  if (!wanted.empty() && environment("CONVFUZZ_LLVM_PATH").empty()) {
    std::ranges::stable_partition(places, [&](const fs::path& place) { return place.filename() == hint; });
  }
  std::vector<Toolchain> found;
  std::set<fs::path> tried;
  for (const fs::path& place : places) {
    const auto llc = llc_under(place);
    if (!llc || !tried.insert(*llc).second) continue;
    try {
      Toolchain toolchain = probe_toolchain(*llc);
      if (!wanted.empty() && (toolchain.version + ".").starts_with(wanted + ".")) return {toolchain};
      const bool is_new = std::ranges::count(found, toolchain.major, &Toolchain::major) == 0;
      if (wanted.empty() && is_new) found.push_back(std::move(toolchain));
    } catch (const MachineError& error) {
      fmt::print(stderr, "convfuzz: passing over a toolchain: {}\n", error.what());
    }
  }
  sort_by_version(found);
  return found;
}

Toolchain choose(const std::string& entry) {
  if (entry.find_first_not_of("0123456789.") == std::string::npos && !entry.starts_with('.')) {
    const auto found = search(entry);
    if (!found.empty()) return found.front();
    throw MachineError(fmt::format("LLVM {0} is not installed: run `convfuzz toolchains install {0}`", entry));
  }
  if (const auto llc = llc_under(entry)) return probe_toolchain(*llc);
  if (const auto library = library_under(entry)) return probe_library(*library);
  if (contains(entry, "/") || fs::exists(entry))
    throw MachineError(fmt::format("there is no bin/llc and no shared libLLVM at {}", entry));
  throw InputError(fmt::format("'{}' is not an LLVM version, a prefix or a shared libLLVM", entry));
}

}  // namespace

fs::path private_toolchains_folder() { return user_folder("XDG_DATA_HOME", ".local/share"); }

std::vector<Toolchain> discover_toolchains() { return search(""); }

std::optional<Toolchain> with_symbols(const Toolchain& toolchain) {
  if (FunctionTable::has_names(toolchain)) return toolchain;
  std::vector<fs::path> places{private_toolchains_folder() / fmt::format("llvm-{}", toolchain.major)};
  for (const std::string& place : split(environment("CONVFUZZ_LLVM_PATH"), ":")) places.emplace_back(place);
  for (const fs::path& place : places) {
    try {
      const auto llc = llc_under(place);
      const Toolchain twin = llc ? probe_toolchain(*llc) : Toolchain();
      if (twin.major == toolchain.major && FunctionTable::has_names(twin)) return twin;
    } catch (const MachineError&) {  // NOLINT(bugprone-empty-catch) Looking for toolchains names the broken ones.
    }
  }
  return std::nullopt;
}

std::vector<Toolchain> choose_toolchains(const std::string& list) {
  std::vector<Toolchain> chosen;
  for (const std::string& entry : split(list, ",")) {
    Toolchain toolchain = choose(entry);
    if (std::ranges::count(chosen, toolchain.llc, &Toolchain::llc) > 0) continue;
    const auto twins = std::ranges::count(chosen, toolchain.version, &Toolchain::version);
    if (twins > 0) toolchain.label += fmt::format("#{}", twins + 1);
    chosen.push_back(std::move(toolchain));
  }
  if (chosen.empty()) chosen = discover_toolchains();
  if (chosen.empty()) throw MachineError("no LLVM was found: run `convfuzz toolchains install 22`");
  sort_by_version(chosen);
  const std::scoped_lock lock(chosen_mutex);
  for (const Toolchain& toolchain : chosen) ever_chosen[toolchain.llc] = toolchain;
  return chosen;
}

std::vector<Toolchain> chosen_toolchains() {
  const std::scoped_lock lock(chosen_mutex);
  std::vector<Toolchain> all;
  all.reserve(ever_chosen.size());
  for (const auto& [llc, toolchain] : ever_chosen) all.push_back(toolchain);
  return all;
}

}  // namespace convfuzz
