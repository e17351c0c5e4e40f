#include "toolchains/coverage/library_cache.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {

// The file begins with a digest of the rest: a damaged list would plant breakpoints inside instructions.
std::vector<uint32_t> cached_numbers(const Toolchain& toolchain, std::string_view kind,
                                     const std::function<std::vector<uint32_t>()>& compute) {
  const fs::path cached = cache_folder() / fmt::format("{}-{}", kind, toolchain.build);
  if (fs::exists(cached)) {
    const std::string content = read_file(cached);
    const std::string_view list = std::string_view(content).substr(std::min(content.size(), digest("").size()));
    std::vector<uint32_t> numbers(list.size() / sizeof(uint32_t));
    list.copy(reinterpret_cast<char*>(numbers.data()), as_bytes(numbers).size());
    if (content.starts_with(digest(list))) return numbers;
  }
  const std::vector<uint32_t> numbers = compute();
  try {
    write_file(cached, digest(as_bytes(numbers)).append(as_bytes(numbers)));
  } catch (const MachineError&) {  // NOLINT(bugprone-empty-catch) Without a cache it is only slower.
  }
  return numbers;
}

}  // namespace convfuzz
