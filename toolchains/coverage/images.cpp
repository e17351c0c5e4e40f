#include "toolchains/coverage/images.hpp"

#include "support/error.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/binary/mapped_file.hpp"

namespace convfuzz {

std::vector<CodeFile> images_of(const Toolchain& toolchain) {
  std::vector<CodeFile> images;
  uint64_t end = 0;
  for (const fs::path& file : toolchain.images) {
    const auto mapping = std::make_shared<const MappedFile>(file);
    const CodeFile& image =
        images.emplace_back(CodeFile{file, static_cast<uint32_t>(end), Elf(mapping->bytes()), mapping});
    for (const Elf64_Shdr& section : image.elf.sections()) {
      if ((section.sh_flags & SHF_ALLOC) != 0) end = std::max(end, image.bias + section.sh_addr + section.sh_size);
    }
    if (end > INT32_MAX)
      throw MachineError(fmt::format("LLVM {} has more than 2 GiB of code and data", toolchain.label));
  }
  return images;
}

const CodeFile& image_at(const std::vector<CodeFile>& images, uint32_t address) {
  return *(std::ranges::upper_bound(images, address, {}, &CodeFile::bias) - 1);
}

std::vector<std::pair<uint32_t, uint32_t>> find_transfers(const std::vector<CodeFile>& images) {
  std::vector<std::pair<uint32_t, uint32_t>> transfers;
  for (const CodeFile& image : images) {
    for (const auto& [from, to] : find_transfers(image.elf)) transfers.emplace_back(image.bias + from, image.bias + to);
  }
  return transfers;
}

}  // namespace convfuzz
