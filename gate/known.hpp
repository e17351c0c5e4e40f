#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace convfuzz {

/// What an entry of the list can accept.
enum class Trouble { crash, hang, wrong, slow_compile, slow_code, lost_support, not_run, undecided };

/// As the list and JSON spell it.
const char* name(Trouble trouble);

/// A list of accepted failures. A line has what it accepts and a colon, then an input's path or a finding's id, and
/// after `#` a comment. In format 1 the first part did not exist, and a line without it accepts every regression.
class KnownFailures {
 public:
  struct Entry {
    std::string key;
    size_t line;
    std::vector<Trouble> troubles;  ///< None in an entry of format 1.
    /// A path matches the end of the input's, by whole names, so that the list works from any folder.
    bool matches(std::string_view path, std::span<const std::string> ids) const;
    bool covers(Trouble trouble) const;
    /// As a line would have it.
    std::string text() const;
  };

  KnownFailures() = default;
  /// Throws InputError that names `file` and the line.
  KnownFailures(std::string text, const std::string& file);

  const std::vector<Entry>& entries() const { return entries_; }
  /// `ids` are all that the input's finding goes by.
  bool accepts(Trouble trouble, std::string_view path, std::span<const std::string> ids = {}) const;
  void add(Trouble trouble, const std::string& key, std::string_view comment);
  /// What was read, comments and all, and then what was added.
  const std::string& text() const { return text_; }

 private:
  void move_to_current_format();

  std::string text_;
  int64_t format_ = 0;  ///< As its header says. 0 when it has none.
  std::vector<Entry> entries_;
};

}  // namespace convfuzz
