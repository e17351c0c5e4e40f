#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace convfuzz {

/// One command of a shell's line, with its quotes removed.
struct ShellCommand {
  std::vector<std::string> words;
  std::string input;   ///< What `<` names.
  std::string output;  ///< What `>` names.
  bool piped = false;  ///< It reads the output of the one before.
};

/// Splits a line as lit and a shell do, and expands and runs nothing. Throws InputError with the cause.
std::vector<ShellCommand> split_commands(std::string_view line);

}  // namespace convfuzz
