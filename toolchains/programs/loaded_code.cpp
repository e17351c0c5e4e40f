#include "toolchains/programs/loaded_code.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <span>
#include <sstream>

#include "toolchains/programs/protocol.hpp"

namespace convfuzz::worker {
namespace {

/// Moves the code to huge pages where the system has them. Planting copies all of it anyway, and on small pages each
/// fork copies a large page table and each compile misses the TLB.
void use_huge_pages(char* start, size_t size) {
  constexpr size_t huge = 2 << 20;
  const auto aligned = [](char* address) { return address + -reinterpret_cast<uintptr_t>(address) % huge; };
  char* first = aligned(start);
  const size_t length = size < 2 * huge ? 0 : (start + size - first) / huge * huge;
  void* room = mmap(nullptr, length + huge, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return;
  char* copy = aligned(static_cast<char*>(room));
  if (madvise(copy, length, MADV_HUGEPAGE) == 0) {
    std::memcpy(copy, first, length);
    mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, first);
  }
  munmap(room, length + huge);
}

/// Calls `visit(number, file)` for each line "NUMBER PATH" whose file is loaded.
template <class Visit>
void for_each_loaded(std::string_view list, Visit visit) {
  std::vector<dl_phdr_info> files;
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* all) {
        static_cast<std::vector<dl_phdr_info>*>(all)->push_back(*file);
        return 0;
      },
      &files);
  std::istringstream lines{std::string(list)};
  uint32_t number = 0;
  for (std::string path; lines >> number && std::getline(lines.ignore(), path);) {
    for (const dl_phdr_info& file : files) {
      std::error_code no_file;
      if (std::filesystem::equivalent(*file.dlpi_name == 0 ? "/proc/self/exe" : file.dlpi_name, path, no_file))
        visit(number, file);
    }
  }
}

bool make_writable(char* start, size_t size) {
  const size_t before = reinterpret_cast<uintptr_t>(start) % getpagesize();
  return mprotect(start - before, before + size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

}  // namespace

void disable_function(std::string_view which) {
  using namespace std::string_view_literals;
  // A result of two words, such as an SDValue, is all zeros too.
#ifdef __aarch64__
  constexpr auto leave = "\0\0\x80\xd2\1\0\x80\xd2\xc0\3\x5f\xd6"sv,
                 trap = "\0\0\0\0"sv;  // mov x0, 0; mov x1, 0; ret. udf.
#else
  constexpr auto leave = "\x31\xc0\x99\xc3"sv, trap = "\x0f\x0b"sv;  // xor eax, eax; cdq; ret. ud2.
#endif
  if (which.empty()) return;
  const bool traps = which.front() == protocol::kTrapMark;
  const std::string_view code = traps ? trap : leave;
  for_each_loaded(which.substr(traps ? 1 : 0), [&](uint32_t address, const dl_phdr_info& file) {
    auto* start = reinterpret_cast<char*>(file.dlpi_addr + address);
    if (!make_writable(start, code.size())) return;
    code.copy(start, code.size());
    __builtin___clear_cache(start, start + code.size());
  });
}

void LoadedCode::unlock(std::string_view images) {
  for_each_loaded(images, [&](uint32_t bias, const dl_phdr_info& file) {
    for (const auto& header : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
      const Segment segment{static_cast<uint32_t>(bias + header.p_vaddr),
                            reinterpret_cast<char*>(file.dlpi_addr + header.p_vaddr), header.p_memsz};
      if (header.p_type != PT_LOAD || (header.p_flags & PF_X) == 0 || !make_writable(segment.start, segment.size))
        continue;
      use_huge_pages(segment.start, segment.size);
      segments_.push_back(segment);
    }
  });
}

char* LoadedCode::place_of(uint32_t address) const {
  for (const Segment& segment : segments_) {
    if (address >= segment.address && address - segment.address < segment.size)
      return segment.start + (address - segment.address);
  }
  return nullptr;
}

std::optional<uint32_t> LoadedCode::address_of(const void* place) const {
  for (const Segment& segment : segments_) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(place) - reinterpret_cast<uintptr_t>(segment.start);
    if (offset < segment.size) return segment.address + offset;
  }
  return std::nullopt;
}

}  // namespace convfuzz::worker
