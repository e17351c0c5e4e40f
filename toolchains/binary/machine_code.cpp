#include "toolchains/binary/machine_code.hpp"

#include <Zydis/Zydis.h>

#include <set>

#include "ir/model/arithmetic.hpp"
#include "support/text.hpp"
#include "toolchains/binary/elf.hpp"

namespace convfuzz {
namespace {

struct Decoded {
  size_t length = 1;
  uint32_t opcode = 0;
  bool valid = false;
  bool conditional = false;
  bool is_xop = false;
  std::optional<int64_t> target;  ///< Of a direct branch or call, from the start of the instruction.
  DecodedFeatures features;
};

DecodedFeatures only(std::string_view feature) {
  return DecodedFeatures().set(std::ranges::find(kDecodedFeatures, feature) - kDecodedFeatures.begin());
}

Decoded decode_x86(std::string_view code) {
  static const ZydisDecoder decoder = [] {
    ZydisDecoder made;
    ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&made, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    return made;
  }();
  ZydisDecodedInstruction instruction;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &instruction)))
    return {};
  Decoded decoded{instruction.length, instruction.mnemonic, instruction.mnemonic != ZYDIS_MNEMONIC_INT3};
  decoded.is_xop = instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_XOP;
  if (instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) decoded.features = only("avx512f");
  if (instruction.meta.isa_ext == ZYDIS_ISA_EXT_AVX2) decoded.features = only("avx2");
  if (instruction.meta.isa_ext == ZYDIS_ISA_EXT_AVX) decoded.features = only("avx");
  if (instruction.raw.imm[0].is_relative != 0) {
    decoded.target = instruction.length + instruction.raw.imm[0].value.s;
    decoded.conditional = instruction.mnemonic != ZYDIS_MNEMONIC_JMP && instruction.mnemonic != ZYDIS_MNEMONIC_CALL;
  }
  return decoded;
}

Decoded decode_aarch64(std::string_view code) {
  uint32_t word = 0;
  code.copy(reinterpret_cast<char*>(&word), sizeof word);
  // Vector instructions spread their opcode over bits 10 to 15 too; most others have immediates there.
  const bool is_sve = (word & 0x1e000000) == 0x04000000, is_vector = is_sve || (word & 0x0e000000) == 0x0e000000;
  Decoded decoded{sizeof word, word & (is_vector ? 0xffe0fc00 : 0xff800000), true};
  if (is_sve) decoded.features = only("sve");
  const auto offset = [&](int low, int bits) { return ir::to_signed(ir::truncate(word >> low, bits), bits) * 4; };
  const bool on_bit = (word & 0x7e000000) == 0x36000000;                                         // tbz, tbnz
  const bool on_flags = (word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000;  // b.cond, cbz, cbnz
  decoded.conditional = on_bit || on_flags;
  if (decoded.conditional) decoded.target = offset(5, on_bit ? 14 : 19);
  if ((word & 0x7c000000) == 0x14000000) decoded.target = offset(0, 26);  // b, bl
  if (decoded.target) decoded.opcode = word & 0xfc000000;
  return decoded;
}

/// How many zeros of padding begin at `at`. gold fills gaps with them, and an odd number, read as x86 instructions,
/// would put the sweep out of step with the next function. One zero can also begin a real `add`.
size_t zero_padding(std::string_view code, size_t at, uint32_t previous) {
  constexpr std::array<uint32_t, 5> last_in_function{ZYDIS_MNEMONIC_NOP, ZYDIS_MNEMONIC_RET, ZYDIS_MNEMONIC_JMP,
                                                     ZYDIS_MNEMONIC_CALL, ZYDIS_MNEMONIC_UD2};
  const size_t zeros = std::min(code.find_first_not_of('\0', at), code.size()) - at;
  return zeros != 1 || ((at + 1) % 16 == 0 && has(last_in_function, previous)) ? zeros : 0;
}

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

}  // namespace

