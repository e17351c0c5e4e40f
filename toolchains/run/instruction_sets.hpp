#pragma once
#include "kernel/kernel.hpp"
#include "toolchains/binary/machine_code.hpp"

// Code that uses an extension which its CPU lacks is wrong, even where this host happens to have that extension.
namespace convfuzz {

/// One of the `needed` features that no function of the kernel was compiled for. Nothing, too, when that is not
/// certain: the tables do not know its CPU or a feature, or the IR brings machine code of its own.
std::optional<std::string_view> missing_feature(DecodedFeatures needed, const Kernel& kernel);

bool has_foreign_instruction(std::string_view object, const Kernel& kernel);

}  // namespace convfuzz
