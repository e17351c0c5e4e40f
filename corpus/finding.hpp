#pragma once
#include <map>
#include <set>

#include "support/json.hpp"
#include "targets/configuration.hpp"
#include "toolchains/verdict.hpp"

namespace convfuzz {

/// Orders labels as versions: 6.0.1 before 10.0.0.
struct ByVersion {
  bool operator()(const std::string& a, const std::string& b) const { return strverscmp(a.c_str(), b.c_str()) < 0; }
};
using VersionTable = std::map<std::string, Verdict, ByVersion>;

/// What tells one bug from another.
struct Cause {
  Arch arch = Arch::x86;
  std::string signature;  ///< On the newest version that fails.
  /// For a wrong result or an endless compile, which leave no message: the operations that the reproducer needs.
  std::vector<std::string> operations;
  std::set<std::string> aliases;  ///< The telling signatures of the same reproducer on other versions.
  std::string setting;  ///< What the reproducer needs of its target. It may be unknown, and is no part of the id.
  std::vector<std::string> patterns;     ///< Causes that share one of these are one bug, whatever their symptoms.
  std::set<std::string> other_patterns;  ///< Those of the same reproducer on other versions.

  bool is_wrong() const { return signature == "wrong"; }
  /// Whether every kernel has this family of operations.
  static bool is_everyday(std::string_view operation);
  /// Whether the signature alone names a bug.
  static bool is_telling(std::string_view signature) {
    return signature.starts_with("fatal") || signature.starts_with("crash");
  }
  /// The same on every machine that finds this bug.
  std::string id() const;
};

/// One bug.
struct Finding {
  std::string id;
  std::string title;
  Verdict verdict = Verdict::crash;  ///< On the newest version that fails.
  Cause cause;
  VersionTable versions;
  std::map<std::string, std::string> symptoms;  ///< For each version that has something to say.
  std::set<std::string> builds;                 ///< Of the toolchains that it has been tried on.
  Configuration configuration;
  std::string pass;
  std::vector<std::string> stack;
  std::string workaround;
  std::string witness;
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
};

/// The content of finding.json.
Json to_record(const Finding& finding);
/// Throws InputError.
Finding read_finding(const fs::path& folder);

}  // namespace convfuzz
