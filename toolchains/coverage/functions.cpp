#include "toolchains/coverage/functions.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "support/text.hpp"
#include "toolchains/binary/elf.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/binary/mapped_file.hpp"
#include "toolchains/coverage/library_cache.hpp"

namespace convfuzz {
namespace {

/// After three words, the section has a pair of offsets from its own start for each function, in order.
std::vector<uint32_t> function_starts(const Elf& elf) {
  std::vector<uint32_t> starts{0};
  for (const Elf64_Shdr& section : elf.sections()) {
    const auto words = elf.name(section) == ".eh_frame_hdr" ? elf.entries<int32_t>(section) : std::vector<int32_t>();
    for (size_t at = 3; at < words.size(); at += 2) starts.push_back(section.sh_addr + words[at]);
  }
  return starts;
}

size_t place_among(const std::vector<uint32_t>& starts, uint32_t address) {
  return std::ranges::upper_bound(starts, address) - starts.begin() - 1;
}

std::vector<uint32_t> count_callers(std::string_view library, const std::vector<uint32_t>& starts) {
  std::vector<uint32_t> counts(starts.size());
  std::vector<size_t> last_caller(starts.size());
  for (const auto& [from, to] : find_transfers(library)) {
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

FunctionTable::FunctionTable(const Toolchain& toolchain) : file_(std::make_unique<MappedFile>(toolchain.library)) {
  const Elf elf(file_->bytes());
  starts_ = function_starts(elf);
  callers_ =
      cached_numbers(toolchain, "callers-1", [&](std::string_view bytes) { return count_callers(bytes, starts_); });
  is_stripped_ = !has_names(toolchain);
  for (const Elf64_Shdr& table : elf.sections()) {
    if (table.sh_type != (is_stripped_ ? SHT_DYNSYM : SHT_SYMTAB)) continue;
    for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(table)) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
        symbols_.emplace_back(symbol.st_value, elf.text(table.sh_link, symbol.st_name).data());
    }
  }
  std::ranges::sort(symbols_);
}

FunctionTable::~FunctionTable() = default;

bool FunctionTable::has_names(const Toolchain& toolchain) {
  if (toolchain.library.empty()) return false;
  const MappedFile file(toolchain.library);
  return std::ranges::count(Elf(file.bytes()).sections(), Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type) > 0;
}

uint32_t FunctionTable::start_of(uint32_t address) const { return starts_[place_among(starts_, address)]; }

uint32_t FunctionTable::callers(uint32_t function) const { return callers_.at(place_among(starts_, function)); }

std::string FunctionTable::name(uint32_t function) const {
  const auto symbol = std::ranges::lower_bound(symbols_, function, {}, &std::pair<uint32_t, const char*>::first);
  if (symbol != symbols_.end() && symbol->first == function) return demangled_name(symbol->second);
  if (!is_stripped_) return {};
  // The linker keeps the functions of one source file together. An instance of a template may be from any.
  for (auto before = symbol; before != symbols_.begin();) {
    const std::string neighbour = demangled_name((--before)->second);
    if (!contains(neighbour, "<")) return fmt::format("{:#x} after {}", function, neighbour);
  }
  return fmt::format("{:#x}", function);
}

}  // namespace convfuzz
