#include "toolchains/coverage/coverage.hpp"

#include "toolchains/binary/machine_code.hpp"
#include "toolchains/coverage/images.hpp"
#include "toolchains/coverage/library_cache.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {

Coverage::Coverage(const Toolchain& toolchain, std::span<const uint32_t> watched) {
  const std::vector<CodeFile> images = images_of(toolchain);
  for (const CodeFile& image : images) images_ += fmt::format("{} {}\n", image.bias, image.file.string());
  const std::vector<uint32_t> found = cached_numbers(toolchain, "blocks-2", [&] {
    std::vector<uint32_t> all;
    for (const CodeFile& image : images) {
      for (const uint32_t block : find_blocks(image.elf)) all.push_back(image.bias + block);
    }
    return all;
  });
  std::vector<uint32_t> list;
  std::ranges::set_union(found, watched, std::back_inserter(list));
  blocks_.assign(as_bytes(list));
  std::string states(list.size(), '\0');
  for (const uint32_t place : places_of(watched)) states[place] = protocol::kWatchedUnseen;
  seen_.assign(states);
}

std::vector<uint32_t> Coverage::places_of(std::span<const uint32_t> blocks) const {
  const std::vector<uint32_t> list = blocks.empty() ? std::vector<uint32_t>() : addresses();
  std::vector<uint32_t> places;
  for (const uint32_t block : blocks) places.push_back(std::ranges::lower_bound(list, block) - list.begin());
  return places;
}

std::vector<uint32_t> Coverage::reached_of(std::span<const uint32_t> blocks) const {
  const std::vector<uint32_t> places = places_of(blocks);
  const std::string states = seen_.content();
  std::vector<uint32_t> reached;
  for (size_t at = 0; at < blocks.size(); ++at) {
    if (states.at(places[at]) != 0 && states[places[at]] != protocol::kWatchedUnseen) reached.push_back(blocks[at]);
  }
  return reached;
}

std::vector<uint32_t> Coverage::addresses() const {
  const std::string bytes = blocks_.content();
  std::vector<uint32_t> list(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(list.data()), bytes.size());
  return list;
}

size_t Coverage::reached() const {
  return std::ranges::count_if(seen_.content(),
                               [](char state) { return state == protocol::kSeen || state == protocol::kWatchedSeen; });
}

}  // namespace convfuzz
