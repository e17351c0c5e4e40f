#pragma once

#include "ir/text/code.hpp"
#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// A .ll or a .bc file. The text of bitcode is that of the oldest toolchain that can read it. Throws InputError.
ir::Code read_ir(const fs::path& file, std::span<const Toolchain> toolchains);
/// Bitcode as a toolchain prints it.
std::optional<std::string> print_bitcode(const Toolchain& toolchain, std::string_view bitcode,
                                         std::string* complaint = nullptr);

}  // namespace convfuzz
