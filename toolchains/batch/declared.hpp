#pragma once
#include "kernel/declared.hpp"
#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// Asks the toolchain's libLLVM. One without a shared library, or older than LLVM 9, declares nothing.
std::shared_ptr<DeclaredIntrinsics> intrinsics_of(const Toolchain& toolchain);

}  // namespace convfuzz
