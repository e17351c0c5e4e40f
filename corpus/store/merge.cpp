#include "corpus/store/merge.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "corpus/store/catalogue.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

struct Placed {
  Finding finding;
  Cause cause;
  std::string reproducer;

  /// Smallest first. It leaves out what `absorb` changes, so that it ranks a merged copy like the original.
  auto rank() const {
    return std::tie(finding.instructions, finding.first_id, reproducer, finding.found, finding.title);
  }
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
  finding.aliases.insert(other.aliases.begin(), other.aliases.end());
  finding.builds.insert(other.builds.begin(), other.builds.end());
  finding.fixed = finding.fixed && other.fixed;
}

/// A copy of the finding, with its record as it is now, beside `target`. Nothing when it is there already.
std::optional<fs::path> draft_of(const Finding& finding, const fs::path& target) {
  const std::string record = to_text(to_record(finding));
  if (finding.folder == target) {
    if (read_file(target / "finding.json") != record) write_file(target / "finding.json", record);
    return std::nullopt;
  }
  Files files;
  for (const fs::path& file : list_folder(finding.folder)) {
    if (file.filename() != "finding.json" && fs::is_regular_file(fs::symlink_status(file)))
      files[file.filename()] = read_file(file);
  }
  files["finding.json"] = record;
  const fs::path draft = temporary_sibling(target);
  write_files(draft, files);
  return draft;
}

/// Removes the folder of a finding. What the user has put there goes to the folder that takes its place, if there is
/// one and the name is free, and otherwise into the store's `set-aside`.
void retire(const Store& store, const fs::path& folder, const fs::path& successor = {}) {
  if (fs::is_symlink(folder)) return void(fs::remove(folder));
  const fs::path aside = store.root() / "set-aside" / temporary_sibling(folder).filename().string().substr(1);
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    const fs::path name = file.filename();
    if (is_finding_file(name) && !fs::is_directory(file)) {
      fs::remove(file);
    } else if (!successor.empty() && !fs::exists(fs::symlink_status(successor / name))) {
      fs::rename(file, successor / name);
    } else {
      fs::create_directories(aside);
      fs::rename(file, aside / name);
      fmt::print(stderr, "convfuzz: a file beside a finding that has moved is now {}\n", (aside / name).string());
    }
  }
  fs::remove(folder);
}

void put_in_place(const Store& store, const fs::path& draft, const fs::path& target) {
  if (!fs::exists(target)) return fs::rename(draft, target);
  // An exchange leaves a whole finding there at every moment.
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0)
    return retire(store, draft, target);
  retire(store, target, draft);
  fs::rename(draft, target);
}

/// `leaving` gets the folders that the first store has now.
std::vector<Placed> best_of_each_key(std::span<const Store> stores, std::set<fs::path>& leaving) {
  std::map<std::pair<std::string, std::string>, Placed> by_key;
  for (const Store& store : stores) {
    for (Finding& finding : store.reproducers()) {
      if (&store == stores.data()) leaving.insert(finding.folder);
      const Kernel kernel{read_text(finding.folder / "repro.ll"), finding.configuration};
      Cause cause = cause_of(kernel, finding.signature);
      Placed placed{std::move(finding), std::move(cause), digest(kernel.ir.text())};
      const std::pair key(placed.finding.first_id, placed.cause.key);
      const auto known = by_key.find(key);
      if (known == by_key.end()) {
        by_key.emplace(key, std::move(placed));
        continue;
      }
      if (placed.rank() < known->second.rank()) std::swap(placed, known->second);
      absorb(known->second.finding, placed.finding);
    }
  }
  std::vector<Placed> all;
  all.reserve(by_key.size());
  for (auto& [key, placed] : by_key) all.push_back(std::move(placed));
  return all;
}

