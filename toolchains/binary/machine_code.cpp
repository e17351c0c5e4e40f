#include "toolchains/binary/machine_code.hpp"

#include "support/random.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

/// The entry of a pool of constants that a relocation refers to, if it does.
std::string_view constant_at(const Elf& elf, const Elf64_Sym& symbol, const Elf64_Rela& relocation) {
  if (symbol.st_shndx >= elf.sections().size()) return {};
  const Elf64_Shdr& pool = elf.sections()[symbol.st_shndx];
  const size_t offset = ELF64_ST_TYPE(symbol.st_info) == STT_SECTION ? relocation.r_addend : symbol.st_value;
  return offset < elf.content(pool).size() ? elf.content(pool).substr(offset, pool.sh_entsize) : "";
}

}  // namespace

std::vector<uint32_t> find_blocks(const Elf& elf) {
  std::vector<uint32_t> blocks;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (elf.name(section) != ".text") continue;
    // A breakpoint inside an instruction would change it, so a target counts only where the sweep also arrived.
    std::vector<bool> is_instruction(section.sh_size);
    std::vector<bool> is_entered(section.sh_size + kLongestInstruction);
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

std::vector<std::pair<uint32_t, uint32_t>> find_transfers(const Elf& elf) {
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
  // What each relocation refers to, by its section and offset.
  std::map<std::pair<size_t, uint64_t>, std::pair<std::string_view, bool>> references;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type != SHT_RELA) continue;
    for (const Elf64_Rela& relocation : elf.entries<Elf64_Rela>(section)) {
      const Elf64_Sym& symbol = symbols.at(ELF64_R_SYM(relocation.r_info));
      const std::string_view name = elf.text(table->sh_link, symbol.st_name);
      const bool is_outside = symbol.st_shndx == SHN_UNDEF && name != "_GLOBAL_OFFSET_TABLE_";
      references[{section.sh_info, relocation.r_offset}] = {is_outside ? name : constant_at(elf, symbol, relocation),
                                                            is_outside};
    }
  }
  for (const Elf64_Sym& symbol : symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
    CompiledFunction& function = all[std::string(elf.text(table->sh_link, symbol.st_name))];
    const auto mix = [&](uint64_t number) { function.digest = Random(function.digest ^ number).next(); };
    const auto end = references.lower_bound({symbol.st_shndx, symbol.st_value + symbol.st_size});
    for (auto one = references.lower_bound({symbol.st_shndx, symbol.st_value}); one != end; ++one) {
      mix(std::hash<std::string_view>()(one->second.first));
      function.calls_out = function.calls_out || one->second.second;
    }
    const Elf64_Shdr part = extent_of(elf, symbol);
    sweep(elf, part, [&](size_t at, const Decoded& decoded) {
      function.opcodes.push_back(decoded.opcode);
      function.features |= decoded.features;
      if (decoded.is_padding) return;
      ++function.size;
      mix(decoded.target ? decoded.opcode
                         : std::hash<std::string_view>()(elf.content(part).substr(at, decoded.length)));
    });
  }
  return all;
}

CompiledFunction& CompiledFunction::operator+=(const CompiledFunction& more) {
  opcodes.insert(opcodes.end(), more.opcodes.begin(), more.opcodes.end());
  digest += more.digest;
  size += more.size;
  features |= more.features;
  calls_out = calls_out || more.calls_out;
  return *this;
}

CompiledFunction read_code(std::string_view object) {
  CompiledFunction all;
  for (const auto& [name, function] : read_functions(object)) all += function;
  return all;
}

}  // namespace convfuzz
