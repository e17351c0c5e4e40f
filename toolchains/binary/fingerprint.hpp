#pragma once
#include "toolchains/binary/referents.hpp"

namespace convfuzz {

/// Numbers that stand for a function's code, and that are the same in another build in which only other code has
/// changed. So addresses are set aside, and padding, and the line numbers in failed assertions.
struct Fingerprint {
  struct Block {
    uint32_t address;
    uint32_t digest;  ///< Without where its branches lead.
  };

  uint32_t whole = 0;
  uint32_t outline = 0;  ///< Without registers, offsets and constants.
  std::vector<Block> blocks;
};

Fingerprint fingerprint_of(const Elf& elf, const Referents& referents, const Elf64_Sym& function);

}  // namespace convfuzz
