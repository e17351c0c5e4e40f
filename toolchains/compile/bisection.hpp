#pragma once
#include <string>
#include <string_view>
#include <vector>

// LLVM's -opt-bisect-limit.
namespace convfuzz {

/// The flag that lets only so many of the optional passes run.
std::string bisect_limit(int passes);
/// Those that a log says it has let run, in order, each as "PASS on FUNCTION".
std::vector<std::string> passes_in(std::string_view log);
std::string pass_of(const std::string& run);
/// Only the letters and digits of a pass's name, so that its spellings compare equal.
std::string squeezed(std::string_view name);

}  // namespace convfuzz
