#pragma once
#include <vector>

#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// Where `install_toolchain` puts what Debian does not have.
fs::path private_toolchains_folder();
/// One working toolchain for each major version in the usual places, oldest first. Broken ones are named on
/// standard error.
std::vector<Toolchain> discover_toolchains();
/// The toolchains in a comma-separated list of versions, prefixes and shared libraries, oldest first; all of them for
/// an empty list. Throws MachineError when one is missing or broken, and InputError for an entry that is neither.
std::vector<Toolchain> choose_toolchains(const std::string& list);
/// All that `choose_toolchains` has given in this process.
std::vector<Toolchain> chosen_toolchains();
/// The toolchain itself if its library has the names of all its functions, or else one of the same major version that
/// does.
std::optional<Toolchain> with_symbols(const Toolchain& toolchain);
/// Installs a build of a major version that has those names. Throws MachineError.
void install_with_symbols(int major);
/// Installs one major version. Throws MachineError, with what the user can do about it.
void install_toolchain(int major);

}  // namespace convfuzz
