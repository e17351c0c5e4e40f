#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <variant>

#include "toolchains/verdict/execution.hpp"

namespace convfuzz {

using Symbols = std::map<std::string, uint64_t, std::less<>>;

struct Image {
  std::string bytes;
  uint64_t entry = 0;  ///< An offset into `bytes`.
};

/// Lays out and relocates one small object file to run at `address`. Starting a linker would take ten times as long
/// as compiling the kernel. It refuses what needs a symbol that is not in `symbols`, a rare relocation, constructors or
/// thread-local storage.
std::variant<Image, NotRun> load_object(std::string_view object, std::string_view entry, uint64_t address,
                                        const Symbols& symbols);

}  // namespace convfuzz
