#include "toolchains/binary/referents.hpp"

#include <algorithm>

#include "toolchains/binary/decoder.hpp"

namespace convfuzz {
namespace {

const Elf64_Shdr* section_named(const Elf& elf, std::string_view name) {
  const auto found = std::ranges::find(elf.sections(), name, [&](const Elf64_Shdr& one) { return elf.name(one); });
  return found == elf.sections().end() ? nullptr : &*found;
}

}  // namespace

uint64_t Referents::key_of(std::string_view name) {
  return std::hash<std::string_view>()(name.substr(0, name.find_first_of(".@")));
}

Referents::Referents(const Elf& elf) {
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type == SHT_SYMTAB) add_symbols(elf, section);
    if (!elf.has_fixed_addresses() || (section.sh_flags & SHF_ALLOC) == 0) continue;
    fixed_ = {fixed_.first == 0 ? section.sh_addr : fixed_.first, section.sh_addr + section.sh_size};
  }
  std::ranges::sort(extents_, {}, [](const Extent& one) { return std::pair(one.start, one.identity); });
  std::ranges::sort(functions_, {}, [](const Function& one) { return std::pair(one.symbol.st_value, one.key); });
  const auto aliases = std::ranges::unique(functions_, {}, [](const Function& one) { return one.symbol.st_value; });
  functions_.erase(aliases.begin(), aliases.end());
  for (const Function& function : functions_) exact_[function.symbol.st_value] = function.key;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0) add_relocations(elf, section);
  }
}

void Referents::add_symbols(const Elf& elf, const Elf64_Shdr& table) {
  for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(table)) {
    const bool is_data = ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT;
    const bool is_here = symbol.st_size > 0 && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < elf.sections().size();
    if (!is_here || (!is_data && ELF64_ST_TYPE(symbol.st_info) != STT_FUNC)) continue;
    uint64_t identity = key_of(elf.text(table.sh_link, symbol.st_name));
    if (!is_data) functions_.push_back({identity, symbol});
    // TableGen's patterns and costs are such constants.
    if (is_data && (elf.sections()[symbol.st_shndx].sh_flags & SHF_WRITE) == 0)
      identity += std::hash<std::string_view>()(elf.content(extent_of(elf, symbol)));
    extents_.push_back({symbol.st_value, symbol.st_size, identity, is_data});
  }
}

void Referents::add_relocations(const Elf& elf, const Elf64_Shdr& section) {
  constexpr uint64_t stub_size = 16;
  const Elf64_Shdr& table = elf.sections().at(section.sh_link);
  const std::vector<Elf64_Sym> symbols = elf.entries<Elf64_Sym>(table);
  const Elf64_Shdr* offsets = section_named(elf, ".got");
  const Elf64_Shdr* stubs = section_named(elf, section_named(elf, ".plt.sec") != nullptr ? ".plt.sec" : ".plt");
  const std::vector<Elf64_Rela> relocations = elf.entries<Elf64_Rela>(section);
  const bool has_stubs = stubs != nullptr && elf.name(section) == ".rela.plt";
  // The stubs are in the order of their relocations, and end their section.
  uint64_t stub = has_stubs ? stubs->sh_addr + stubs->sh_size - stub_size * relocations.size() : 0;
  for (const Elf64_Rela& relocation : relocations) {
    if (!has_stubs && (offsets == nullptr || relocation.r_offset - offsets->sh_addr >= offsets->sh_size)) continue;
    const size_t index = ELF64_R_SYM(relocation.r_info);
    const uint64_t identity = index == 0 ? at(relocation.r_addend)
                              : symbols.at(index).st_shndx != SHN_UNDEF
                                  ? at(symbols[index].st_value)
                                  : key_of(elf.text(table.sh_link, symbols[index].st_name));
    exact_[has_stubs ? std::exchange(stub, stub + stub_size) : relocation.r_offset] = identity;
  }
}

uint64_t Referents::at(uint64_t address) const {
  if (const auto known = exact_.find(address); known != exact_.end()) return known->second;
  const auto next = std::ranges::upper_bound(extents_, address, {}, &Extent::start);
  if (next == extents_.begin()) return 0;
  const Extent& around = *(next - 1);
  if (address - around.start >= around.size) return 0;
  return around.identity + (around.is_data ? address - around.start : 0);
}

}  // namespace convfuzz
