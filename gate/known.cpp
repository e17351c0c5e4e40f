#include "gate/known.hpp"

#include <fmt/ranges.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr std::string_view kHeader = "# convfuzz known failures, format ";
constexpr int kKnownFormat = 2;
constexpr size_t kLongestEntry = 4096;
constexpr std::array kTroubleNames{"crash",     "hang",         "wrong",   "slow_compile",
                                   "slow_code", "lost_support", "not_run", "undecided"};

std::string normal_path(std::string_view path) {
  std::string text(path);
  std::ranges::replace(text, '\\', '/');
  return std::filesystem::path(text).lexically_normal();
}

std::optional<int64_t> format_in(std::string_view line) {
  line = trim(line);
  return lower(line).starts_with(kHeader) ? parse_integer(trim(line.substr(kHeader.size()))) : std::nullopt;
}

/// A line without its comment.
std::string_view entry_in(std::string_view line) {
  line = trim(line);
  return line.starts_with('#') ? "" : trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

/// What stands before an entry's colon, where that is no part of a path. Empty when there is none.
std::string_view label_of(std::string_view entry) {
  const size_t colon = entry.find_first_of(":/\\.\"");
  const bool is_drive = colon == 1;
  return colon != std::string_view::npos && entry[colon] == ':' && !is_drive ? entry.substr(0, colon) : "";
}

/// Nothing when a word is not the name of one.
std::optional<std::vector<Trouble>> parse_troubles(std::string_view label) {
  std::vector<Trouble> troubles;
  for (std::string& word : split(lower(label), ",")) {
    std::ranges::replace_if(
        word, [](char c) { return c == '-' || c == ' '; }, '_');
    const auto* found = std::ranges::find(kTroubleNames, word);
    if (found == kTroubleNames.end()) return std::nullopt;
    troubles.push_back(static_cast<Trouble>(found - kTroubleNames.begin()));
  }
  return troubles.empty() ? std::nullopt : std::optional(troubles);
}

}  // namespace

const char* name(Trouble trouble) { return kTroubleNames.at(static_cast<size_t>(trouble)); }

bool KnownFailures::Entry::matches(std::string_view path, std::span<const std::string> ids) const {
  return has(ids, lower(key)) || ("/" + normal_path(path)).ends_with("/" + key);
}

bool KnownFailures::Entry::covers(Trouble trouble) const {
  return troubles.empty() ? trouble != Trouble::not_run && trouble != Trouble::undecided : has(troubles, trouble);
}

std::string KnownFailures::Entry::text() const {
  std::vector<const char*> names;
  for (const Trouble trouble : troubles) names.push_back(name(trouble));
  return names.empty() ? key : fmt::format("{}: {}", fmt::join(names, ", "), key);
}

KnownFailures::KnownFailures(std::string text, const std::string& file) : text_(std::move(text)) {
  size_t number = 0;
  for (const std::string_view line : lines(text_)) {
    ++number;
    if (contains(line, std::string_view("\0", 1))) throw InputError(file, number, "a NUL byte: save the file as UTF-8");
    format_ = std::max(format_, format_in(line).value_or(0));
    if (format_ > kKnownFormat) throw InputError(file, number, "this format is from a later convfuzz");
    std::string_view key = entry_in(line);
    if (key.empty()) continue;
    if (key.size() > kLongestEntry) throw InputError(file, number, "too long for a path or an id");
    const std::string_view label = format_ == 1 ? "" : label_of(key);
    const auto troubles = parse_troubles(label);
    if (troubles) key = trim(key.substr(label.size() + 1));
    if (!troubles && !label.empty() && format_ == kKnownFormat) {
      throw InputError(file, number,
                       fmt::format("`{}` is not what an entry can accept: {}", label, fmt::join(kTroubleNames, ", ")));
    }
    if (key.size() > 1 && key.starts_with('"') && key.ends_with('"')) key = key.substr(1, key.size() - 2);
    if (trim(key).empty()) throw InputError(file, number, "an empty entry names no path and no id");
    entries_.push_back({normal_path(boost::replace_all_copy(std::string(key), "\\#", "#")), number,
                        troubles.value_or(std::vector<Trouble>())});
  }
}

bool KnownFailures::accepts(Trouble trouble, std::string_view path, std::span<const std::string> ids) const {
  return std::ranges::any_of(entries_,
                             [&](const Entry& entry) { return entry.covers(trouble) && entry.matches(path, ids); });
}

/// The header keeps an earlier convfuzz from misreading the file. An old path that has a colon gets quotes.
void KnownFailures::move_to_current_format() {
  std::string moved = fmt::format(
      "{}{}\n# A line has what it accepts, and an input's path or a finding's id. Without the first, it accepts any "
      "regression.\n",
      kHeader, kKnownFormat);
  size_t number = 0;
  for (const std::string_view line : lines(text_)) {
    const auto entry = std::ranges::find(entries_, ++number, &Entry::line);
    std::string kept(line);
    if (const std::string old(entry_in(line)); !label_of(old).empty() && entry->troubles.empty())
      boost::replace_first(kept, old, '"' + old + '"');
    if (!format_in(line)) moved += kept + '\n';
  }
  *this = KnownFailures(std::move(moved), "");
}

void KnownFailures::add(Trouble trouble, const std::string& key, std::string_view comment) {
  if (format_ != kKnownFormat) move_to_current_format();
  if (!text_.ends_with('\n')) text_ += '\n';
  const bool needs_quotes = trim(key) != key || key.starts_with('"');
  text_ += fmt::format("{0}: {1}{2}{1}  # {3}\n", name(trouble), needs_quotes ? "\"" : "",
                       boost::replace_all_copy(key, "#", "\\#"), comment.substr(0, comment.find_first_of("\r\n")));
  entries_.push_back({normal_path(key), lines(text_).size(), {trouble}});
}

}  // namespace convfuzz
