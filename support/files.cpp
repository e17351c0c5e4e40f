#include "support/files.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {

std::string read_file(const fs::path& path, size_t limit) {
  std::error_code error;
  if (fs::is_other(fs::status(path, error)))
    throw InputError(path.string() + ": it is a pipe or a device, and only regular files can be read");
  const size_t size = fs::file_size(path, error);
  if (error) throw InputError(fmt::format("{}: {}", path.string(), error.message()));
  if (size > limit) throw InputError(fmt::format("{}: larger than the limit of {} KiB", path.string(), limit >> 10));
  std::string content(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size))) {
    throw InputError(fmt::format("{}: {}", path.string(), std::strerror(errno)));
  }
  return content;
}

std::string read_text(const fs::path& path, size_t limit) {
  std::string text = read_file(path, limit);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

fs::path temporary_sibling(const fs::path& path) {
  static thread_local std::mt19937_64 names{std::random_device{}()};
  return path.parent_path() / fmt::format(".tmp-{:x}-{:016x}", getpid(), names());
}

void write_file(const fs::path& path, std::string_view content, bool executable) {
  std::error_code error;
  // A rename would replace /dev/stdout, or a link, itself.
  if (const auto status = fs::symlink_status(path, error); fs::is_symlink(status) || fs::is_other(status)) {
    if (std::ofstream(path, std::ios::binary) << content << std::flush) return;
    throw WriteError(path.string(), std::strerror(errno));
  }
  error.clear();
  const fs::path temporary = temporary_sibling(path);
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  if (!error) {
    std::ofstream out(temporary, std::ios::binary);
    out << content;
    out.close();
    if (!out) error.assign(errno, std::generic_category());
  }
  constexpr auto runnable = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  if (!error && executable) fs::permissions(temporary, runnable, fs::perm_options::add, error);
  if (!error) fs::rename(temporary, path, error);
  if (!error) return;
  unlink(temporary.c_str());
  throw WriteError(path.string(), error.message());
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  std::ranges::sort(entries, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
  return entries;
}

std::string extension(const fs::path& path) { return lower(path.extension().string()); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path user_folder(const char* variable, const char* in_home) {
  // The XDG specification takes an empty or relative path for none.
  if (const fs::path given = environment(variable); given.is_absolute()) return given / "convfuzz";
  if (const fs::path home = environment("HOME"); home.is_absolute()) return home / in_home / "convfuzz";
  return fs::temp_directory_path() / fmt::format("convfuzz-{}", getuid()) / in_home;
}

fs::path cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

Scratch::Scratch() {
  std::string name = (fs::temp_directory_path() / "convfuzz-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr)
    throw MachineError(fmt::format("cannot make {}: {}", name, std::strerror(errno)));
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace convfuzz
