#pragma once
#include "corpus/store/finding.hpp"
#include "corpus/store/run.hpp"
#include "generator/cases/case.hpp"
#include "toolchains/process/process.hpp"

namespace convfuzz {

/// File names and their content.
using Files = std::map<std::string, std::string>;

/// Writes files into a folder; those that end in .sh can be run.
void write_files(const fs::path& folder, const Files& files);
/// Whether convfuzz gives that name to a file of a finding.
bool is_finding_file(const std::string& name);
/// Reads a case file. Throws InputError.
Case read_case(const fs::path& file);

/// A folder of files that are each written in one step. Any number of processes may use it at once, and be killed.
/// Its readers name a damaged file on standard error and pass over it.
class Store {
 public:
  /// Makes the store if there is none. Throws as `require_room` does.
  static Store create(const fs::path& root);
  /// Throws InputError for a store of a later format, and for a folder that is none and has files where a store has
  /// its.
  static void require_room(const fs::path& root);
  /// Throws InputError when `root` is not a store.
  static Store open(const fs::path& root);
  static bool is_store(const fs::path& root);

  const fs::path& root() const { return root_; }
  fs::path corpus() const { return root_ / "corpus"; }
  /// Failing cases that have not been minimized yet.
  fs::path pending() const { return root_ / "pending"; }
  fs::path folder(const std::string& id) const { return root_ / "findings" / id; }
  /// A reproducer that seems to show the same bug as another is in `joined/`.
  fs::path folder(const Finding& finding) const {
    return finding.is_joined ? root_ / "joined" / finding.id : folder(finding.id);
  }

  /// Writes a kernel into `corpus()` or `pending()`, as its case if it has one, under a name made from its content.
  static fs::path put(const fs::path& part, const Kernel& kernel);
  /// Nothing when the file is damaged, or has been removed since it was listed. A case comes without its harness.
  static std::optional<Kernel> get(const fs::path& file);

  /// Adds a whole finding. False when one with its id is there.
  bool add(const Finding& finding, Files files) const;
  void update(const Finding& finding, Files files) const;
  /// Ordered by id, without those in `known`.
  std::vector<Finding> findings(const std::set<std::string>& known = {}) const;
  /// The same, and then the joined ones.
  std::vector<Finding> reproducers(const std::set<std::string>& known = {}) const;
  std::vector<fs::path> reproducer_folders() const;
  /// The findings and runs that this object has had to pass over.
  const std::set<std::string>& damaged() const { return damaged_; }

  void save(const Run& run) const;
  /// Oldest first.
  std::vector<Run> runs() const;
  /// Keeps the first few kernels that are invalid or unexplained, each with a report.
  void keep_own_bug(const Kernel& kernel, const std::string& report, const char* extension) const;

  /// Keeps other processes out of a look-then-add, until the result is dropped.
  Descriptor lock() const;
  /// Removes what killed writers have left half written.
  void sweep() const;

 private:
  explicit Store(fs::path root) : root_(std::move(root)) {}
  std::vector<Finding> read_all(bool joined, const std::set<std::string>& known) const;

  fs::path root_;
  mutable std::set<std::string> damaged_;
};

}  // namespace convfuzz
