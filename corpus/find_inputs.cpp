// find_inputs, of corpus/inputs.hpp.
#include <fmt/format.h>

#include "corpus/inputs.hpp"
#include "corpus/store/store.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

bool is_input(const fs::path& file) { return has(std::array{".ll", ".bc", ".json"}, extension(file)); }

class Search {
 public:
  explicit Search(Remarks& remarks) : remarks_(remarks) {}

  void add(const fs::path& path) {
    const size_t before = files.size() + remarks_.errors.size() + repeats_;
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error)
      return fail(path, status.type() == fs::file_type::not_found ? "no such file or folder" : error.message());
    fs::is_directory(status) ? collect(path) : files.push_back(path);
    if (files.size() + remarks_.errors.size() + repeats_ == before) fail(path, "it holds no .ll, .bc or .json file");
  }

  std::vector<fs::path> files;

 private:
  void fail(const fs::path& path, std::string_view cause) {
    remarks_.errors.push_back({path, fmt::format("{}: {}", path.string(), cause)});
  }

  void add_finding(const fs::path& folder) {
    try {
      read_finding(folder);
    } catch (const InputError& error) {
      remarks_.errors.push_back({folder, error.what()});
    }
    if (fs::exists(folder / "repro.ll")) files.push_back(folder / "repro.ll");
  }

  void collect_store(const fs::path& root) {
    try {
      const Store store = Store::open(root);
      if (fs::is_directory(store.corpus())) collect(store.corpus());
      for (const fs::path& folder : store.reproducer_folders()) add_finding(folder);
    } catch (const InputError& error) {
      remarks_.errors.push_back({root, error.what()});
    }
  }

  void collect(const fs::path& folder) {
    std::error_code error;
    // A link may lead back to a folder that has been seen.
    if (!seen_.insert(fs::canonical(folder, error)).second) return void(++repeats_);
    std::vector<fs::path> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
      entries.push_back(entry->path());
    if (error) return fail(folder, error.message());
    if (fs::exists(folder / "finding.json")) return add_finding(folder);
    if (fs::exists(folder / "store.json")) return collect_store(folder);
    std::ranges::sort(entries, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
    for (const fs::path& entry : entries) {
      const fs::file_status status = fs::status(entry, error);
      const bool wanted = fs::is_directory(status) || is_input(entry);
      if (entry.filename().string().starts_with('.')) {
        if (wanted) remarks_.notes.push_back(fmt::format("{}: hidden, and so passed over", entry.string()));
      } else if (error) {
        fail(entry, error.message());
      } else if (wanted) {
        fs::is_directory(status) ? collect(entry) : files.push_back(entry);
      }
    }
  }

  Remarks& remarks_;
  std::set<fs::path> seen_;
  size_t repeats_ = 0;
};

}  // namespace

std::vector<fs::path> find_inputs(const std::vector<std::string>& paths, Remarks& remarks) {
  Search search(remarks);
  for (const std::string& path : paths) search.add(path);
  return std::move(search.files);
}

std::map<fs::path, fs::path> pair_inputs(const fs::path& from, const fs::path& to, Remarks& remarks) {
  for (const fs::path& folder : {from, to}) {
    if (!fs::is_directory(folder))
      throw InputError(folder.string() + ": --from-inputs and --to-inputs each take a folder");
  }
  std::map<fs::path, fs::path> pairs;
  for (const fs::path& file : find_inputs({to}, remarks)) pairs[file];
  for (const fs::path& file : find_inputs({from}, remarks)) {
    const fs::path newer = (to / file.lexically_relative(from)).lexically_normal();
    const auto pair = std::ranges::find(pairs, newer, [](const auto& entry) { return entry.first.lexically_normal(); });
    if (pair != pairs.end()) {
      pair->second = file;
    } else {
      remarks.errors.push_back(
          {file, fmt::format("{}: there is no {} to compare it with", file.string(), newer.string())});
    }
  }
  return pairs;
}

}  // namespace convfuzz
