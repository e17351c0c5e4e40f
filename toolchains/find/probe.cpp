#include "toolchains/find/probe.hpp"

#include <sys/stat.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/error.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "targets/versions.hpp"
#include "toolchains/binary/elf.hpp"
#include "toolchains/compile/stock.hpp"
#include "toolchains/compile/warm_compiler.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz {
namespace {

constexpr const char* kTrivialModule = "define i32 @probe(i32 %a) {\n  %b = add i32 %a, 7\n  ret i32 %b\n}\n";

/// Package managers keep the time of a file, but not its inode.
std::string fingerprint(const fs::path& file) {
  struct stat info {};
  stat(file.c_str(), &info);
  return fmt::format("{} {} {} {}.{}\n", file.string(), info.st_ino, info.st_size, info.st_mtim.tv_sec,
                     info.st_mtim.tv_nsec);
}

std::string build_of(const Toolchain& toolchain) {
  std::string all = fingerprint(toolchain.llc);
  for (const std::string& file : toolchain.files) all += fingerprint(file);
  return digest(all);
}

bool is_script(const fs::path& file) {
  std::string start(8, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return !Elf::recognizes(start);
}

Toolchain::Backend read_backend(const fs::path& llc, Arch arch) {
  const Exit help = run({{llc, fmt::format("-mtriple={}", default_triple(arch)), "-mcpu=help"}});
  Toolchain::Backend backend;
  std::set<std::string>* list = &backend.cpus;
  const std::string text = help.log + help.output;
  for (const std::string_view line : lines(text)) {
    if (line.starts_with("Available")) list = contains(line, "CPUs") ? &backend.cpus : &backend.features;
    if (line.starts_with("  ") && contains(line, " - ")) list->insert(split(line).front());
  }
  return backend;
}

/// What a tool loads of LLVM, by the dynamic loader's word.
struct Loaded {
  std::vector<std::string> files;
  fs::path library;
  bool is_alone = false;  ///< It is a program that starts no other, so a worker or a fork may stand in for it.
};

Loaded trace_files(const fs::path& tool) {
  const Exit trace = run({{tool, "--version"}, {{"LD_DEBUG", "files"}}});
  Loaded loaded;
  int programs = 0;
  for (const std::string_view line : lines(trace.log)) {
    const bool is_program = contains(line, "initialize program: ");
    if (!is_program && !contains(line, "calling init: ")) continue;
    const fs::path file = trim(line.substr(line.find(": ", line.find("init")) + 1));
    const std::string name = file.filename();
    programs += is_program ? 1 : 0;
    if (name.starts_with("libLLVM-") || name.starts_with("libLLVM.so")) loaded.library = file;
    if (is_program || name.starts_with("libLLVM")) loaded.files.push_back(file);
  }
  loaded.is_alone = programs == 1 && !is_script(tool);
  return loaded;
}

/// Finds the files of its code, and whether its tools can be forked.
void look_inside(Toolchain& toolchain) {
  const Loaded llc = trace_files(toolchain.llc);
  toolchain.files = llc.files;
  if (!llc.is_alone) return;
  toolchain.library = llc.library;
  const fs::path opt_file = toolchain.tool("opt");
  const Loaded opt = fs::exists(opt_file) ? trace_files(opt_file) : Loaded{.is_alone = true};
  toolchain.is_forkable = opt.is_alone && ForkServer(toolchain.llc, {}, HitLog()).start();
  if (!toolchain.is_forkable || !llc.library.empty()) return;
  for (const std::string& file : opt.files) {
    if (!has(toolchain.files, file)) toolchain.files.push_back(file);
  }
  toolchain.images.assign(toolchain.files.begin(), toolchain.files.end());
}

Toolchain ask(const fs::path& llc, const fs::path& library) {
  const Exit about = run({{llc, "--version"}});
  const size_t at = about.output.find("LLVM version ");
  const auto words = split(at == std::string::npos ? "" : about.output.substr(at + 13, 64), " \n");
  if (!about.succeeded() || words.empty()) {
    throw MachineError(fmt::format("{} does not tell its version: {}", llc.string(), trim(about.log).substr(0, 200)));
  }
  Toolchain toolchain{.llc = llc, .version = words[0], .label = words[0]};
  toolchain.major = static_cast<int>(parse_integer(words[0].substr(0, words[0].find('.'))).value_or(0));
  if (toolchain.major < kOldestLlvm) {
    throw MachineError(fmt::format("{} is LLVM {}; convfuzz needs {} or later", llc.string(), words[0], kOldestLlvm));
  }
  toolchain.assertions = contains(about.output, "with assertions");
  for (const Architecture& row : architectures()) {
    const Arch arch = row.id;
    if (!contains(about.output, fmt::format(" {} ", row.backend))) continue;
    toolchain.backends[arch] = read_backend(llc, arch);
    const Outcome trivial = compile_stock(toolchain, {Kernel{kTrivialModule, {.triple = row.triple}}}, {});
    if (trivial.verdict != Verdict::ok || !contains(trivial.output, "probe")) {
      throw MachineError(fmt::format("{} is broken: it cannot compile one addition for {}", llc.string(), name(arch)));
    }
  }
  if (toolchain.backends.empty()) throw MachineError(llc.string() + " has neither an x86-64 nor an aarch64 back end");
  toolchain.library = library;
  library.empty() ? look_inside(toolchain) : toolchain.files.push_back(library);
  const fs::path shared = toolchain.library;
  if (!shared.empty() && !Worker(toolchain, {}, {}, HitLog()).start()) toolchain.library.clear();
  if (!shared.empty() && (!toolchain.library.empty() || toolchain.is_forkable)) toolchain.images = {shared};
  toolchain.build = build_of(toolchain);
  return toolchain;
}

}  // namespace

Toolchain probe_toolchain(const fs::path& llc, const fs::path& library) {
  const std::string key =
      digest(fingerprint(llc) + fingerprint(Toolchain{llc}.tool("opt")) + fingerprint(own_file("convfuzz-worker")) +
             environment("LD_LIBRARY_PATH") + environment("LD_PRELOAD"));
  const fs::path cached = cache_folder() / fmt::format("toolchain-{}.json", key);
  try {
    Toolchain toolchain = nlohmann::json::parse(read_file(cached));
    if (toolchain.build == build_of(toolchain)) return toolchain;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch) Not asked yet.
  }
  Toolchain toolchain = ask(llc, library);
  try {
    // A script can change its behaviour without changing.
    if (!is_script(llc) || !library.empty()) write_file(cached, nlohmann::json(toolchain).dump());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch) Without a cache it is only slower.
  }
  return toolchain;
}

}  // namespace convfuzz
