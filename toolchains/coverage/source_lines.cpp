#include "toolchains/coverage/source_lines.hpp"

#include "support/text.hpp"
#include "toolchains/coverage/images.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz {

std::map<uint32_t, std::string> source_lines(const Toolchain& toolchain, std::span<const uint32_t> addresses) {
  constexpr Limits limits{120, size_t{16} << 30};
  std::map<uint32_t, std::string> places;
  const auto reader = find_program("addr2line");
  const std::vector<CodeFile> images = images_of(toolchain);
  for (const CodeFile& image : images) {
    const auto has_lines = [&](const Elf64_Shdr& section) { return image.elf.name(section) == ".debug_line"; };
    std::string question;
    for (const uint32_t address : addresses) {
      if (&image_at(images, address) == &image) question += fmt::format("{:#x}\n", address - image.bias);
    }
    if (!reader || question.empty() || std::ranges::none_of(image.elf.sections(), has_lines)) continue;
    const std::string answer =
        run({{*reader, "--addresses", "--inlines", "--basenames", "-e", image.file}}, question, limits).output;
    uint32_t address = 0;
    // Each address is followed by its places, from the innermost. Those in headers are mostly of small accessors.
    for (const std::string_view line : lines(answer)) {
      const std::string_view place = line.substr(0, line.find(' '));
      if (line.starts_with("0x")) {
        address = image.bias + std::stoul(std::string(line), nullptr, 16);
      } else if (!contains(place, "?") && !place.ends_with(":0") && !contains(places[address], ".cpp:")) {
        places[address] = place;
      }
    }
  }
  return places;
}

}  // namespace convfuzz
