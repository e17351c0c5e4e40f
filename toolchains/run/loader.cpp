#include "toolchains/run/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "toolchains/binary/elf.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {
namespace {

using Reason = NotRun::Reason;

class Loader {
 public:
  Loader(std::string_view object, uint64_t address, const Symbols& symbols)
      : elf_(object), address_(address), known_(symbols), places_(elf_.sections().size()) {}

  std::variant<Image, NotRun> load(std::string_view entry) {
    for (size_t i = 0; i < places_.size(); ++i) {
      const Elf64_Shdr& section = elf_.sections()[i];
      if (section.sh_type == SHT_SYMTAB) {
        symbols_ = elf_.entries<Elf64_Sym>(section);
        names_ = section.sh_link;
      }
      if ((section.sh_flags & SHF_ALLOC) == 0 || elf_.name(section) == ".eh_frame") continue;
      if (needs_a_linker(section)) return NotRun{Reason::relocation, fmt::format("the section {}", elf_.name(section))};
      places_[i] = append(elf_.content(section), section.sh_size, section.sh_addralign);
    }
    for (const Elf64_Shdr& section : elf_.sections()) {
      const std::optional<size_t> target = section.sh_type == SHT_RELA ? places_.at(section.sh_info) : std::nullopt;
      if (!target) continue;
      for (const Elf64_Rela& relocation : elf_.entries<Elf64_Rela>(section)) {
        const Elf64_Sym& symbol = symbols_.at(ELF64_R_SYM(relocation.r_info));
        const auto address = address_of(symbol);
        if (!address) return NotRun{Reason::missing_symbol, std::string(elf_.text(names_, symbol.st_name))};
        if (!relocate(relocation, *address, *target + relocation.r_offset))
          return NotRun{Reason::relocation, fmt::format("a relocation of type {}", ELF64_R_TYPE(relocation.r_info))};
      }
    }
    for (const Elf64_Sym& symbol : symbols_) {
      const auto address = elf_.text(names_, symbol.st_name) == entry ? address_of(symbol) : std::nullopt;
      if (address && bytes_.size() > protocol::kLargestImage) return NotRun{Reason::relocation, "it is too large"};
      if (address && *address != 0) return Image{bytes_, *address - address_};
    }
    return NotRun{Reason::missing_symbol, std::string(entry)};
  }

 private:
  bool needs_a_linker(const Elf64_Shdr& section) const {
    const std::string_view name = elf_.name(section);
    const bool runs_by_itself = std::ranges::any_of(std::array{".ctors", ".dtors", ".init", ".fini", ".preinit"},
                                                    [&](const char* start) { return name.starts_with(start); });
    return runs_by_itself || (section.sh_flags & SHF_TLS) != 0 || section.sh_size > protocol::kLargestImage;
  }

  size_t append(std::string_view content, size_t size, size_t alignment) {
    alignment = std::max<size_t>(alignment, 1);
    const size_t place = (bytes_.size() + alignment - 1) / alignment * alignment;
    bytes_.resize(place + size);
    bytes_.replace(place, content.size(), content);
    return place;
  }

  std::optional<uint64_t> address_of(const Elf64_Sym& symbol) const {
    if (symbol.st_shndx == SHN_UNDEF) {
      if (elf_.text(names_, symbol.st_name) == "_GLOBAL_OFFSET_TABLE_") return address_;
      const auto found = known_.find(elf_.text(names_, symbol.st_name));
      if (found != known_.end()) return found->second;
      return ELF64_ST_BIND(symbol.st_info) == STB_WEAK ? std::optional<uint64_t>(0) : std::nullopt;
    }
    const std::optional<size_t> place = symbol.st_shndx < places_.size() ? places_[symbol.st_shndx] : std::nullopt;
    return place ? std::optional(address_ + *place + symbol.st_value) : std::nullopt;
  }

  /// The address of a table slot that holds `value`.
  uint64_t slot(uint64_t value) {
    if (!slots_.contains(value)) slots_[value] = append({reinterpret_cast<char*>(&value), sizeof value}, 8, 8);
    return address_ + slots_[value];
  }

  /// Puts `value` into `bits` bits at `shift` of the word at `place`.
  bool put(size_t place, uint64_t value, int bits, int shift = 0) {
    const size_t size = bits == 64 ? 8 : 4;
    const uint64_t mask = (~uint64_t{0} >> (64 - bits)) << shift;
    uint64_t word = 0;
    bytes_.copy(reinterpret_cast<char*>(&word), size, place);
    word = (word & ~mask) | ((value << shift) & mask);
    bytes_.replace(place, size, reinterpret_cast<char*>(&word), size);
    return true;
  }

