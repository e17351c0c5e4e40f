#include "toolchains/coverage/coverage.hpp"

#include "toolchains/binary/machine_code.hpp"
#include "toolchains/coverage/library_cache.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {

Coverage::Coverage(const Toolchain& toolchain) {
  const std::vector<uint32_t> list = cached_numbers(toolchain, "blocks-2", find_blocks);
  blocks_.assign(as_bytes(list));
  seen_.assign(std::string(list.size(), '\0'));
}

std::vector<uint32_t> Coverage::addresses() const {
  const std::string bytes = blocks_.content();
  std::vector<uint32_t> list(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(list.data()), bytes.size());
  return list;
}

size_t Coverage::reached() const { return std::ranges::count(seen_.content(), protocol::kSeen); }

}  // namespace convfuzz
