#pragma once
#include <elf.h>

#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace convfuzz {

/// A view of a 64-bit little-endian ELF file. Reading past its end throws std::out_of_range.
class Elf {
 public:
  static bool recognizes(std::string_view bytes) { return bytes.starts_with(ELFMAG "\2\1"); }

  explicit Elf(std::string_view bytes) : bytes_(bytes), header_(table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front()) {
    sections_ = table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr));
  }

  bool is_x86() const { return header_.e_machine == EM_X86_64; }
  bool has_fixed_addresses() const { return header_.e_type == ET_EXEC; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  std::string_view content(const Elf64_Shdr& section) const {
    return section.sh_type == SHT_NOBITS ? std::string_view() : bytes_.substr(section.sh_offset, section.sh_size);
  }
  std::string_view text(size_t string_section, size_t offset) const {
    const std::string_view rest = content(sections_.at(string_section)).substr(offset);
    return rest.substr(0, rest.find('\0'));
  }
  std::string_view name(const Elf64_Shdr& section) const { return text(header_.e_shstrndx, section.sh_name); }
  template <class Entry>
  std::vector<Entry> entries(const Elf64_Shdr& section) const {
    return table<Entry>(section.sh_offset, section.sh_size);
  }

 private:
  template <class Entry>
  std::vector<Entry> table(size_t offset, size_t size) const {
    const std::string_view part = bytes_.substr(offset, size);
    if (part.size() != size) throw std::out_of_range("the ELF file is cut short");
    std::vector<Entry> result(size / sizeof(Entry));
    part.copy(reinterpret_cast<char*>(result.data()), result.size() * sizeof(Entry));
    return result;
  }

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace convfuzz
