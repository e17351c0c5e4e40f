#include "toolchains/compile/read_ir.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz {

std::optional<std::string> print_bitcode(const Toolchain& toolchain, std::string_view bitcode, std::string* complaint) {
  if (!fs::exists(toolchain.tool("opt"))) return std::nullopt;
  Exit printed = run({{toolchain.tool("opt"), "-S", "-disable-symbolication"}}, bitcode, {.seconds = 120});
  if (printed.succeeded()) return std::move(printed.output);
  if (complaint != nullptr) *complaint = trim(printed.log).substr(0, printed.log.find('\n'));
  return std::nullopt;
}

ir::Code read_ir(const fs::path& file, std::span<const Toolchain> toolchains) {
  std::string content = read_text(file);
  if (!content.starts_with("BC\xC0\xDE") && !content.starts_with("\xDE\xC0\x17\x0B")) {
    const size_t nul = content.find('\0');
    if (nul == std::string::npos) return content;
    throw InputError(file, 1 + std::count(content.data(), content.data() + nul, '\n'),
                     "a NUL byte: this is neither bitcode nor UTF-8 text");
  }
  std::string complaint = "none has an opt to print it";
  for (const Toolchain& toolchain : toolchains) {
    if (auto text = print_bitcode(toolchain, content, &complaint)) return {std::move(*text), std::move(content)};
  }
  throw InputError(fmt::format("{}: no chosen LLVM reads this bitcode: {}", file.string(), complaint));
}

}  // namespace convfuzz