std::vector<uint32_t> find_blocks(std::string_view library) {
  const Elf elf(library);
  std::vector<uint32_t> blocks;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (elf.name(section) != ".text") continue;
    // A breakpoint inside an instruction would change it, so a target counts only where the sweep also arrived.
    std::vector<bool> is_instruction(section.sh_size);
    std::vector<bool> is_entered(section.sh_size + ZYDIS_MAX_INSTRUCTION_LENGTH);
    sweep(elf, section, [&](size_t at, const Decoded& decoded) {
      is_instruction[at] = true;
      if (decoded.conditional) is_entered[at + decoded.length] = true;
      if (decoded.target && at + *decoded.target < section.sh_size) is_entered[at + *decoded.target] = true;
    });
    for (size_t at = 0; at < section.sh_size; ++at) {
      if (is_entered[at] && is_instruction[at]) blocks.push_back(section.sh_addr + at);
    }
  }
  return blocks;
}

std::vector<std::pair<uint32_t, uint32_t>> find_transfers(std::string_view library) {
  const Elf elf(library);
  std::vector<std::pair<uint32_t, uint32_t>> transfers;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (elf.name(section) != ".text") continue;
    sweep(elf, section, [&](size_t at, const Decoded& decoded) {
      if (decoded.target && !decoded.conditional)
        transfers.emplace_back(section.sh_addr + at, section.sh_addr + at + *decoded.target);
    });
  }
  return transfers;
}

std::vector<uint32_t> read_opcodes(std::string_view object) {
  std::vector<uint32_t> opcodes;
  if (!Elf::recognizes(object)) return opcodes;
  const Elf elf(object);
  for (const Elf64_Shdr& section : elf.sections()) {
    if ((section.sh_flags & SHF_EXECINSTR) == 0) continue;
    sweep(elf, section, [&](size_t, const Decoded& decoded) { opcodes.push_back(decoded.opcode); });
  }
  return opcodes;
}

bool is_misread_by_qemu(std::string_view object) {
  const Elf elf(object);
  bool found = false;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (elf.is_x86() && (section.sh_flags & SHF_EXECINSTR) != 0)
      sweep(elf, section, [&](size_t, const Decoded& decoded) { found = found || decoded.is_xop; });
  }
  return found;
}

DecodedFeatures read_features(std::string_view object) {
  DecodedFeatures features;
  if (!Elf::recognizes(object)) return features;
  const Elf elf(object);
  for (const Elf64_Shdr& section : elf.sections()) {
    if ((section.sh_flags & SHF_EXECINSTR) != 0)
      sweep(elf, section, [&](size_t, const Decoded& decoded) { features |= decoded.features; });
  }
  return features;
}

std::map<std::string, CompiledFunction> read_functions(std::string_view object) {
  std::map<std::string, CompiledFunction> all;
  if (!Elf::recognizes(object)) return all;
  const Elf elf(object);
  const auto table = std::ranges::find(elf.sections(), SHT_SYMTAB, &Elf64_Shdr::sh_type);
  if (table == elf.sections().end()) return all;
  const auto symbols = elf.entries<Elf64_Sym>(*table);
  std::set<std::pair<size_t, uint64_t>> outward;  // Sections and offsets.
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type != SHT_RELA) continue;
    for (const Elf64_Rela& relocation : elf.entries<Elf64_Rela>(section)) {
      const Elf64_Sym& symbol = symbols.at(ELF64_R_SYM(relocation.r_info));
      if (symbol.st_shndx == SHN_UNDEF && elf.text(table->sh_link, symbol.st_name) != "_GLOBAL_OFFSET_TABLE_")
        outward.emplace(section.sh_info, relocation.r_offset);
    }
  }
  for (const Elf64_Sym& symbol : symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
    Elf64_Shdr part = elf.sections().at(symbol.st_shndx);
    part.sh_offset += symbol.st_value;
    part.sh_size = symbol.st_size;
    CompiledFunction& function = all[std::string(elf.text(table->sh_link, symbol.st_name))];
    function.calls_out = outward.lower_bound({symbol.st_shndx, symbol.st_value}) !=
                         outward.lower_bound({symbol.st_shndx, symbol.st_value + symbol.st_size});
    sweep(elf, part, [&](size_t, const Decoded& decoded) {
      function.opcodes.push_back(decoded.opcode);
      function.features |= decoded.features;
    });
  }
  return all;
}

}  // namespace convfuzz
