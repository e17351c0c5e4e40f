#pragma once
#include "corpus/store/finding.hpp"
#include "targets/target.hpp"

namespace convfuzz {

/// A file of corpus/regressions, with what corpus/ledger.json says of it.
struct ShippedBug {
  fs::path file;
  Kernel kernel;  ///< With the call of its `main`, if it has one.
  Signature signature;
  std::string url;
  std::vector<std::string> cpus;
  std::set<int> fails_on;  ///< Major versions.
  std::set<int> hangs_on;  ///< Some of those.
  std::string suspect;     ///< The function of LLVM that blame ranks first for it, if any.

  /// The kernel on a CPU of a target whose own configuration is not among that target's: one that it is known to hit,
  /// or else a typical one. Nothing if there is no such CPU for it.
  std::optional<Kernel> moved_to(const Target& target) const;
};

/// Read once. Throws InputError.
const std::vector<ShippedBug>& shipped_bugs();
/// Null for any other file.
const ShippedBug* shipped_bug_in(const fs::path& file);

}  // namespace convfuzz
