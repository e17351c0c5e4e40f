#pragma once
#include <span>

#include "kernel/kernel.hpp"

// IR files as lit tests: RUN lines, which are parsed and never given to a shell, and an optional QEMU_CPU line.
namespace convfuzz {

/// One way in which the RUN lines put the file through `llc`.
struct RunLine {
  size_t line = 0;              ///< 0 in a file that has none.
  Configuration configuration;  ///< Its triple is empty when neither the line nor the module names one.
};

struct RunLines {
  std::vector<RunLine> runs;         ///< At least one, and no two alike.
  std::vector<std::string> skipped;  ///< "FILE:LINE: why", for each use of `llc` or `opt` that cannot be repeated.
};

/// Throws InputError that names `file` and the line, also when every line would be skipped.
RunLines read_run_lines(const ir::Code& code, const std::string& file);
/// "llc -mtriple=... < INPUT", after `opt` if that runs. `bin` goes before the name of each tool.
std::string command_line(const Configuration& configuration, std::string_view input, std::string_view bin = "");
/// The kernel as a whole program under its RUN line. Any such lines that it had are dropped.
std::string as_lit_test(const Kernel& kernel);
}  // namespace convfuzz
