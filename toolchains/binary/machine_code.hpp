#pragma once
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "toolchains/binary/decoder.hpp"

namespace convfuzz {

/// The addresses in an ELF library's `.text` at which a basic block begins, in order.
std::vector<uint32_t> find_blocks(const Elf& elf);
/// Where each direct call or jump in an ELF library's `.text` is, and where it leads.
std::vector<std::pair<uint32_t, uint32_t>> find_transfers(const Elf& elf);
/// Whether an object file has an instruction in the encoding of AMD's XOP, which qemu runs as `pop` and does not trap
/// on.
bool is_misread_by_qemu(std::string_view object);

/// The extensions that some instruction of an object file needs.
DecodedFeatures read_features(std::string_view object);

struct CompiledFunction {
  std::vector<uint32_t> opcodes;  ///< A number for each instruction, that stands for its opcode and not its operands.
  /// Stands for its instructions and the constants that they load, wherever they lie.
  uint64_t digest = 0;
  int size = 0;  ///< In instructions, without padding.
  DecodedFeatures features;
  bool calls_out = false;  ///< It refers to a symbol that the object does not define.

  CompiledFunction& operator+=(const CompiledFunction& more);
};
/// The functions of an object file, by name.
std::map<std::string, CompiledFunction> read_functions(std::string_view object);
/// All of them together.
CompiledFunction read_code(std::string_view object);

}  // namespace convfuzz
