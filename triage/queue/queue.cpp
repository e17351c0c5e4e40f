#include "triage/queue/queue.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cmath>

#include "corpus/store/own_files.hpp"
#include "kernel/ordinary.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

// Each budget is this share of a job's time. A young job may give triage half, so that a short campaign has findings
// too.
constexpr double kShare = 0.18, kYoungShare = 0.5, kHeadStart = 5, kYoungSeconds = 30;
// Failures that have not run the focus get only this much of that.
constexpr double kShareBesideFocus = 0.1;
// What a step costs, against the investigation of a small crash.
constexpr double kCostToReduce = 0.1, kCostOfWrongCode = 0.5, kCostOfCase = 2, kCostOfAnotherAttempt = 4,
                 kCostOfOddCode = 5, kCostOfOddWrongCode = 2;
// After this many seconds on the failures of one source, or of one sort, its next ones count as twice as dear.
constexpr double kTurnOfSource = 5, kTurnOfSort = 8;
// From this familiarity on, wrong code is most likely a repeat.
constexpr double kFamiliar = 2;
// Past this many incidents that look alike, one that resembles others is only counted.
constexpr ptrdiff_t kMostAlike = 32;
constexpr double kUnrelatedOperations = 3;

/// From 0 to 1: how likely an incident is to repeat a failure that looked alike and needed the `earlier` operations.
double resemblance(const Signature& signature, const std::vector<uint32_t>& earlier, const Traits& incident) {
  const auto is_shared = [&](uint32_t operation) { return std::ranges::binary_search(incident.operations, operation); };
  const double shared = static_cast<double>(std::ranges::count_if(earlier, is_shared));
  const double overlap =
      earlier.empty() ? (incident.operations.empty() ? 1 : 0) : shared / static_cast<double>(earlier.size());
  // A large kernel has any few operations by chance.
  const double weight =
      std::min((shared + kUnrelatedOperations) / static_cast<double>(incident.operations.size() + 1), 1.0);
  return std::max(overlap * overlap * overlap * weight, signature.is_telling() ? 0.3 : 0);
}

/// Keeps other jobs away from a file until the result is dropped. Nothing when one has it, or has finished with it.
std::optional<Descriptor> claim(const fs::path& file) {
  const int number = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (number < 0) return std::nullopt;
  Descriptor held(number, "cannot open an incident");
  // Where a file system has no locks, the worst that follows is work done twice.
  const bool is_taken = flock(number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_taken || !fs::exists(file)) return std::nullopt;
  return held;
}

}  // namespace

TriageQueue::TriageQueue(const Store& store, Examiner& examiner, LiveTally& tally, Options options)
    : store_(store),
      examiner_(examiner),
      tally_(tally),
      options_(std::move(options)),
      random_(options_.seed),
      start_(options_.clock()) {}

bool TriageQueue::has_left(size_t budget, double share) const {
  const double age = options_.clock() - start_;
  return spent_.at(budget) < share * kShare * age ||
         spent_[0] + spent_[1] < share * std::min(kHeadStart + kYoungShare * age, kYoungSeconds);
}

TriageQueue::Admission TriageQueue::add(Incident incident) {
  tally_.count(&Tally::failures);
  return admit(std::move(incident), {});
}

TriageQueue::Admission TriageQueue::admit(Incident incident, fs::path file) {
  Admission admission;
  double familiarity = 0;
  if (Triggers::Trigger* trigger = triggers_.match(appearance_of(incident), incident.traits)) {
    admission = {false, trigger->traits};
    // A new bug can hide behind a known one, so some repeats are examined all the same: fewer, the more there are.
    familiarity = std::sqrt(static_cast<double>(++trigger->repeats));
    const bool has_more = incident.traits != trigger->traits;
    if (!has_more || random_.below(static_cast<size_t>(familiarity)) != 0) {
      count_repeat(*trigger);
      remove_own_file(file);
      return admission;
    }
  }
  // On disk first: if this process is killed or runs out of time, it is taken up later.
  if (file.empty()) file = Store::put(store_.pending(), incident.kernel);
  seen_files_.insert(file);
  if (options_.is_gate && examiner_.fails_on_baseline(incident)) {
    tally_.count(&Tally::failing_in_both);
    remove_own_file(file);
    return {false};
  }
  const Step step = incident.simpler || incident.outcome.signature().is_endless() ? Step::reduce : Step::investigate;
  enqueue(std::move(incident), step, std::move(file), familiarity);
  return admission;
}

void TriageQueue::enqueue(Incident incident, Step step, fs::path file, double familiarity) {
  const Appearance appearance = appearance_of(incident);
  if (std::ranges::count(entries_, file, &Entry::file) > 0) return;
  for (const auto& [operations, count] : looks_[{step, appearance}])
    familiarity += count * resemblance(appearance.signature, operations, incident.traits);
  // A single pass stands for the pipelines that have it.
  Configuration without_opt = incident.kernel.configuration;
  without_opt.opt.clear();
  const bool is_met = is_ordinary(incident.kernel.with(without_opt));
  const Sort sort{appearance.signature.kind, !incident.kernel.configuration.opt.empty(),
                  contains(incident.kernel.ir.text(), "bfloat")};
  entries_.push_back({std::move(file), std::move(incident), appearance, step, 0, familiarity, is_met, sort});
  if (!options_.is_gate) make_room(appearance);
}

