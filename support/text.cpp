#include "support/text.hpp"

#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <span>

namespace convfuzz {

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::vector<std::string_view> lines(std::string_view text) {
  std::vector<std::string_view> result;
  while (!text.empty()) {
    std::string_view line =
        text.substr(0, std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
    text.remove_prefix(line.size());
    text.remove_prefix(std::min<size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
    result.push_back(line);
  }
  return result;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> result;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
    if (!trim(piece).empty()) result.emplace_back(trim(piece));
  }
  return result;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string digest(std::string_view content) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(content.data()), content.size(), hash.data());
  return fmt::format("{:02x}", fmt::join(hash.begin(), hash.begin() + 8, ""));
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_some(const std::vector<std::string>& items, size_t most) {
  const std::string some = fmt::format("{}", fmt::join(std::span(items).first(std::min(items.size(), most)), ", "));
  return items.size() > most ? fmt::format("{} and {} more", some, items.size() - most) : some;
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || has(std::string_view("-_=+,./:@"), c); };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  return "'" + boost::replace_all_copy(std::string(word), "'", "'\\''") + "'";
}

}  // namespace convfuzz
