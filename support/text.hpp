#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace convfuzz {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// The lines of `text`, without their LF, CRLF or CR.
std::vector<std::string_view> lines(std::string_view text);
/// The trimmed, non-empty pieces between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators = " \t");
/// The whole of `text` as a decimal number.
std::optional<int64_t> parse_integer(std::string_view text);
/// 16 hexadecimal digits that name `content` in the store.
std::string digest(std::string_view content);
/// "1 file" or "2 files".
std::string counted(size_t count, std::string_view noun);
/// "a, b and 3 more".
std::string list_some(const std::vector<std::string>& items, size_t most);
/// One word for a POSIX shell.
std::string shell_quote(std::string_view word);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

template <class Range, class T>
bool has(const Range& items, const T& item) {
  return std::find(std::begin(items), std::end(items), item) != std::end(items);
}

}  // namespace convfuzz
