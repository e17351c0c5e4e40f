#include <fmt/ranges.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/find/discover.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz {
namespace {

void announce_and_run(const std::vector<std::string>& words) {
  const std::string command = fmt::format("{}", fmt::join(words, " "));
  fmt::print(stderr, "convfuzz: running {}\n", command);
  if (!run_attached(words)) throw MachineError("this failed: " + command);
}

bool debian_has(const std::string& package) {
  const auto apt_cache = find_program("apt-cache");
  if (!apt_cache) return false;
  const Exit policy = run({{*apt_cache, "policy", package}, {{"LC_ALL", "C"}}}, {}, {.seconds = 120});
  return policy.output.starts_with(package + ":") && !contains(policy.output, "Candidate: (none)");
}

std::string conda_package(int major) {
  // The tools got a package of their own with LLVM 8.
  return fmt::format("{}={}", major < 8 ? "llvmdev" : "llvm-tools", major == 10 ? "10.0.0" : std::to_string(major));
}

/// False when there is no installer.
bool install_from_conda(int major) {
  for (const char* name : {"micromamba", "mamba", "conda"}) {
    if (const auto installer = find_program(name)) {
      announce_and_run({*installer, "create", "--yes", "--quiet", "--prefix",
                        private_toolchains_folder() / fmt::format("llvm-{}", major), "--override-channels", "--channel",
                        "conda-forge", conda_package(major)});
      return true;
    }
  }
  return false;
}

}  // namespace

void install_with_symbols(int major) {
  if (!install_from_conda(major))
    throw MachineError("it comes from conda-forge: put micromamba, mamba or conda on PATH");
}

void install_toolchain(int major) {
  const std::string package = fmt::format("llvm-{}", major);
  const auto apt = find_program("apt-get");
  const auto sudo = find_program("sudo");
  const bool in_debian = apt && debian_has(package);
  if (in_debian && (geteuid() == 0 || sudo)) {
    std::vector<std::string> words{*apt, "install", "-y", "--no-install-recommends", package};
    if (geteuid() != 0) words.insert(words.begin(), *sudo);
    announce_and_run(words);
    return;
  }
  if (install_from_conda(major)) return;
  if (in_debian) throw MachineError(fmt::format("run `apt-get install {}` as root", package));
  throw MachineError(fmt::format(
      "apt offers no {} (is its list up to date?): put micromamba, mamba or conda on PATH to get it from conda-forge",
      package));
}

}  // namespace convfuzz
