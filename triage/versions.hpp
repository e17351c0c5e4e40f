#pragma once
#include <span>

#include "corpus/store/store.hpp"
#include "toolchains/compile/toolchain.hpp"

// A finding's table of versions.
namespace convfuzz {

/// Enters what a toolchain did with the reproducer. One that could not run a wrong result has not passed.
void enter(Finding& finding, const Toolchain& toolchain, const Outcome& outcome, const Kernel& reproducer);

/// The kernel of a stored finding, as its repro.ll now is. Throws InputError.
Kernel reproducer_of(const Finding& stored);

/// Tries a stored reproducer on the toolchains that it has not met, marks it if it is fixed, and stores it again. Adds
/// to `not_run` where it should have been run and was not. Throws InputError.
void retry(Finding& stored, const Store& store, std::span<const Toolchain> toolchains, Limits limits,
           NotRunCounts& not_run);

}  // namespace convfuzz
