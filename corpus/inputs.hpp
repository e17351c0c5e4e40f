#pragma once
#include <span>

#include "targets/target.hpp"
#include "toolchains/compile/stock.hpp"

namespace convfuzz {

/// What could not be read, and what was passed over. Neither keeps the other inputs from being tried.
struct Remarks {
  struct Error {
    fs::path file;
    std::string message;  ///< It names the file.
  };
  std::vector<Error> errors;
  std::vector<std::string> notes;

  Remarks& operator+=(const Remarks& more);
};

/// The IR and case files that the paths name, with folders searched to any depth. Of a store, these are its corpus
/// and its reproducers.
std::vector<fs::path> find_inputs(const std::vector<std::string>& paths, Remarks& remarks);

/// Each input under `to`, with the one that has its relative path under `from`, if any. One that is only there is an
/// error.
std::map<fs::path, fs::path> pair_inputs(const fs::path& from, const fs::path& to, Remarks& remarks);

struct InputOptions {
  std::vector<std::string> llc_flags;  ///< They override the file's own.
  /// One TVM target overrides the file's own. A file that has no triple or no CPU is compiled for each other.
  std::vector<Target> targets;
  bool run_main = false;
  bool make_calls = false;  ///< Of the functions of an IR file, whether or not it has a `main`.
  std::string opt;          ///< The flag for an `opt` that comes before `llc`, for a file with no RUN line.
  Limits limits;            ///< For finding those calls.
  /// These kernels take the place of what their files hold.
  std::multimap<fs::path, Kernel> moved;
  /// For a file of the last toolchain, the one that the first is given in its place.
  std::map<fs::path, fs::path> predecessors;
};

/// One kernel of a file. An IR file has one for each different RUN line.
struct Input {
  fs::path file;
  size_t line = 0;  ///< Of the RUN line, where the file has several.
  Kernel kernel;
  NotRun not_run;  ///< Why the kernel is not run, if it is not.
  /// Of a layer that is too large to run: what is run in its place, once the whole has compiled.
  std::shared_ptr<const Input> strip;
  std::string extent;                        ///< Of such a strip.
  std::shared_ptr<const Input> predecessor;  ///< What the old toolchain is given, if that is another file.

  /// "FILE", or "FILE:LINE".
  std::string label() const;
};

/// Reads an IR or case file, and gives at least one input. `toolchains` are asked to read bitcode. Throws InputError.
std::vector<Input> load_inputs(const fs::path& file, const InputOptions& options, std::span<const Toolchain> toolchains,
                               Remarks& remarks);

/// For a case to which `make_harness` gives none.
NotRun why_no_harness(const Case& subject);

/// Throws InputError when the outcomes of an input, one for each toolchain, show that it is not just too new or too old
/// for them: no installed LLVM reads it, or takes its flags.
void require_acceptable(const Input& input, std::span<const Outcome> outcomes, std::span<const Toolchain> toolchains);
/// Throws for a result that is wrong with no sign that LLVM is at fault.
[[noreturn]] void blame_input(const Input& input, const Outcome& unblamed);

}  // namespace convfuzz
