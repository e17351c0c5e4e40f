#pragma once
#include <string>
#include <string_view>

// A stripped LLVM has no name for most functions. Such a suspect is stored as "ADDRESS after NEIGHBOUR".
namespace convfuzz {

inline bool is_address(std::string_view suspect) { return suspect.starts_with("0x"); }
/// Its name, or else the part of LLVM that it lies in.
std::string suspect_in_words(std::string_view suspect);

}  // namespace convfuzz
