#include "support/output_folder.hpp"

#include <fstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

bool is_small_file(const fs::path& file) {
  std::error_code missing;
  return fs::is_regular_file(fs::symlink_status(file, missing)) && fs::file_size(file) <= kLargestInput;
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder, Recognizer looks_own)
    : folder_(std::move(folder)),
      looks_own_(std::move(looks_own)),
      record_(cache_folder() / "written" / digest((fs::weakly_canonical(fs::absolute(folder_)) / "").string())) {
  std::ifstream record(record_);
  for (std::string content, name; std::getline(record >> content >> std::ws, name);) written_[name].insert(content);
}

bool OutputFolder::owns(const std::string& name) const {
  if (!is_small_file(folder_ / name)) return false;
  return has_record_of(name) ? written_.at(name).contains(digest(read_file(folder_ / name))) : looks_own_(*this, name);
}

void OutputFolder::require_free(const std::string& name) const {
  std::error_code missing;
  if (!fs::exists(fs::symlink_status(folder_ / name, missing)) || owns(name)) return;
  throw InputError(fmt::format("{} is in the way, and is not as convfuzz wrote it: move it, or choose another --out",
                               (folder_ / name).string()));
}

void OutputFolder::write(const std::string& name, std::string_view content, bool executable) {
  if (is_small_file(folder_ / name) && read_file(folder_ / name) == content) return;
  require_free(name);
  // The record comes first, so that a kill leaves no file without one. Where it cannot be kept, `looks_own` decides.
  if (const std::string sum = digest(content); written_[name].insert(sum).second) {
    std::error_code unwritable;
    fs::create_directories(record_.parent_path(), unwritable);
    std::ofstream(record_, std::ios::app) << fmt::format("{} {}\n", sum, name);
  }
  write_file(folder_ / name, content, executable);
}

}  // namespace convfuzz
