#pragma once
#include <optional>

#include "toolchains/compile/toolchain.hpp"

// A shared libLLVM that comes with no tools, as a JIT's does.
namespace convfuzz {

/// The place itself, if it is a shared library, or the one libLLVM in it or in its `lib`.
std::optional<fs::path> library_under(const fs::path& place);
/// Gives the library an `llc` and an `opt` in the cache: scripts that start a fresh worker in place of each. All that
/// takes a toolchain, `repro.sh` too, then works as with any other. Throws MachineError.
Toolchain probe_library(const fs::path& library);

}  // namespace convfuzz
