#include "toolchains/programs/loaded_code.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <span>
#include <sstream>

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

std::vector<dl_phdr_info> loaded_files() {
  std::vector<dl_phdr_info> files;
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* all) {
        static_cast<std::vector<dl_phdr_info>*>(all)->push_back(*file);
        return 0;
      },
      &files);
  return files;
}

}  // namespace

void LoadedCode::unlock(std::string_view images) {
  const std::vector<dl_phdr_info> files = loaded_files();
  std::istringstream lines{std::string(images)};
  uint32_t bias = 0;
  for (std::string image; lines >> bias && std::getline(lines.ignore(), image);) {
    for (const dl_phdr_info& file : files) {
      std::error_code no_file;
      if (!std::filesystem::equivalent(*file.dlpi_name == 0 ? "/proc/self/exe" : file.dlpi_name, image, no_file))
        continue;
      for (const auto& header : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
        if (header.p_type != PT_LOAD || (header.p_flags & PF_X) == 0) continue;
        const size_t first = header.p_vaddr - header.p_vaddr % getpagesize();
        const Segment segment{static_cast<uint32_t>(bias + first), reinterpret_cast<char*>(file.dlpi_addr + first),
                              header.p_vaddr + header.p_memsz - first};
        if (mprotect(segment.start, segment.size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) continue;
        use_huge_pages(segment.start, segment.size);
        segments_.push_back(segment);
      }
    }
  }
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
