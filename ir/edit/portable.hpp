#pragma once
#include "ir/model/module.hpp"

// Steps towards the dialect that every LLVM from 6 reads. Each may lose a failure, so each is tried as a candidate.
namespace convfuzz::ir {

/// Writes out `splat`, and says `undef` for `poison`.
void use_old_constants(Module& module);
/// Drops the flags and attributes that LLVM 6 does not know.
void drop_new_flags(Module& module);
/// Gives intrinsics the older names and signatures, which newer versions upgrade as they read.
void use_old_intrinsics(Module& module);
/// Replaces `ptr`. A module with pointers that it cannot type, such as those in an initializer, is left as it is.
void use_typed_pointers(Module& module);

}  // namespace convfuzz::ir