void merge_findings(std::span<const Store> stores, const Store& out) {
  std::set<fs::path> leaving;
  std::vector<Placed> all = best_of_each_key(stores, leaving);
  // One that began as a finding goes first, so that ids last. Of those, one with aliases spans more versions, and
  // takes in those that saw only one of them.
  const auto order = [](const Placed* placed) {
    return std::tuple(placed->finding.first_id == placed->cause.key, placed->finding.aliases.empty(), placed->rank());
  };
  std::vector<Placed*> sorted;
  for (Placed& placed : all) sorted.push_back(&placed);
  std::ranges::sort(sorted, {}, order);
  Catalogue catalogue;
  std::set<std::string> taken;
  std::vector<std::pair<fs::path, fs::path>> drafts;
  for (Placed* placed : sorted) {
    auto& [finding, cause, reproducer] = *placed;
    cause.aliases = finding.aliases;
    cause.blame = finding.blame;
    cause.known = finding.known.value_or(KnownBug()).file;
    finding.id = taken.insert(finding.first_id).second
                     ? finding.first_id
                     : digest(finding.first_id + cause.key).substr(0, cause.key.size());
    finding.joined_to = catalogue.find(cause).value_or("");
    finding.is_joined = !finding.joined_to.empty();
    if (!finding.is_joined) catalogue.add(cause, finding.id);
    const fs::path target = out.folder(finding);
    leaving.erase(target);
    if (const auto draft = draft_of(finding, target)) drafts.emplace_back(*draft, target);
  }
  // A folder may be another's source, so all are copied first. The free places come before those that replace one, so
  // that a kill loses no reproducer.
  std::ranges::stable_partition(drafts, [](const auto& draft) { return !fs::exists(draft.second); });
  for (const auto& [draft, target] : drafts) put_in_place(out, draft, target);
  for (const fs::path& folder : leaving) retire(out, folder);
}

void merge_cases(const fs::path& from, const fs::path& to) {
  for (const fs::path& file : list_folder(from)) {
    const std::string name = file.filename();
    if (fs::exists(to / name) || !fs::is_regular_file(file)) continue;
    // A file whose name is the digest of its content is as it was written, and need not be read as a case.
    const std::string text = fs::file_size(file) < kLargestInput ? read_file(file) : "";
    if (name == digest(text) + extension(file)) {
      // A case never changes, so stores on one file system can share it.
      if (linkat(AT_FDCWD, file.c_str(), AT_FDCWD, (to / name).c_str(), AT_SYMLINK_FOLLOW) != 0)
        write_file(to / name, text);
    } else if (const auto kernel = Store::get(file)) {
      Store::put(to, *kernel);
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

Overview::Overview(const Store& store) : findings(store.reproducers()) {
  const auto first_joined = std::ranges::find_if(findings, &Finding::is_joined);
  std::map<std::string, Finding*> by_id;
  for (auto finding = findings.begin(); finding != first_joined; ++finding) by_id[finding->id] = &*finding;
  std::optional<Catalogue> catalogue;
  for (auto other = first_joined; other != findings.end(); ++other) {
    if (!by_id.contains(other->joined_to)) {
      if (!catalogue) {
        catalogue.emplace();
        for (const auto& [id, finding] : by_id) catalogue->add(cause_of(*finding), id);
      }
      other->joined_to = catalogue->find(cause_of(*other)).value_or("");
    }
    if (other->joined_to.empty()) continue;
    Finding& finding = *by_id[other->joined_to];
    joined[finding.id].push_back(other->id);
    finding.fixed = finding.fixed && other->fixed;
    for (const auto& [label, verdict] : other->versions) {
      if (is_failure(verdict) && finding.versions.emplace(label, verdict).second && other->symptoms.contains(label))
        finding.symptoms[label] = other->symptoms.at(label);
    }
  }
  findings.erase(first_joined, findings.end());
  sort_by_harm(findings);
}

Tally Overview::total(std::span<const Run> runs) const {
  Tally sum;
  for (const Run& run : runs) sum += run.tally;
  for (const auto& [id, others] : joined) {
    for (const std::string& other : others) sum.hits[id] += std::exchange(sum.hits[other], 0);
  }
  return sum;
}

}  // namespace convfuzz
