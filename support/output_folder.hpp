#pragma once
#include <functional>
#include <map>
#include <set>

#include "support/files.hpp"

namespace convfuzz {

/// A folder that the user named for results, and that may hold the user's own files too. Only a file that convfuzz
/// wrote, and that nobody has changed since, is replaced or removed. The record of those is kept in the cache, so that
/// the folder holds nothing but results.
class OutputFolder {
 public:
  /// `looks_own` judges a file of which there is no record, as after an earlier release or on another machine.
  using Recognizer = std::function<bool(const OutputFolder& folder, const std::string& name)>;
  OutputFolder(fs::path folder, Recognizer looks_own);

  const fs::path& path() const { return folder_; }
  bool has_record_of(const std::string& name) const { return written_.contains(name); }
  /// Whether a file of that name is there, and is convfuzz's.
  bool owns(const std::string& name) const;
  /// Throws InputError when anything else has that name.
  void require_free(const std::string& name) const;
  /// Throws as `require_free` and `write_file` do.
  void write(const std::string& name, std::string_view content, bool executable = false);

 private:
  fs::path folder_;
  Recognizer looks_own_;
  fs::path record_;
  std::map<std::string, std::set<std::string>> written_;  ///< The digest of each content that a name has been given.
};

}  // namespace convfuzz