  bool relocate(const Elf64_Rela& relocation, uint64_t symbol, size_t place) {
    const uint64_t value = symbol + relocation.r_addend;
    const uint64_t here = address_ + place;
    const auto put_adr = [&](uint64_t distance) {
      return put(place, distance, 2, 29) && put(place, distance >> 2, 19, 5);
    };
    const auto put_page = [&](uint64_t target) { return put_adr((target >> 12) - (here >> 12)); };
    const auto is_near = [&](uint64_t target) { return target - here + (1 << 20) < 1 << 21; };
    const auto put_literal = [&](uint64_t target) {
      return is_near(target) && put(place, (target - here) >> 2, 19, 5);
    };
    const auto put_low = [&](uint64_t target, int scale) { return put(place, (target & 0xfff) >> scale, 12, 10); };
    // The numbers of the two architectures do not overlap.
    switch (ELF64_R_TYPE(relocation.r_info)) {
      case R_X86_64_64:
      case R_AARCH64_ABS64: return put(place, value, 64);
      case R_X86_64_32:
      case R_X86_64_32S: return put(place, value, 32);
      case R_X86_64_PC32:
      case R_X86_64_PLT32:
      case R_AARCH64_PREL32: return put(place, value - here, 32);
      case R_X86_64_GOTPCREL:
      case R_X86_64_GOTPCRELX:
      case R_X86_64_REX_GOTPCRELX: return put(place, slot(symbol) + relocation.r_addend - here, 32);
      // The image's start stands for that of the table.
      case R_X86_64_GOTPC32: return put(place, address_ + relocation.r_addend - here, 32);
      case R_X86_64_GOTPC64: return put(place, address_ + relocation.r_addend - here, 64);
      case R_X86_64_GOTOFF64:
      case R_X86_64_PLTOFF64: return put(place, value - address_, 64);
      case R_X86_64_GOT64: return put(place, slot(symbol) + relocation.r_addend - address_, 64);
      case R_AARCH64_MOVW_UABS_G0_NC: return put(place, value, 16, 5);
      case R_AARCH64_MOVW_UABS_G1_NC: return put(place, value >> 16, 16, 5);
      case R_AARCH64_MOVW_UABS_G2_NC: return put(place, value >> 32, 16, 5);
      case R_AARCH64_MOVW_UABS_G3: return put(place, value >> 48, 16, 5);
      case R_AARCH64_ADR_PREL_LO21: return is_near(value) && put_adr(value - here);
      case R_AARCH64_LD_PREL_LO19: return put_literal(value);
      case R_AARCH64_GOT_LD_PREL19: return put_literal(slot(value));
      case R_AARCH64_CALL26:
      case R_AARCH64_JUMP26: return put(place, (value - here) >> 2, 26);
      case R_AARCH64_ADR_PREL_PG_HI21: return put_page(value);
      case R_AARCH64_ADR_GOT_PAGE: return put_page(slot(value));
      case R_AARCH64_LD64_GOT_LO12_NC: return put_low(slot(value), 3);
      case R_AARCH64_ADD_ABS_LO12_NC:
      case R_AARCH64_LDST8_ABS_LO12_NC: return put_low(value, 0);
      case R_AARCH64_LDST16_ABS_LO12_NC: return put_low(value, 1);
      case R_AARCH64_LDST32_ABS_LO12_NC: return put_low(value, 2);
      case R_AARCH64_LDST64_ABS_LO12_NC: return put_low(value, 3);
      case R_AARCH64_LDST128_ABS_LO12_NC: return put_low(value, 4);
      default: return false;
    }
  }

  Elf elf_;
  uint64_t address_;
  const Symbols& known_;
  std::vector<std::optional<size_t>> places_;
  std::vector<Elf64_Sym> symbols_;
  size_t names_ = 0;
  std::map<uint64_t, size_t> slots_;
  std::string bytes_;
};

}  // namespace

std::variant<Image, NotRun> load_object(std::string_view object, std::string_view entry, uint64_t address,
                                        const Symbols& symbols) try {
  if (!Elf::recognizes(object)) return NotRun{Reason::no_object};
  return Loader(object, address, symbols).load(entry);
} catch (const std::out_of_range&) {
  // Blame disables functions of LLVM, which may then write anything.
  return NotRun{Reason::no_object, "it is malformed"};
}

}  // namespace convfuzz
