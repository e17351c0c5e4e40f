#pragma once
#include <array>
#include <bitset>
#include <optional>

#include "toolchains/binary/elf.hpp"

// What convfuzz needs to know of one x86-64 or aarch64 instruction.
namespace convfuzz {

constexpr size_t kLongestInstruction = 15;

/// The vector extensions whose instructions are told apart, by LLVM's names for them.
constexpr std::array<std::string_view, 4> kDecodedFeatures{"avx", "avx2", "avx512f", "sve"};
using DecodedFeatures = std::bitset<kDecodedFeatures.size()>;

struct Decoded {
  /// Some of its bytes, on x86.
  struct Field {
    uint8_t offset = 0;
    uint8_t size = 0;
  };

  size_t length = 1;
  uint32_t opcode = 0;
  bool valid = false;
  bool conditional = false;
  bool is_xop = false;
  bool is_padding = false;
  bool is_call = false;
  bool goes_on = true;            ///< The next instruction may run after it.
  std::optional<int64_t> target;  ///< Of a direct branch or call, from the start of the instruction.
  Field displacement;
  Field immediate;
  bool is_pc_relative = false;  ///< Its displacement counts from its end.
  DecodedFeatures features;
};

Decoded decode_x86(std::string_view code);
Decoded decode_aarch64(std::string_view code);
/// How many zeros of padding begin at `at` in x86 code, after an instruction with that opcode.
size_t zero_padding(std::string_view code, size_t at, uint32_t previous);

/// Calls `visit(offset, instruction)` along a section.
template <class Visit>
void sweep(const Elf& elf, const Elf64_Shdr& section, Visit visit) {
  const std::string_view code = elf.content(section);
  Decoded decoded;
  for (size_t at = 0; at < code.size();) {
    if (elf.is_x86() && (at += zero_padding(code, at, decoded.opcode)) == code.size()) break;
    decoded = elf.is_x86() ? decode_x86(code.substr(at)) : decode_aarch64(code.substr(at));
    if (decoded.valid) visit(at, decoded);
    at += decoded.length;
  }
}

/// The part of its section that a symbol covers.
inline Elf64_Shdr extent_of(const Elf& elf, const Elf64_Sym& symbol) {
  Elf64_Shdr part = elf.sections().at(symbol.st_shndx);
  part.sh_offset += symbol.st_value - part.sh_addr;
  part.sh_addr = symbol.st_value;
  part.sh_size = symbol.st_size;
  return part;
}

}  // namespace convfuzz
