#include "corpus/merge.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "corpus/catalogue.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

struct Placed {
  Finding finding;
  fs::path folder;
  std::string reproducer;

  /// Smallest first. It leaves out what `absorb` changes, so that it ranks a merged copy like the original.
  auto rank() const { return std::tie(finding.instructions, finding.id, reproducer, finding.found, finding.title); }
};

/// Each field is a maximum or a union, so order and repetition do not matter.
void absorb(Finding& finding, const Finding& other) {
  const auto severity = [](Verdict verdict) { return std::pair(is_failure(verdict), -static_cast<int>(verdict)); };
  for (const auto& [label, verdict] : other.versions) {
    Verdict& ours = finding.versions.try_emplace(label, verdict).first->second;
    if (severity(verdict) > severity(ours)) ours = verdict;
  }
  for (const auto& [label, symptom] : other.symptoms)
    finding.symptoms[label] = std::max(finding.symptoms[label], symptom);
  finding.cause.aliases.insert(other.cause.aliases.begin(), other.cause.aliases.end());
  finding.cause.other_patterns.insert(other.cause.other_patterns.begin(), other.cause.other_patterns.end());
  finding.builds.insert(other.builds.begin(), other.builds.end());
  finding.fixed = finding.fixed && other.fixed;
}

void place(const Placed& placed, const fs::path& target) {
  const std::string record = to_text(to_record(placed.finding));
  if (placed.folder == target) {
    if (read_file(target / "finding.json") != record) write_file(target / "finding.json", record);
    return;
  }
  Files files;
  for (const fs::path& file : list_folder(placed.folder)) {
    if (fs::is_regular_file(fs::symlink_status(file))) files[file.filename()] = read_file(file);
  }
  files["finding.json"] = record;
  const fs::path draft = temporary_sibling(target);
  write_files(draft, files);
  // An exchange leaves a whole finding there at every moment.
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) {
    fs::remove_all(draft);
  } else if (fs::exists(target)) {
    write_files(target, files);
    fs::remove_all(draft);
  } else {
    fs::rename(draft, target);
  }
}

std::vector<Placed> best_of_each_id(std::span<const Store> stores) {
  std::map<std::string, Placed> by_id;
  for (const Store& store : stores) {
    for (const fs::path& part : {store.root() / "findings", store.joined()}) {
      for (Finding& finding : Store::findings_in(part)) {
        const fs::path folder = part / finding.id;
        Placed placed{std::move(finding), folder, digest(read_file(folder / "repro.ll"))};
        const auto [known, is_new] = by_id.try_emplace(placed.finding.id, placed);
        if (is_new) continue;
        if (placed.rank() < known->second.rank()) std::swap(placed, known->second);
        absorb(known->second.finding, placed.finding);
      }
    }
  }
  std::vector<Placed> all;
  all.reserve(by_id.size());
  for (auto& [id, placed] : by_id) all.push_back(std::move(placed));
  std::ranges::sort(all, [](const Placed& a, const Placed& b) { return a.rank() < b.rank(); });
  return all;
}

void merge_findings(std::span<const Store> stores, const Store& out) {
  std::vector<Placed> all = best_of_each_id(stores);
  // A finding with aliases spans more versions, so it goes first and takes in those that saw only one of them.
  std::ranges::stable_partition(all, [](const Placed& placed) { return !placed.finding.cause.aliases.empty(); });
  Catalogue catalogue;
  for (const Placed& placed : all) {
    const std::string& id = placed.finding.id;
    const bool duplicate = catalogue.find(placed.finding.cause).has_value();
    if (!duplicate) catalogue.add(placed.finding.cause, id);
    place(placed, duplicate ? out.joined() / id : out.folder(id));
    fs::remove_all(duplicate ? out.folder(id) : out.joined() / id);
  }
}

void merge_cases(const fs::path& from, const fs::path& to) {
  for (const fs::path& file : list_folder(from)) {
    const std::string name = file.filename();
    if (fs::exists(to / name) || !fs::is_regular_file(file)) continue;
    // A file whose name is the digest of its content is as it was written, and need not be read as a case.
    const std::string text = fs::file_size(file) < kLargestInput ? read_file(file) : "";
    if (name == digest(text) + ".json") {
      // A case never changes, so stores on one file system can share it.
      if (linkat(AT_FDCWD, file.c_str(), AT_FDCWD, (to / name).c_str(), AT_SYMLINK_FOLLOW) != 0)
        write_file(to / name, text);
    } else if (const auto subject = Store::get(file)) {
      Store::put(to, *subject);
    }
  }
}

}  // namespace

void merge(std::span<const Store> stores, const Store& out) {
  const Descriptor lock = out.lock();
  std::vector<Store> all{out};
  for (const Store& store : stores) {
    if (!fs::equivalent(store.root(), out.root())) all.push_back(store);
  }
  merge_findings(all, out);
  std::map<std::string, Run> runs;
  for (const Store& store : all) {
    for (const Run& run : store.runs()) {
      Run& kept = runs.try_emplace(run.id, run).first->second;
      if (run.seconds > kept.seconds) kept = run;
    }
    merge_cases(store.corpus(), out.corpus());
    merge_cases(store.pending(), out.pending());
  }
  for (const auto& [id, run] : runs) out.save(run);
}

std::vector<std::string> missing_shards(std::span<const Run> runs) {
  std::map<int, std::set<int>> seen;
  for (const Run& run : runs) seen[run.shards].insert(run.shard);
  std::vector<std::string> missing;
  for (const auto& [shards, numbers] : seen) {
    // Shards may be numbered from 0 or from 1; N and 0 are the same one.
    const int first = numbers.contains(shards) ? 1 : 0;
    for (int shard = first; shard < first + shards; ++shard) {
      if (!numbers.contains(shard) && !numbers.contains(shard % shards))
        missing.push_back(fmt::format("{}/{}", shard, shards));
    }
  }
  return missing;
}

Tally total(const Store& store, std::span<const Run> runs, std::span<const Finding> findings) {
  Tally sum;
  for (const Run& run : runs) sum += run.tally;
  Catalogue catalogue;
  for (const Finding& finding : findings) catalogue.add(finding.cause, finding.id);
  for (const Finding& joined : Store::findings_in(store.joined())) {
    if (const auto id = catalogue.find(joined.cause)) sum.hits[*id] += std::exchange(sum.hits[joined.id], 0);
  }
  return sum;
}

}  // namespace convfuzz
