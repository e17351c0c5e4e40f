#include "targets/architecture.hpp"

#include <sys/utsname.h>

#include <array>

#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr Architecture kArchitectures[] = {
    // Before Haswell, lzcnt and tzcnt silently run as other instructions.
    {Arch::x86, "x86", "x86_64", "amd64", "i386 i486 i586 i686 x86_64h", "x86_64-linux-gnu", "x86-64", "sse2", "sse2",
     "", "core-avx2", "haswell", "haswell", false, false, "medium large", true},
    {Arch::aarch64, "aarch64", "aarch64", "arm64", "arm64e arm64ec arm64_32 aarch64_32 aarch64_be", "aarch64-linux-gnu",
     "aarch64", "neon", "fp-armv8", "sve", "", "cortex-a57", nullptr, true, true, "tiny large", false},
};

}  // namespace

std::span<const Architecture> architectures() { return kArchitectures; }
const Architecture& architecture(Arch arch) { return kArchitectures[static_cast<size_t>(arch)]; }

std::optional<Arch> arch_of(std::string_view triple) {
  const std::string_view first = triple.substr(0, triple.find('-'));
  for (const Architecture& row : kArchitectures) {
    if (first == row.gnu_name || first == row.other_name) return row.id;
  }
  for (const Architecture& row : kArchitectures) {
    if (has(split(row.relatives), first)) return row.id;
  }
  return std::nullopt;
}

bool has_32_bit_pointers(std::string_view triple) {
  const std::string_view first = triple.substr(0, triple.find('-'));
  return (first.starts_with('i') && first.ends_with("86")) || first.ends_with("32") || triple.ends_with("x32") ||
         triple.ends_with("ilp32");
}

bool can_run_on_linux(std::string_view triple) {
  const std::optional<Arch> arch = arch_of(triple);
  if (!arch || has_32_bit_pointers(triple)) return false;
  const std::vector<std::string> parts = split(triple, "-");
  // Other systems that use ELF have other C libraries, and at times other conventions.
  const auto is_plain = [](const std::string& part) {
    return has(std::array{"unknown", "none", "pc", "linux", "gnu", "elf", "eabi", "musl"}, part);
  };
  return (parts[0] == architecture(*arch).gnu_name || parts[0] == architecture(*arch).other_name) &&
         (has(parts, "linux") || std::all_of(parts.begin() + 1, parts.end(), is_plain));
}

Arch host_arch() {
  static const Arch host = [] {
    utsname system{};
    uname(&system);
    return arch_of(system.machine).value();
  }();
  return host;
}

}  // namespace convfuzz
