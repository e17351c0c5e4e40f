#pragma once
#include <memory>

#include "toolchains/binary/elf.hpp"
#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// One of the files that hold a toolchain's code. They lie one after another in one space of addresses, in which
/// blocks and functions are named.
struct CodeFile {
  fs::path file;
  uint32_t bias = 0;  ///< What is added to the file's own addresses.
  Elf elf;
  std::shared_ptr<const void> mapping;  ///< It holds what `elf` looks at.
};

/// Throws MachineError.
std::vector<CodeFile> images_of(const Toolchain& toolchain);
/// The one in which an address lies.
const CodeFile& image_at(const std::vector<CodeFile>& images, uint32_t address);
/// Where each direct call or jump in them is, and where it leads.
std::vector<std::pair<uint32_t, uint32_t>> find_transfers(const std::vector<CodeFile>& images);

}  // namespace convfuzz
