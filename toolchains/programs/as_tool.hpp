#pragma once
#include <span>

namespace convfuzz::worker {

/// Does what `llc` or `opt` does with standard input, by the library that is loaded, and gives the exit status.
/// `words` are the tool's name and its flags. A flag that the library alone cannot honour is refused.
int act_as_tool(std::span<char*> words);

}  // namespace convfuzz::worker
