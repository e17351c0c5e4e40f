#pragma once
#include <map>
#include <set>

#include "corpus/store/cause.hpp"
#include "support/json.hpp"

namespace convfuzz {

/// Orders labels as versions: 6.0.1 before 10.0.0.
struct ByVersion {
  bool operator()(const std::string& a, const std::string& b) const { return strverscmp(a.c_str(), b.c_str()) < 0; }
};
using VersionTable = std::map<std::string, Verdict, ByVersion>;

/// A bug that convfuzz ships.
struct KnownBug {
  std::string file;  ///< Its name in corpus/regressions.
  std::string url;   ///< Of its upstream report, if it has one.
};

/// What a maintainer wants to see beside a reproducer. Any of it may be missing.
struct Evidence {
  std::string build;      ///< The version of `llc` that it is from, and its host.
  std::string error;      ///< The compiler's own line.
  std::string lanes;      ///< Of wrong code: the inputs, and the expected and actual results.
  std::string bad;        ///< The assembly of its kernel,
  std::string good;       ///< and that of a right compile,
  std::string good_from;  ///< which is this one.
  // As that LLVM prints them, under their RUN line:
  std::string kernel;   ///< what fails, with no harness,
  std::string program;  ///< and with its `main`, if it has one.
};

/// One reproducer, and the bug that it shows.
struct Finding {
  std::string id;
  std::string first_id;    ///< That it was first stored under. A merge may have had to give it another.
  fs::path folder;         ///< Where it was read from, or stored.
  bool is_joined = false;  ///< It seems to show the same bug as another,
  std::string joined_to;   ///< which has this id. That may be unknown.
  std::string title;
  Verdict verdict = Verdict::crash;  ///< On the newest version that fails,
  Signature signature;               ///< and so is this.
  std::set<Signature> aliases;       ///< The telling signatures of the same reproducer on other versions.
  Arch arch = Arch::x86;
  VersionTable versions;
  std::map<std::string, std::string> symptoms;  ///< For each version that has something to say.
  std::set<std::string> builds;                 ///< Of the toolchains that it has been tried on.
  Configuration configuration;
  std::string pass;
  std::optional<int> dag_combine;  ///< The number of the first that makes it fail, as LLVM's debug counter has it.
  std::vector<std::string> stack;
  Blame blame;
  std::vector<std::string> suspects;             ///< Functions of LLVM, the most likely first.
  std::string suspects_note;                     ///< Which build they are from, or why there are none.
  std::optional<std::vector<std::string>> cpus;  ///< The real ones that it hits. Nothing when none was tried.
  std::vector<std::string> untried_cpus;
  bool ordinary = false;  ///< It hits a real CPU, and its IR is as kernel/ordinary.hpp has it.
  std::optional<KnownBug> known;
  Evidence evidence;
  std::string workaround;
  std::string witness;
  bool proven = false;  ///< For a wrong result.
  std::string doubt;    ///< Why it is not.
  bool traps = false;   ///< It ends at an instruction that is undefined on purpose, and not at one that a CPU may lack.
  bool cut_out = false;             ///< It was met in a part of a function that was called alone.
  std::vector<std::string> traits;  ///< Of the smallest case that showed it.
  double rate = 1;
  double timeout = 0;  ///< The limits that it was confirmed at.
  size_t memory = 0;
  int instructions = 0;
  int64_t found = 0;  ///< Unix time.
  bool fixed = false;

  /// The oldest version that fails, and the oldest after the last one that does. Empty when there is none.
  std::string first_bad() const;
  std::string first_fixed() const;
  /// The version from which on it fails as on the newest that does, if the one tried before that is right.
  std::string regressed_in() const;
  bool passes_anywhere() const;
  /// Whether it is a wrong result on any version.
  bool needs_running() const;
};

/// Ordinary ones first, and of those wrong code; regressions before old bugs, and odd configurations and fixed bugs
/// last.
void sort_by_harm(std::vector<Finding>& findings);

/// The content of finding.json.
Json to_record(const Finding& finding);
/// Throws InputError.
Finding read_finding(const fs::path& folder);
/// From the repro.ll in its folder. Throws InputError.
Cause cause_of(const Finding& stored);

}  // namespace convfuzz
