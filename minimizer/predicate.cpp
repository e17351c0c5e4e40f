#include "minimizer/predicate.hpp"

#include "corpus/finding.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "toolchains/confirm.hpp"
#include "toolchains/lit.hpp"

namespace convfuzz {
namespace {

double line_count(std::string_view ir) { return static_cast<double>(std::ranges::count(ir, '\n') + 1); }

bool has_feature_attributes(std::string_view ir) {
  return contains(ir, "\"target-features\"") || contains(ir, "\"target-cpu\"");
}

std::string cache_key(const Subject& subject) {
  std::string all = subject.ir + command_line(subject.configuration, subject.configuration.qemu_cpu);
  if (subject.harness) {
    for (const ir::Buffer& buffer : subject.harness->buffers) all += buffer.bytes;
  }
  return digest(all);
}

}  // namespace

Predicate::Predicate(Crew& crew, std::vector<Goal> goals, Subject original, Limits limits)
    : crew_(crew),
      goals_(std::move(goals)),
      original_(original.configuration),
      features_in_attributes_(has_feature_attributes(original.ir)),
      best_(std::move(original)),
      limits_(limits) {
  // Most candidates fail the first goal, so the one that is quickest to miss goes first.
  std::ranges::stable_sort(goals_, {}, [](const Goal& goal) {
    return std::tuple(goal.signature == "ok", goal.toolchain->library.empty(), is_endless(goal.signature));
  });
}

Limits Predicate::limits_for(std::string_view ir) const {
  constexpr double start_up = 0.04;
  return limits_.at_most(patience_ * (start_up + seconds_per_line_ * line_count(ir)));
}

void Predicate::calibrate() {
  constexpr double margin = 4;
  const auto goal = std::ranges::find_if(goals_, [](const Goal& other) { return is_endless(other.signature); });
  if (goal == goals_.end()) return;
  for (const int level : {0, 2}) {
    const Job plain{best_.ir, {.triple = original_.triple, .level = level}};
    if (plain.configuration == original_) continue;
    const Outcome passed = crew_.lab().compile(*goal->toolchain, plain, limits_for(best_.ir));
    if (passed.verdict != Verdict::ok) continue;
    seconds_per_line_ = std::max(seconds_per_line_, margin * passed.seconds / line_count(best_.ir));
  }
}

void Predicate::be_more_patient(double factor) {
  patience_ *= factor;
  cache_.clear();
}

void Predicate::use_stock(int tries) {
  stock_tries_ = tries;
  cache_.clear();
}

/// LLVM gives the same errors for a bug and for an instruction that the target was never said to have.
bool Predicate::is_fair(const Subject& subject) const {
  const Configuration& candidate = subject.configuration;
  const bool same_flags = candidate.cpu == original_.cpu && candidate.features == original_.features;
  if (same_flags && (!features_in_attributes_ || has_feature_attributes(subject.ir))) return true;
  const bool scalable = contains(subject.ir, "<vscale x") || contains(subject.ir, "@llvm.vscale.");
  if (scalable && !has_feature(candidate, "sve")) return false;
  const bool target_intrinsics = contains(subject.ir, "@llvm.x86.") || contains(subject.ir, "@llvm.aarch64.");
  if (target_intrinsics && features_in_attributes_ && !has_feature_attributes(subject.ir)) return false;
  if (!target_intrinsics || std::ranges::count(goals_, "wrong", &Goal::signature) > 0) return true;
  const bool understood = original_.cpu.empty() || find_cpu(original_.arch(), original_.cpu) != nullptr;
  const auto is_listed = [](const std::string& feature) {
    return std::ranges::count(known_features(), feature.substr(1), &Feature::name) > 0;
  };
  return understood && std::ranges::all_of(original_.features, is_listed) &&
         std::ranges::includes(enabled_features(candidate), enabled_features(original_));
}

Outcome Predicate::attempt(Lab& lab, const Goal& goal, const Subject& subject) const {
  const Toolchain& toolchain = *goal.toolchain;
  // Other failures get more time, but not so much that a hang met on the way stalls the search.
  Limits limits = limits_for(subject.ir);
  if (!is_endless(goal.signature)) limits = limits_.at_most((uses_stock() ? 10 : 5) * limits.seconds);
  if (stock_tries_ == 0) return lab.screen(toolchain, subject, limits);
  Outcome outcome;
  for (int tried = 0; tried < stock_tries_ && outcome.signature() != goal.signature && !outcome.rejected; ++tried) {
    outcome = try_stock(toolchain, subject, limits);
  }
  return outcome;
}

Predicate::Answer Predicate::ask(Lab& lab, const Subject& subject) {
  throw_if_stopped();
  if (subject.ir.empty() || !is_fair(subject)) return {};
  const std::string key = cache_key(subject);
  if (const std::scoped_lock lock(mutex_); cache_.contains(key)) return cache_[key];
  Answer answer{true};
  for (const Goal& goal : goals_) {
    const std::string signature = attempt(lab, goal, subject).signature();
    if (signature == goal.signature) continue;
    answer = Cause::is_telling(signature) ? Answer{false, signature, goal.toolchain} : Answer{};
    break;
  }
  const std::scoped_lock lock(mutex_);
  ++attempts_;
  return cache_[key] = answer;
}

std::optional<size_t> Predicate::first(size_t count, const std::function<Subject(size_t)>& candidate) {
  for (size_t start = 0; start < count && !is_out_of_time(); start += width()) {
    std::vector<Subject> subjects(std::min(width(), count - start));
    std::vector<Answer> answers(subjects.size());
    crew_.for_each(subjects.size(), [&](size_t i, Lab& lab) {
      subjects[i] = candidate(start + i);
      answers[i] = ask(lab, subjects[i]);
    });
    for (size_t i = 0; i < subjects.size(); ++i) {
      if (answers[i].holds) {
        best_ = std::move(subjects[i]);
        if (on_progress) on_progress(best_, attempts_);
        return start + i;
      }
      if (answers[i].other_toolchain == nullptr) continue;
      bystanders_.try_emplace(answers[i].other_signature,
                              Bystander{{subjects[i].ir, subjects[i].configuration}, answers[i].other_toolchain});
    }
  }
  return std::nullopt;
}

bool Predicate::accept(const Subject& candidate) {
  return first(1, [&](size_t) { return candidate; }).has_value();
}

bool Predicate::holds(const Subject& subject) { return ask(crew_.lab(), subject).holds; }

bool Predicate::is_cured(const Subject& subject) {
  return std::ranges::all_of(goals_, [&](const Goal& goal) {
    if (goal.signature == "ok") return true;
    const Outcome outcome = attempt(crew_.lab(), goal, subject);
    return outcome.verdict == Verdict::ok && (outcome.executed || !subject.harness);
  });
}

}  // namespace convfuzz
