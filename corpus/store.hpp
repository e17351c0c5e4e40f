#pragma once
#include "corpus/finding.hpp"
#include "corpus/run.hpp"
#include "generator/case.hpp"
#include "toolchains/process.hpp"

namespace convfuzz {

/// File names and their content.
using Files = std::map<std::string, std::string>;

/// Writes files into a folder; those that end in .sh can be run.
void write_files(const fs::path& folder, const Files& files);
/// Reads a case file. Throws InputError.
Case read_case(const fs::path& file);

/// A folder of files that are each written in one step. Any number of processes may use it at once, and be killed.
/// Its readers name a damaged file on standard error and pass over it.
class Store {
 public:
  /// Makes the store if there is none. Throws InputError for one of a later format.
  static Store create(const fs::path& root);
  /// Throws InputError when `root` is not a store.
  static Store open(const fs::path& root);
  static bool is_store(const fs::path& root);

  const fs::path& root() const { return root_; }
  fs::path corpus() const { return root_ / "corpus"; }
  /// Failing cases that have not been minimized yet.
  fs::path pending() const { return root_ / "pending"; }
  fs::path folder(const std::string& id) const { return root_ / "findings" / id; }
  /// Findings that a merge has found to be the same bug as another.
  fs::path joined() const { return root_ / "joined"; }

  /// Writes a case into `corpus()` or `pending()`, under a name made from its content.
  static fs::path put(const fs::path& part, const Case& subject);
  /// Nothing when the file is damaged, or has been removed since it was listed.
  static std::optional<Case> get(const fs::path& file);

  /// Adds a whole finding. False when one with its id is there.
  bool add(const Finding& finding, Files files) const;
  void update(const Finding& finding, Files files) const;
  /// Ordered by id, without those in `known`.
  std::vector<Finding> findings(const std::set<std::string>& known = {}) const;
  static std::vector<Finding> findings_in(const fs::path& folder, const std::set<std::string>& known = {});

  void save(const Run& run) const;
  /// Oldest first.
  std::vector<Run> runs() const;
  /// Keeps the first few cases that are invalid or unexplained, each with a report.
  void keep_own_bug(const std::optional<Case>& subject, const std::string& report, const char* extension) const;

  /// Keeps other processes out of a look-then-add, until the result is dropped.
  Descriptor lock() const;
  /// Removes what killed writers have left half written.
  void sweep() const;

 private:
  explicit Store(fs::path root) : root_(std::move(root)) {}
  fs::path root_;
};

}  // namespace convfuzz
