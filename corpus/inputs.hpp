#pragma once
#include <span>

#include "generator/case.hpp"
#include "targets/target.hpp"
#include "toolchains/lab.hpp"

namespace convfuzz {

/// The IR and case files that the paths name, with folders searched to any depth. Of a store, these are its corpus
/// and its reproducers. Throws InputError for a path that is missing.
std::vector<fs::path> find_inputs(const std::vector<std::string>& paths);

struct InputOptions {
  std::vector<std::string> llc_flags;  ///< They override the file's own.
  std::optional<Target> target;        ///< A TVM target overrides the file's own; another only fills in its triple.
  bool run_main = false;
};

struct Input {
  Subject subject;
  std::optional<Case> source;
};

/// Reads an IR or case file. `toolchains` are asked to read bitcode. Throws InputError.
Input load_input(const fs::path& file, const InputOptions& options, std::span<const Toolchain> toolchains);

/// Throws InputError when what `rejecter` refused is not just too new or too old for it, but broken.
void require_parsable(const fs::path& file, const Subject& subject, const Outcome& rejection,
                      const Toolchain& rejecter);

/// Throws when the outcomes of an input, one for each toolchain, show a fault in it and not in LLVM.
void blame_input(const fs::path& file, const Input& input, std::span<const Outcome> outcomes,
                 std::span<const Toolchain> toolchains);

}  // namespace convfuzz
