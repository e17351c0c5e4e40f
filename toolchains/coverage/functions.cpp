#include "toolchains/coverage/functions.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "support/text.hpp"
#include "toolchains/coverage/library_cache.hpp"

namespace convfuzz {
namespace {

/// After three words, the section has a pair of offsets from its own start for each function, in order.
std::vector<uint32_t> function_starts(const std::vector<CodeFile>& images) {
  std::vector<uint32_t> starts{0};
  for (const CodeFile& image : images) {
    const Elf& elf = image.elf;
    for (const Elf64_Shdr& section : elf.sections()) {
      const auto words = elf.name(section) == ".eh_frame_hdr" ? elf.entries<int32_t>(section) : std::vector<int32_t>();
      for (size_t at = 3; at < words.size(); at += 2) starts.push_back(image.bias + section.sh_addr + words[at]);
    }
  }
  return starts;
}

size_t place_among(const std::vector<uint32_t>& starts, uint32_t address) {
  return std::ranges::upper_bound(starts, address) - starts.begin() - 1;
}

std::vector<uint32_t> count_callers(const std::vector<CodeFile>& images, const std::vector<uint32_t>& starts) {
  std::vector<uint32_t> counts(starts.size());
  std::vector<size_t> last_caller(starts.size());
  for (const auto& [from, to] : find_transfers(images)) {
    const size_t caller = place_among(starts, from), callee = place_among(starts, to);
    if (starts[callee] == to && std::exchange(last_caller[callee], caller) != caller) ++counts[callee];
  }
  return counts;
}

/// "llvm::Foo::bar" of "void llvm::Foo::bar(int)::{lambda()#1}::operator()() const".
std::string bare_name(std::string text) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = text.find(anonymous, at)) != std::string::npos;) text.erase(at, anonymous.size());
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && text[at] == '(') return text.substr(start, at - start);
    if (depth == 0 && text[at] == ' ' && !text.substr(0, at).ends_with("operator")) start = at + 1;
    depth = std::max(depth + (text[at] == '<' ? 1 : text[at] == '>' ? -1 : 0), 0);
  }
  return text.substr(start);
}

std::string demangled_name(std::string_view mangled) {
  return bare_name(boost::core::demangle(std::string(mangled.substr(0, mangled.find('.'))).c_str()));
}

}  // namespace

FunctionTable::FunctionTable(const Toolchain& toolchain)
    : toolchain_(toolchain),
      images_(images_of(toolchain)),
      is_stripped_(!has_names(toolchain)),
      starts_(function_starts(images_)) {
  for (const CodeFile& image : images_) {
    for (const Elf64_Shdr& table : image.elf.sections()) {
      if (table.sh_type != (is_stripped_ ? SHT_DYNSYM : SHT_SYMTAB)) continue;
      for (const Elf64_Sym& symbol : image.elf.entries<Elf64_Sym>(table)) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
        symbols_.push_back({static_cast<uint32_t>(image.bias + symbol.st_value),
                            image.elf.text(table.sh_link, symbol.st_name).data()});
      }
    }
  }
  std::ranges::stable_sort(symbols_, {}, &Symbol::start);
  // A build may have no tables for unwinding.
  for (const Symbol& symbol : symbols_) starts_.push_back(symbol.start);
  std::ranges::sort(starts_);
  starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
}

bool FunctionTable::has_names(const Toolchain& toolchain) {
  return !toolchain.is_opaque() && std::ranges::all_of(images_of(toolchain), [](const CodeFile& image) {
    return std::ranges::count(image.elf.sections(), Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type) > 0;
  });
}

uint32_t FunctionTable::start_of(uint32_t address) const { return starts_[place_among(starts_, address)]; }

uint32_t FunctionTable::callers(uint32_t function) const {
  if (callers_.empty())
    callers_ = cached_numbers(toolchain_, "callers-2", [&] { return count_callers(images_, starts_); });
  return callers_.at(place_among(starts_, function));
}

std::string FunctionTable::place_of(uint32_t function) const {
  const CodeFile& image = image_at(images_, function);
  return fmt::format("{} {}", function - image.bias, image.file.string());
}

std::string FunctionTable::name(uint32_t function) const {
  const auto symbol = std::ranges::lower_bound(symbols_, function, {}, &Symbol::start);
  if (symbol != symbols_.end() && symbol->start == function) return demangled_name(symbol->name);
  if (!is_stripped_) return {};
  // The linker keeps the functions of one source file together. An instance of a template may be from any.
  for (auto before = symbol; before != symbols_.begin();) {
    const std::string neighbour = demangled_name((--before)->name);
    if (!contains(neighbour, "<")) return fmt::format("{:#x} after {}", function, neighbour);
  }
  return fmt::format("{:#x}", function);
}

}  // namespace convfuzz
