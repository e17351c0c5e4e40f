#include <fmt/ranges.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::cli {

ExitCode list_toolchains(const Options& options) {
  std::vector<std::vector<std::string>> rows{{"LLVM", "TARGETS", "WARM WORKER", "ASSERTIONS", "SYMBOLS", "LLC"}};
  Json list = Json::array();
  for (const Toolchain& toolchain : choose_toolchains(options.llvm)) {
    std::vector<std::string> targets;
    for (const auto& [arch, backend] : toolchain.backends) targets.emplace_back(name(arch));
    const bool warm = !toolchain.is_opaque();
    const auto named = with_symbols(toolchain);
    rows.push_back({toolchain.label, fmt::format("{}", fmt::join(targets, ",")), warm ? "yes" : "no",
                    toolchain.assertions ? "yes" : "no",
                    !named                        ? "no"
                    : named->llc == toolchain.llc ? "yes"
                                                  : "in a twin",
                    toolchain.llc});
    list.push_back({{"version", toolchain.version},
                    {"major", toolchain.major},
                    {"prefix", toolchain.llc.parent_path().parent_path()},
                    {"llc", toolchain.llc},
                    {"targets", targets},
                    {"worker", warm},
                    {"assertions", toolchain.assertions},
                    {"symbols", named ? Json(named->images.front()) : Json()}});
  }
  options.json ? print_json({{"toolchains", list}}) : print_table(rows);
  return kClean;
}

ExitCode install_toolchains(const Options& options) {
  std::vector<int> wanted;
  for (const std::string& version : split(fmt::format("{}", fmt::join(options.inputs, ",")), ",")) {
    const int64_t major = parse_integer(version).value_or(0);
    if (major < 6 || major > 999)
      throw InputError(fmt::format("'{}' is not a major version of LLVM from 6 up", version));
    wanted.push_back(static_cast<int>(major));
  }
  const std::vector<Toolchain> installed = discover_toolchains();
  for (const int major : wanted) {
    if (std::ranges::count(installed, major, &Toolchain::major) == 0) install_toolchain(major);
  }
  Options listing = options;
  listing.llvm = fmt::format("{}", fmt::join(wanted, ","));
  for (const Toolchain& toolchain : choose_toolchains(listing.llvm)) {
    try {
      if (!toolchain.is_opaque() && !with_symbols(toolchain)) install_with_symbols(toolchain.major);
    } catch (const MachineError& error) {
      fmt::print(stderr, "convfuzz: LLVM {} is stripped, and no twin with symbols was installed: {}\n", toolchain.label,
                 error.what());
    }
  }
  return list_toolchains(listing);
}

}  // namespace convfuzz::cli
