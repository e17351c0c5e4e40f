#pragma once
#include <functional>

#include "corpus/inputs.hpp"
#include "support/json.hpp"
#include "targets/target.hpp"
#include "toolchains/compile/toolchain.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz::cli {

enum ExitCode : int { kClean = 0, kBroken = 1, kBadInput = 2, kMachineFailed = 3 };

/// The command line, parsed. main.cpp alone knows the flags; each command reads the fields that it has.
struct Options {
  std::vector<std::string> inputs;
  std::vector<std::string> llc_flags;  ///< After `--`.
  std::string llvm;
  std::string target;
  std::string opt;
  std::string out;
  Limits limits;
  int jobs = 0;
  bool json = false;

  bool run = false;
  bool global_isel = false;
  bool verify_machine_code = false;
  std::optional<uint64_t> seed;
  int64_t count = 0;   ///< `--count`, `--cases`
  double seconds = 0;  ///< `--time`, `--fuzz`
  std::string emit = "ir";
  bool no_seeds = false;
  bool blind = false;
  bool no_breakpoints = false;
  bool only_new = false;
  std::string source;
  std::string focus;
  std::string corpus;
  std::string shard;
  std::string test;
  std::string html;
  std::vector<std::string> shapes;

  std::string from;
  std::string to;
  std::string from_inputs;
  std::string to_inputs;
  std::string known;
  bool write_known = false;
  bool strict = false;
  std::string junit;
  std::string markdown;

  std::vector<Target> targets() const;
  InputOptions input_options() const;
};

// One file each.
ExitCode list_toolchains(const Options& options);
ExitCode install_toolchains(const Options& options);
ExitCode generate(const Options& options);
ExitCode fuzz(const Options& options);
ExitCode check(const Options& options);
ExitCode minimize(const Options& options);
ExitCode import_workloads(const Options& options);
ExitCode gate(const Options& options);
ExitCode merge(const Options& options);
ExitCode report(const Options& options);
ExitCode coverage(const Options& options);

}  // namespace convfuzz::cli
