#pragma once

#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// Asks an `llc` about itself, and checks that it compiles. Throws MachineError when it is broken or too old.
/// `library` is given for an `llc` that convfuzz wrote for it.
Toolchain probe_toolchain(const fs::path& llc, const fs::path& library = {});

}  // namespace convfuzz