void TriageQueue::make_room(const Appearance& appearance) {
  if (std::ranges::count(entries_, appearance, &Entry::appearance) <= kMostAlike) return;
  auto worst = entries_.end();
  std::set<std::vector<uint32_t>> waiting;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (entry->appearance != appearance) continue;
    // A message says what is wrong. Without one, new operations may well mean a new bug.
    const bool is_first = waiting.insert(entry->incident.traits.operations).second;
    const bool is_spare = appearance.signature.is_telling() || !is_first || entry->familiarity >= 1;
    if (is_spare && (worst == entries_.end() || entry->familiarity >= worst->familiarity)) worst = entry;
  }
  if (worst == entries_.end()) return;
  triggers_.withdraw(appearance, worst->incident.traits);
  if (Triggers::Trigger* trigger = triggers_.match(appearance, worst->incident.traits)) count_repeat(*trigger);
  remove(worst);
}

void TriageQueue::remove(Entries::iterator entry) {
  remove_own_file(entry->file);
  seen_files_.erase(entry->file);
  entries_.erase(entry);
}

void TriageQueue::note_look(Step step, const Appearance& appearance, const Traits& traits, double weight) {
  looks_[{step, appearance}][traits.operations] += weight;
  for (Entry& entry : entries_) {
    if (entry.step == step && entry.appearance == appearance)
      entry.familiarity += weight * resemblance(appearance.signature, traits.operations, entry.incident.traits);
  }
}

void TriageQueue::count_repeat(Triggers::Trigger& trigger, int64_t repeats) {
  trigger.uncounted += repeats;
  if (trigger.finding.empty() || trigger.uncounted == 0) return;
  tally_.change([&](Tally& tally) { tally.hits[trigger.finding] += std::exchange(trigger.uncounted, 0); });
}

void TriageQueue::learn(const Finding& finding, const Traits& traits) {
  std::set<Signature> signatures = finding.aliases;
  signatures.insert(finding.signature);
  for (const auto& [version, verdict] : finding.versions) {
    for (const Signature& signature : is_failure(verdict) ? signatures : std::set<Signature>()) {
      const Appearance appearance{finding.arch, version, signature};
      Triggers::Trigger& trigger = triggers_.at(appearance, traits);
      trigger.finding = finding.id;
      count_repeat(trigger, 0);
      note_look(Step::investigate, appearance, traits, 1);
    }
  }
}

void TriageQueue::look_at_store() {
  for (const fs::path& file : list_folder(store_.pending())) {
    if (!seen_files_.insert(file).second) continue;
    const bool is_mine = std::hash<std::string>()(file.filename()) % options_.jobs == static_cast<size_t>(options_.job);
    (is_mine && !has_looked_ ? inherited_ : of_others_).push_back(file);
  }
  has_looked_ = true;
}

/// The expected cost of something new. The least goes first.
double TriageQueue::rank(const Entry& entry) const {
  const Signature& signature = entry.appearance.signature;
  const Configuration& configuration = entry.incident.kernel.configuration;
  double cost = entry.step == Step::reduce ? kCostToReduce : std::pow(kCostOfAnotherAttempt, entry.attempt);
  if (signature.is_wrong()) cost *= kCostOfWrongCode;
  if (signature.is_endless()) cost *= entry.step == Step::reduce ? 10 : 1 + options_.timeout / 2;
  if (entry.incident.kernel.source) cost *= kCostOfCase;
  // Fewer people ship these.
  if (configuration.level == 0) cost *= 2;
  if (entry.incident.is_beside_focus) cost /= kShareBesideFocus;
  if (!entry.is_ordinary) cost *= signature.is_wrong() ? kCostOfOddWrongCode : kCostOfOddCode;
  if (const auto spent = spent_on_source_.find(entry.incident.source); spent != spent_on_source_.end())
    cost *= 1 + spent->second / kTurnOfSource;
  if (const auto spent = spent_on_sort_.find(entry.sort); spent != spent_on_sort_.end())
    cost *= 1 + spent->second / kTurnOfSort;
  if (const auto times = in_vain_.find(entry.appearance); times != in_vain_.end())
    cost *= std::pow(1 + times->second, 2);
  return cost * (1 + entry.familiarity) * (1 + 0.02 * static_cast<double>(entry.incident.traits.exact.size()));
}

size_t TriageQueue::budget_of(const Entry& entry) {
  return entry.appearance.signature.is_wrong() && entry.familiarity < kFamiliar && !entry.incident.is_beside_focus ? 1
                                                                                                                   : 0;
}

