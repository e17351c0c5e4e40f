#pragma once
#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace convfuzz {

/// The addresses in an ELF library's `.text` at which a basic block begins, in order.
std::vector<uint32_t> find_blocks(std::string_view library);
/// Where each direct call or jump in an ELF library's `.text` is, and where it leads.
std::vector<std::pair<uint32_t, uint32_t>> find_transfers(std::string_view library);
/// A number for each instruction of an object file, that stands for its opcode and not its operands.
std::vector<uint32_t> read_opcodes(std::string_view object);
/// Whether an object file has an instruction in the encoding of AMD's XOP, which qemu runs as `pop` and does not trap
/// on.
bool is_misread_by_qemu(std::string_view object);

/// The vector extensions whose instructions are told apart, by LLVM's names for them.
constexpr std::array<std::string_view, 4> kDecodedFeatures{"avx", "avx2", "avx512f", "sve"};
using DecodedFeatures = std::bitset<kDecodedFeatures.size()>;
/// Those that some instruction of an object file needs.
DecodedFeatures read_features(std::string_view object);

struct CompiledFunction {
  std::vector<uint32_t> opcodes;
  DecodedFeatures features;
  bool calls_out = false;  ///< It refers to a symbol that the object does not define.
};
/// The functions of an object file, by name.
std::map<std::string, CompiledFunction> read_functions(std::string_view object);

}  // namespace convfuzz
