#pragma once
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
/// `read_opcodes` for each function, by its name.
std::map<std::string, std::vector<uint32_t>> read_opcodes_by_function(std::string_view object);

}  // namespace convfuzz