bool TriageQueue::has_time_for(const Entry& entry, bool has_budget) const {
  const double share = entry.incident.is_beside_focus ? kShareBesideFocus : 1;
  if (has_budget && !has_left(budget_of(entry), share)) return false;
  const bool waits = entry.step == Step::investigate && entry.appearance.signature.is_endless();
  return !waits || options_.deadline == 0 || options_.clock() + 1.2 * options_.timeout < options_.deadline;
}

bool TriageQueue::work(bool is_ending) {
  const double begin = options_.clock();
  const bool has_budget = !options_.is_gate && !is_ending;
  const bool has_spare_time = !has_budget || has_left(0, 1);
  size_t charged = 0;
  auto next = entries_.end();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (has_time_for(*entry, has_budget) && (next == entries_.end() || rank(*entry) < rank(*next))) next = entry;
  }
  const bool is_idle = next == entries_.end();
  if (has_spare_time && !inherited_.empty() && (is_idle || rank(*next) > kCostOfWrongCode * 2)) {
    const fs::path file = inherited_.back();
    inherited_.pop_back();
    take_up(file);
  } else if (!is_idle) {
    if (const auto claimed = claim(next->file)) {
      const std::array accounts{&spent_on_source_[next->incident.source], &spent_on_sort_[next->sort]};
      charged = budget_of(*next);
      const fs::path file = next->file;
      try {
        next->step == Step::reduce ? reduce(next) : investigate(next);
      } catch (const std::exception&) {
        // It would come first again, and end in the same way. Its file waits for another campaign.
        std::erase_if(entries_, [&](const Entry& entry) { return entry.file == file; });
        throw;
      }
      for (double* spent : accounts) *spent += options_.clock() - begin;
    } else {
      entries_.erase(next);
    }
  } else if (has_spare_time && !of_others_.empty()) {
    const fs::path file = of_others_.back();
    of_others_.pop_back();
    take_up(file);
  } else {
    return false;
  }
  spent_.at(charged) += options_.clock() - begin;
  return true;
}

void TriageQueue::take_up(const fs::path& file) {
  const auto claimed = claim(file);
  const std::optional<Kernel> kernel = claimed ? Store::get(file) : std::nullopt;
  if (!kernel) return;
  if (std::optional<Incident> incident = examiner_.screen(*kernel)) {
    admit(std::move(*incident), file);
    return;
  }
  // One that passes here may be waiting for another version or target, so it stays for a month.
  std::error_code gone;
  if (fs::file_time_type::clock::now() - fs::last_write_time(file, gone) > std::chrono::days(30)) remove_own_file(file);
}

void TriageQueue::reduce(Entries::iterator entry) {
  const Appearance appearance = entry->appearance;
  std::optional<Incident> small = examiner_.reduce(
      entry->incident, [&](const Traits& traits) { return triggers_.match(appearance, traits) != nullptr; });
  note_look(Step::reduce, appearance, (small ? *small : entry->incident).traits, 1);
  if (!small) return remove(entry);
  Triggers::Trigger* known = triggers_.match(appearance, small->traits);
  if (known != nullptr && known->traits == small->traits) {
    count_repeat(*known);
    return remove(entry);
  }
  triggers_.at(appearance, small->traits);
  const fs::path file = Store::put(store_.pending(), small->kernel);
  if (file == entry->file) entry->file.clear();
  remove(entry);
  seen_files_.insert(file);
  enqueue(std::move(*small), Step::investigate, file, known != nullptr ? 1 : 0);
}

void TriageQueue::investigate(Entries::iterator entry) {
  using enum Conclusion::Kind;
  const double begin = options_.clock();
  const Incident& incident = entry->incident;
  Conclusion conclusion = examiner_.investigate(incident, entry->attempt);
  if (on_conclusion) on_conclusion(incident, conclusion, options_.clock() - begin);
  // Most of a case's traits are beside the point.
  const Traits& needed = conclusion.smallest && incident.kernel.source ? *conclusion.smallest : incident.traits;
  note_look(Step::investigate, entry->appearance, needed, conclusion.kind == found ? 1 : 2);
  if (entry->appearance.signature.is_telling() && conclusion.kind != put_off)
    in_vain_[entry->appearance] = conclusion.kind == found ? 0 : in_vain_[entry->appearance] + 1;
  if (!conclusion.finding.empty()) {
    Triggers::Trigger& trigger = triggers_.at(entry->appearance, needed);
    trigger.finding = conclusion.finding;
    count_repeat(trigger);
    if (conclusion.smallest) triggers_.at(entry->appearance, *conclusion.smallest).finding = conclusion.finding;
  } else if (conclusion.kind != put_off) {
    triggers_.withdraw(entry->appearance, incident.traits);
  }
  if (conclusion.kind == put_off) {
    ++entry->attempt;
  } else if (conclusion.kind == doubtful && options_.is_gate) {
    entries_.erase(entry);  // The gate itself judges what is left in the store.
  } else {
    remove(entry);
  }
  for (Incident& bystander : conclusion.bystanders) add(std::move(bystander));
}

}  // namespace convfuzz
