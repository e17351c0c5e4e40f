#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

// What an object file needs of the CPU and of the linker.
namespace convfuzz {

bool is_elf_object(std::string_view bytes);
std::vector<std::string_view> undefined_symbols(std::string_view object);
/// The features beyond SSE2 that an x86 object uses, as LLVM spells them, each with an instruction that needs it.
std::map<std::string, std::string> x86_features_used(std::string_view object);

}  // namespace convfuzz
