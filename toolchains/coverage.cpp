#include "toolchains/coverage.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/machine_code.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {
namespace {

/// The cache file begins with a digest of the rest: a damaged list would plant breakpoints inside instructions.
std::string block_list(const Toolchain& toolchain) {
  const fs::path cached = cache_folder() / fmt::format("blocks-2-{}", toolchain.build);
  if (fs::exists(cached)) {
    const std::string content = read_file(cached);
    std::string list = content.substr(std::min(content.size(), digest("").size()));
    if (content.starts_with(digest(list))) return list;
  }
  const std::vector<uint32_t> blocks = find_blocks(read_file(toolchain.library, size_t{16} << 30));
  std::string list(reinterpret_cast<const char*>(blocks.data()), blocks.size() * sizeof(uint32_t));
  try {
    write_file(cached, digest(list) + list);
  } catch (const MachineError&) {  // NOLINT(bugprone-empty-catch) Without a cache it is only slower.
  }
  return list;
}

}  // namespace

Coverage::Coverage(const Toolchain& toolchain) {
  const std::string list = block_list(toolchain);
  blocks_.assign(list);
  seen_.assign(std::string(list.size() / sizeof(uint32_t), '\0'));
}

size_t Coverage::reached() const { return std::ranges::count(seen_.content(), protocol::kSeen); }

}  // namespace convfuzz
