#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

namespace convfuzz::ir {

/// A name with its sigil, such as "%x", "@table" or "!7". Each spelling is stored once, for as long as the process
/// lives, so names are copied, compared and hashed as pointers. The order of a hashed set of them varies between runs.
class Name {
 public:
  Name() = default;
  explicit Name(std::string_view spelling);

  explicit operator bool() const { return text_ != nullptr; }
  bool operator==(const Name&) const = default;
  std::string_view text() const { return text_ != nullptr ? std::string_view(*text_) : std::string_view(); }
  bool is_local() const { return text().starts_with('%'); }
  size_t hash() const { return std::hash<const void*>()(text_); }

 private:
  const std::string* text_ = nullptr;
};

}  // namespace convfuzz::ir

template <>
struct std::hash<convfuzz::ir::Name> {
  size_t operator()(convfuzz::ir::Name name) const noexcept { return name.hash(); }
};

namespace convfuzz::ir {
using Names = std::unordered_set<Name>;
}
