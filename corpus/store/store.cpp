#include "corpus/store/store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr int kStoreFormat = 1;
constexpr size_t kLargestCase = 1 << 20;

void pass_over(const InputError& error) { fmt::print(stderr, "convfuzz: passing over {}\n", error.what()); }

bool is_hexadecimal(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// As `temporary_sibling` names it.
bool is_draft(const fs::path& path) {
  const std::vector<std::string> parts = split(path.filename().string(), "-");
  return parts.size() == 3 && parts[0] == ".tmp" && is_hexadecimal(parts[1]) && is_hexadecimal(parts[2]) &&
         parts[2].size() == 16;
}

bool has_store_record(const fs::path& root) try {
  read_versioned(root / "store.json", kStoreFormat);
  return true;
} catch (const LaterFormat&) {
  throw;
} catch (const InputError&) {
  return false;
}

}  // namespace

bool is_finding_file(const std::string& name) {
  return (name.starts_with("llvm-") && name.ends_with(".log")) ||
         has(std::array{"repro.ll", "repro.sh", "bisect.sh", "report.md", "original.ll", "test.ll", "case.json",
                        "smallest-case.json", "finding.json"},
             name);
}

void write_files(const fs::path& folder, const Files& files) {
  for (const auto& [name, content] : files) write_file(folder / name, content, name.ends_with(".sh"));
}

Case read_case(const fs::path& file) { return decode(read_text(file, kLargestCase), file); }

bool Store::is_store(const fs::path& root) {
  return fs::exists(root / "store.json") || fs::is_directory(root / "findings");
}

Store Store::open(const fs::path& root) {
  if (!is_store(root) && !fs::is_directory(root / "corpus")) throw InputError(root.string() + ": not a convfuzz store");
  try {
    if (fs::exists(root / "store.json")) read_versioned(root / "store.json", kStoreFormat);
  } catch (const LaterFormat&) {
    throw;
  } catch (const InputError& error) {
    pass_over(error);
  }
  return Store(root);
}

void Store::require_room(const fs::path& root) {
  if (fs::exists(root) && !fs::is_directory(root)) throw InputError(root.string() + ": not a folder");
  if (has_store_record(root)) return;
  // A store that has lost its record has only names that convfuzz gives: digests, and two numbers for a run.
  for (const char* part : {"corpus", "pending", "findings", "joined", "runs"}) {
    for (const fs::path& entry : list_folder(root / part)) {
      std::string name = entry.stem();
      std::erase(name, '-');
      if (name.size() < 12 || !is_hexadecimal(name))
        throw InputError(
            fmt::format("{} is not a convfuzz store, and one there would take over {}: choose another --out",
                        root.string(), entry.string()));
    }
  }
}

Store Store::create(const fs::path& root) {
  require_room(root);
  if (!fs::exists(root / "store.json")) write_file(root / "store.json", to_text({{"format", kStoreFormat}}));
  Store store = open(root);
  for (const char* part : {"corpus", "findings"}) fs::create_directories(root / part);
  return store;
}

fs::path Store::put(const fs::path& part, const Kernel& kernel) {
  const std::string text = kernel.source ? encode(*kernel.source) : as_lit_test(kernel);
  fs::path file = part / (digest(text) + (kernel.source ? ".json" : ".ll"));
  write_file(file, text);
  return file;
}

std::optional<Kernel> Store::get(const fs::path& file) try {
  if (extension(file) != ".ll") return kernel_of(read_case(file), false);
  Kernel kernel{read_text(file)};
  kernel.configuration = read_run_lines(kernel.ir, file).runs.front().configuration;
  kernel.configuration.arch();
  if (kernel.ir.facts().has_main) kernel.harness = call_of_main();
  return kernel;
} catch (const InputError& error) {
  if (fs::exists(file)) pass_over(error);
  return std::nullopt;
}

bool Store::add(const Finding& finding, Files files) const {
  const fs::path place = folder(finding);
  if (fs::exists(place)) {
    try {
      read_finding(place);
      return false;
    } catch (const InputError&) {  // Damaged: set it aside for the whole one.
      fs::create_directories(root_ / "damaged");
      fs::rename(place, root_ / "damaged" / (finding.id + temporary_sibling(place).filename().string()));
    }
  }
  files["finding.json"] = to_text(to_record(finding));
  const fs::path draft = temporary_sibling(place);
  std::error_code error;
  try {
    write_files(draft, files);
  } catch (const MachineError&) {
    fs::remove_all(draft, error);
    throw;
  }
  fs::rename(draft, place, error);
  if (!error) return true;
  fs::remove_all(draft);
  if (fs::exists(place)) return false;
  throw WriteError(place.string(), error.message());
}

void Store::update(const Finding& finding, Files files) const {
  files["finding.json"] = to_text(to_record(finding));
  write_files(folder(finding), files);
}

std::vector<Finding> Store::read_all(bool joined, const std::set<std::string>& known) const {
  std::vector<Finding> findings;
  for (const fs::path& place : list_folder(root_ / (joined ? "joined" : "findings"))) {
    try {
      if (!known.contains(place.filename())) findings.emplace_back(read_finding(place)).is_joined = joined;
    } catch (const InputError& error) {
      if (damaged_.insert(place).second) pass_over(error);
    }
  }
  return findings;
}

std::vector<Finding> Store::findings(const std::set<std::string>& known) const { return read_all(false, known); }

std::vector<Finding> Store::reproducers(const std::set<std::string>& known) const {
  std::vector<Finding> all = findings(known);
  std::ranges::move(read_all(true, known), std::back_inserter(all));
  return all;
}

std::vector<fs::path> Store::reproducer_folders() const {
  std::vector<fs::path> all = list_folder(root_ / "findings");
  std::ranges::move(list_folder(root_ / "joined"), std::back_inserter(all));
  return all;
}

void Store::save(const Run& run) const { write_file(root_ / "runs" / (run.id + ".json"), to_text(to_record(run), -1)); }

std::vector<Run> Store::runs() const {
  std::vector<Run> runs;
  for (const fs::path& file : list_folder(root_ / "runs")) {
    try {
      runs.push_back(read_run(file));
    } catch (const InputError& error) {
      if (damaged_.insert(file).second) pass_over(error);
    }
  }
  std::ranges::stable_sort(runs, {}, &Run::started);
  return runs;
}

void Store::keep_own_bug(const Kernel& kernel, const std::string& report, const char* extension) const {
  constexpr size_t most_files = 20;
  const fs::path folder = root_ / "convfuzz-bugs";
  if (list_folder(folder).size() >= most_files) return;
  write_file((kernel.source ? put(folder, kernel) : folder / digest(report)).replace_extension(extension), report);
}

Descriptor Store::lock() const {
  Descriptor file(::open((root_ / "store.json").c_str(), O_RDWR | O_CLOEXEC), "cannot open store.json");
  // Where a file system has no locks, the worst that follows is a duplicate, which `merge` joins.
  flock(file.number(), LOCK_EX);
  return file;
}

void Store::sweep() const {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::minutes(10);
  std::error_code gone;
  for (const char* part : {"", "corpus", "pending", "findings", "joined", "runs"}) {
    for (const auto& entry : fs::directory_iterator(root_ / part, gone)) {
      if (is_draft(entry.path()) && entry.last_write_time(gone) < long_ago) fs::remove_all(entry.path(), gone);
    }
  }
}

}  // namespace convfuzz
