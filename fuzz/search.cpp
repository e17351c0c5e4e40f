#include "fuzz/search.hpp"

#include <ranges>

#include "corpus/store/own_files.hpp"
#include "generator/cases/generator.hpp"
#include "generator/sweep/sweep.hpp"
#include "kernel/lit.hpp"
#include "kernel/ordinary.hpp"
#include "toolchains/batch/declared.hpp"

namespace convfuzz {
namespace {

constexpr size_t kLargestCorpus = 200'000;
constexpr int kMostUntestedBatches = 500, kMostDeclined = 500;
// The percentage of batches that are drawn under a variation of the standard policy.
constexpr int kVariedBatches = 50;
// The share of the time that the counted source gets in a campaign that ends after a number of cases, and that the
// replay of a corpus gets while it lasts.
constexpr double kCountedShare = 0.7, kReplayShare = 0.75;
constexpr double kOrdinaryShare = 0.75;
constexpr int kOrdinaryNearFocus = 35;  // Percent of the fresh batches.
// With a focus: the share of the time for mutants of what reaches it, and then that of a replay.
constexpr double kAimedShare = 0.65, kAimedReplayShare = 0.4;
// To the scheduler, the first sighting of a block is worth this many findings.
constexpr double kWorthOfSighting = 10;

bool is_ordinary_in(const Draft& draft, const Batch& batch) {
  return draft.whole ? is_ordinary(*draft.whole)
                     : is_ordinary(batch.configurations.front()) && is_ordinary(draft.part->module);
}

double ordinary_share_of(const Batch& batch) {
  const auto ordinary =
      std::ranges::count_if(batch.drafts, [&](const Draft& draft) { return is_ordinary_in(draft, batch); });
  return static_cast<double>(ordinary) / static_cast<double>(std::max<size_t>(batch.drafts.size(), 1));
}

/// Whether the user has left it to convfuzz what to test.
bool is_open(const Plan& plan) {
  return plan.sources.empty() && plan.cases == 0 && plan.setup.files.empty() &&
         std::ranges::none_of(plan.setup.targets, [](const Target& target) {
           return target.fixed || target.global_isel || target.verify_machine_code;
         });
}

}  // namespace

Search::Search(Assignment& assignment, LiveTally& tally)
    : assignment_(assignment),
      plan_(assignment.plan),
      tally_(tally),
      store_(Store::open(plan_.store)),
      random_(plan_.seed),
      investigator_(store_, plan_.toolchains, plan_.baseline, plan_.limits, tally),
      queue_(store_, investigator_, tally,
             {.deadline = assignment.deadline > 0 ? assignment.deadline + Plan::kGrace : 0,
              .timeout = plan_.limits.seconds,
              .is_gate = plan_.baseline.has_value(),
              .job = plan_.setup.job,
              .jobs = plan_.setup.jobs,
              .seed = plan_.seed + 1}),
      aim_(plan_.focus ? std::optional<Aim>(assignment.changed) : std::nullopt),
      tester_(assignment, store_, tally, queue_, aim_ ? &*aim_ : nullptr) {
  const Toolchain& newest = plan_.toolchains.back();
  sweep_key_ = fmt::format("{} {} {}", newest.label, sweep::edition(), digest(newest.build));
  for (const Run& run : store_.runs()) {
    if (const auto swept = run.tally.swept.find(sweep_key_); swept != run.tally.swept.end())
      assignment.plan.setup.swept.insert(swept->second.begin(), swept->second.end());
  }
  assignment.plan.setup.intrinsics = intrinsics_of(newest);
  if (is_open(plan_) && !aim_) ordinary_debt_ = 0;
  const std::vector<const SourceKind*> kinds = choose_sources(plan_.sources, plan_.setup);
  for (const SourceKind* kind : kinds) {
    const bool is_counted = plan_.cases > 0 && kind->name == "cases";
    if (is_counted) counted_source_ = sources_.size();
    scheduler_.add_source(kind->expected_yield,
                          is_counted ? kCountedShare : Scheduler::kFloors / static_cast<double>(kinds.size()));
    sources_.push_back({kind, kind->make(plan_.setup)});
    tally.change([&](Tally& counts) { counts.sources[std::string(kind->name)] = {}; });
  }
  investigator_.on_stored = std::bind_front(&TriageQueue::learn, &queue_);
  investigator_.is_in_scope = std::bind_front(&Search::is_in_scope, this);
  queue_.on_conclusion = std::bind_front(&Search::note_conclusion, this);
}

void Search::resume() {
  // Small kernels first, so that the large ones that add nothing to them are the ones to be pruned.
  std::vector<std::pair<uintmax_t, fs::path>> mine;
  std::vector<fs::path> files = list_folder(store_.corpus());
  if (!plan_.corpus.empty() && !fs::equivalent(plan_.corpus, plan_.store))
    std::ranges::copy(list_folder(Store::open(plan_.corpus).corpus()), std::back_inserter(files));
  for (const fs::path& file : files) {
    const size_t job = std::hash<std::string>()(file.filename()) % plan_.setup.jobs;
    std::error_code gone;
    if (job != static_cast<size_t>(plan_.setup.job) || !assignment_.resume) continue;
    if (corpus_.insert(file.filename()).second && !plan_.blind) mine.emplace_back(fs::file_size(file, gone), file);
  }
  std::ranges::sort(mine, std::greater());
  // A short campaign has time for a sample, which should have the large ones too.
  if (aim_) random_.shuffle(mine);
  for (auto& [size, file] : mine) to_replay_.push_back(std::move(file));
  if (assignment_.resume && plan_.setup.job == 0) investigator_.retry_stored();
}

std::optional<guide::Input> Search::step(const guide::Input& parent, const guide::Input& partner) {
  if (!for_libfuzzer_.empty()) {
    guide::Input next = std::move(for_libfuzzer_.front());
    for_libfuzzer_.pop_front();
    return next;
  }
  if (const std::optional<size_t> source = due_to_mutate_) {
    // libFuzzer does not know whose turn it is, so it is asked again until it chooses a kernel of that source.
    const bool fits = parent.source == *source && !parent.text.empty();
    if (!fits && ++declined_ < kMostDeclined) return guide::Input{parent.source, parent.text};
    declined_ = 0;
    due_to_mutate_.reset();
    take_turn(*source, fits ? &parent : nullptr, partner.source == *source ? partner : guide::Input());
    return std::nullopt;
  }
  if (now() > next_look_) look_at_other_jobs();
  investigator_.patience = tester_.slowness();
  const bool is_ending = !has_more_to_test();
  if (queue_.work(is_ending)) return std::nullopt;
  is_done_ = is_ending;
  if (is_done_) return std::nullopt;
  const double start = now();
  if (!to_replay_.empty() && (replay_debt_ <= 0 || plan_.cases > 0)) {
    const fs::path file = std::move(to_replay_.back());
    to_replay_.pop_back();
    replay(file);
    const double share = aim_ ? kAimedReplayShare : kReplayShare;
    replay_debt_ += (now() - start) * (1 - share) / share;
  } else if (const auto other = aim_debt_ > 0 ? aim_->choose(random_) : nullptr) {
    take_aimed_turn(*aim_->choose(random_), *other);
  } else if (const size_t source = scheduler_.next();
             sources_[source].has_parents && random_.percent(sources_[source].kind->mutants)) {
    due_to_mutate_ = source;
  } else {
    take_turn(source, nullptr, {});
  }
  return std::nullopt;
}

bool Search::has_more_to_test() {
  bool has_any = false;
  for (size_t source = 0; source < sources_.size(); ++source) {
    const std::optional<double> share = sources_[source].source->fixed_share();
    scheduler_.fix_share(source, share);
    has_any = has_any || share != 0;
  }
  return has_any && (plan_.cases == 0 || counted_ < plan_.cases);
}

Policy Search::draw_policy() {
  const uint64_t variation = random_.percent(kVariedBatches) ? random_.next() : 0;
  return {variation, aim_ && is_open(plan_) ? random_.percent(kOrdinaryNearFocus) : ordinary_debt_ > 0};
}

void Search::take_turn(size_t source, const guide::Input* parent, const guide::Input& partner) {
  const double start = now();
  Active& active = sources_[source];
  const Dice dice(random_, draw_policy());
  Batch batch = parent != nullptr ? active.source->mutate(parent->text, partner.text, dice) : active.source->draw(dice);
  const auto is_odd = [&](const Draft& draft) { return !is_ordinary_in(draft, batch); };
  if (dice.is_ordinary())
    std::erase_if(batch.drafts, [&](const Draft& draft) { return !draft.is_given && is_odd(draft); });
  const bool is_drawn = !batch.drafts.empty();
  if (aim_) keep_to_routes(batch, false);
  const bool is_counted = plan_.cases > 0 && counted_source_.value_or(source) == source;
  if (is_counted && std::ssize(batch.drafts) > plan_.cases - counted_) {
    batch.drafts.resize(plan_.cases - counted_);
    batch.chunk.reset();
  }
  const std::vector<Tester::Result> results =
      tester_.test(batch, active.kind->name, !plan_.blind && (parent != nullptr || !breakpoints_work_));

  guide::Input family{source, parent != nullptr ? parent->text : ""};
  for (const Tester::Result& result : results) guide::add_opcode_features(result.opcodes, family.features);
  // The parent is credited with what its mutants have shown. Only a new feature makes libFuzzer keep an input, and
  // those go with the mutant that has them.
  std::erase_if(family.features, [&](uint32_t feature) { return !features_.contains(feature); });
  if (parent != nullptr) for_libfuzzer_.push_back(std::move(family));
  for (size_t index = 0; index < results.size(); ++index) {
    scheduler_.note_yield(source, kWorthOfSighting * note_sightings(source, batch.drafts[index], results[index]));
    keep(source, batch.drafts[index], results[index], false);
  }

  const double seconds = now() - start;
  const int64_t tested = count(source, batch, results, seconds);
  if (ordinary_debt_) *ordinary_debt_ += (kOrdinaryShare - ordinary_share_of(batch)) * seconds;
  if (aim_ && !plan_.blind) aim_debt_ = std::min(aim_debt_ + seconds * kAimedShare / (1 - kAimedShare), 1.0);
  scheduler_.note_time(source, seconds);
  counted_ += is_counted ? tested : 0;
  const bool was_seen = std::ranges::any_of(results, [](const Tester::Result& one) { return !one.sightings.empty(); });
  const bool was_dropped = is_drawn && batch.drafts.empty();
  untested_in_a_row_ = tested > 0 || was_seen ? 0 : untested_in_a_row_ + (was_dropped ? 0 : 1);
  if (untested_in_a_row_ > kMostUntestedBatches)
    throw MachineError("no chosen LLVM takes the kernels of the chosen targets");
}

int64_t Search::count(size_t source, const Batch& batch, std::span<const Tester::Result> results, double seconds) {
  Tally more;
  for (size_t index = 0; index < results.size(); ++index) {
    if (results[index].tested) ++(batch.drafts[index].whole ? more.cases : more.tiles);
  }
  const int64_t tested = more.cases + more.tiles;
  more.sources[std::string(sources_[source].kind->name)] = {tested, seconds};
  more.ordinary_seconds = seconds * ordinary_share_of(batch);
  if (batch.chunk && tested == std::ssize(batch.drafts)) more.swept[sweep_key_] = {*batch.chunk};
  tally_.change([&](Tally& tally) { tally += more; });
  tally_.spent_on(Tally::generating);
  replay_debt_ = std::max(replay_debt_ - seconds, -1.0);
  if (aim_) assignment_.coverage.at(plan_.focus->toolchain.llc).stop_watching(aim_->retire_common_blocks());
  return tested;
}

/// Gives a kernel that has shown something new to the corpus, to libFuzzer and to the other sources.
void Search::keep(size_t source, const Draft& draft, const Tester::Result& result, bool is_stored) {
  breakpoints_work_ = breakpoints_work_ || !result.covering.empty() || !result.new_blocks.empty();
  std::vector<uint32_t> features;
  if (result.is_good_parent) {
    guide::add_block_features(result.new_blocks, features);
    guide::add_opcode_features(result.opcodes, features);
  }
  const auto is_new = [&](uint32_t feature) { return features_.insert(feature).second; };
  const bool has_new_features = std::ranges::count_if(features, is_new) > 0;
  std::vector<Kernel> covering = result.covering;
  if (!breakpoints_work_ && has_new_features && draft.whole) covering = {*draft.whole};
  for (const Kernel& kernel : is_stored ? std::vector<Kernel>() : covering) {
    if (corpus_.size() < kLargestCorpus) corpus_.insert(Store::put(store_.corpus(), kernel).filename());
  }
  if (plan_.blind || !has_new_features || !draft.as_parent) return;
  // What a source only draws, another may mutate.
  if (sources_[source].kind->mutants == 0 && !covering.empty()) source = source_for(covering.front()).value_or(source);
  sources_[source].has_parents = true;
  for_libfuzzer_.push_back({source, draft.as_parent(), std::move(features)});
  if (!draft.whole || !draft.whole->source || result.new_blocks.empty()) return;
  for (const Active& other : sources_) other.source->learn_from(*draft.whole, random_);
}

void Search::replay(const fs::path& file) {
  const std::optional<Kernel> kernel = Store::get(file);
  const std::optional<size_t> source = kernel ? source_for(*kernel) : std::nullopt;
  if (!source) return;
  const Batch batch{{{.whole = kernel, .traits = traits_of(*kernel), .is_given = true, .as_parent = [&] {
                        return read_text(file);
                      }}}};
  const Tester::Result result = tester_.test(batch, "", true).front();
  const bool is_own = file.parent_path() == store_.corpus();
  note_sightings(*source, batch.drafts.front(), result);
  keep(*source, batch.drafts.front(), result, is_own);
  // With a focus, only one build has breakpoints.
  if (is_own && !aim_ && result.tested && result.is_good_parent && breakpoints_work_ && result.new_blocks.empty())
    remove_own_file(file);
  tally_.spent_on(Tally::generating);
}

void Search::look_at_other_jobs() {
  const double start = now();
  for (const fs::path& file : list_folder(store_.corpus())) {
    if (!corpus_.insert(file.filename()).second || plan_.blind) continue;
    // Its blocks have fired in the job that found it, so its name stands for them.
    const std::optional<Kernel> kernel = now() < start + 1 ? Store::get(file) : std::nullopt;
    const std::optional<size_t> source = kernel ? source_for(*kernel) : std::nullopt;
    if (!source) continue;
    guide::Input input{*source, kernel->source ? encode(*kernel->source) : as_lit_test(*kernel)};
    guide::add_block_features(std::array{static_cast<uint32_t>(std::hash<std::string>()(file))}, input.features);
    for_libfuzzer_.push_back(std::move(input));
    sources_[*source].has_parents = true;
  }
  investigator_.refresh();
  queue_.look_at_store();
  next_look_ = now() + std::max(5.0, 100 * (now() - start));
}

std::optional<size_t> Search::source_for(const Kernel& kernel) const {
  for (size_t source = 0; source < sources_.size() && is_in_scope(kernel); ++source) {
    if (sources_[source].source->can_mutate(kernel)) return source;
  }
  return std::nullopt;
}

bool Search::is_in_scope(const Kernel& kernel) const {
  return std::ranges::any_of(plan_.setup.targets,
                             [&](const Target& target) { return covers(target, kernel.configuration); });
}

void Search::note_conclusion(const Incident& incident, const Conclusion& conclusion, double seconds) {
  if (conclusion.kind == Conclusion::Kind::known) tester_.steer_away(incident, *conclusion.smallest, seconds);
  if (conclusion.kind != Conclusion::Kind::found) return;
  const auto named = std::ranges::find(sources_, incident.source, [](const Active& one) { return one.kind->name; });
  const auto source = named != sources_.end() ? named - sources_.begin() : source_for(incident.kernel);
  if (!source) return;
  scheduler_.note_yield(*source, conclusion.worth);
  tally_.change([&](Tally& tally) { ++tally.sources[std::string(sources_[*source].kind->name)].findings; });
}

}  // namespace convfuzz
