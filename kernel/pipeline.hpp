#pragma once
#include <map>

#include "kernel/lit.hpp"
#include "kernel/shell.hpp"

namespace convfuzz {

/// Follows a test's own file through pipes and temporary files, to each `llc` that it reaches. What only reads the
/// result, such as FileCheck, is passed over. What `opt` makes and no `llc` takes is compiled for the target of `opt`.
class Pipelines {
 public:
  explicit Pipelines(std::string module_triple) : triple_(std::move(module_triple)) {}

  /// Takes the commands of one RUN line. Throws InputError with the cause.
  void follow(const std::vector<ShellCommand>& commands, size_t line);
  /// Is called after the last line.
  void finish();
  const std::vector<RunLine>& runs() const { return runs_; }
  /// The lines that use `llc` or `opt` in a way that cannot be repeated, and why.
  const std::map<size_t, std::string>& skipped() const { return skipped_; }

 private:
  /// What a file or a pipe holds.
  struct Content {
    std::optional<Configuration> optimized;  ///< What `opt` was given, if it has run.
    size_t line = 0;                         ///< Where it did.
    std::string obstacle;                    ///< Why it is not just the test's file, or that after `opt`.
  };
  using Words = std::vector<std::string>;

  Content follow(ShellCommand command, const Content& piped, size_t line);
  Content optimize(const Content& input, const Words& flags, size_t line);
  void compile(const Content& input, const Words& flags, size_t line);

  std::string triple_;
  std::map<std::string, Content> files_{{"%s", {}}};
  std::vector<RunLine> runs_;
  std::map<size_t, std::string> skipped_;
  std::map<size_t, Content> never_compiled_;  ///< By line, the results of `opt` that no `llc` has taken so far.
};

}  // namespace convfuzz
