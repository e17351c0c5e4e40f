#include "minimizer/predicate.hpp"

#include "kernel/lit.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "toolchains/compile/demands.hpp"
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

/// In lines. A long constant counts for many.
double size_of(const ir::Code& ir) {
  constexpr double longest_line = 1000;
  return std::max(static_cast<double>(std::ranges::count(ir.text(), '\n') + 1),
                  static_cast<double>(ir.text().size()) / longest_line);
}

std::string cache_key(const Kernel& kernel) {
  std::string all = digest(kernel.ir.bytes()) + command_line(kernel.configuration, kernel.configuration.qemu_cpu);
  if (kernel.harness) {
    for (const ir::Buffer& buffer : kernel.harness->buffers) all += buffer.bytes;
  }
  return digest(all);
}

}  // namespace

Predicate::Predicate(ThreadPool& pool, std::vector<Goal> goals, Kernel original, Limits limits)
    : pool_(pool),
      goals_(std::move(goals)),
      original_(original.configuration),
      best_(std::move(original)),
      limits_(limits) {
  // Most candidates fail the first goal, so the one that is quickest to miss goes first.
  std::ranges::stable_sort(goals_, {}, [](const Goal& goal) {
    return std::tuple(goal.signature.is_ok(), goal.toolchain->library.empty(), goal.signature.is_endless());
  });
}

Limits Predicate::limits_for(const ir::Code& ir) const {
  constexpr double start_up = 0.04;
  return limits_.at_most(patience_ * (start_up + seconds_per_line_ * size_of(ir)));
}

void Predicate::calibrate() {
  constexpr double margin = 4;
  const auto goal = std::ranges::find_if(goals_, [](const Goal& other) { return other.signature.is_endless(); });
  if (goal == goals_.end()) return;
  for (const int level : {0, 2}) {
    const Kernel plain{best_.ir, {.triple = original_.triple, .level = level}};
    if (plain.configuration == original_) continue;
    const Outcome passed = pool_.tools().compile(*goal->toolchain, {plain}, limits_for(best_.ir));
    if (passed.verdict != Verdict::ok) continue;
    seconds_per_line_ = std::max(seconds_per_line_, margin * passed.seconds / size_of(best_.ir));
  }
}

void Predicate::be_more_patient(double factor) {
  patience_ *= factor;
  cache_.clear();
}

void Predicate::keep_pass(const Toolchain& toolchain, const std::string& pass) {
  for (Goal& goal : goals_) {
    if (goal.toolchain == &toolchain) goal.pass = pass;
  }
  cache_.clear();
}

void Predicate::use_stock(int tries) {
  stock_tries_ = tries;
  cache_.clear();
}

/// LLVM gives the same errors for a bug and for an instruction that the target was never said to have.
bool Predicate::is_fair(WarmTools& tools, const Kernel& kernel) const {
  const ir::Facts& facts = kernel.ir.facts();
  if (!facts.scalable && !facts.has_target_intrinsics) return true;
  const std::vector<Configuration> before = best_.targets();
  const auto is_old = [&](const Configuration& target) {
    return std::ranges::any_of(
        before, [&](const Configuration& old) { return old.cpu == target.cpu && old.features == target.features; });
  };
  if (std::ranges::all_of(kernel.targets(), is_old)) return true;
  const char* scalable = architecture(kernel.configuration.arch()).scalable;
  if (facts.scalable && best_.has_feature(scalable) && !kernel.has_feature(scalable)) return false;
  if (!facts.has_target_intrinsics || std::ranges::any_of(goals_, &Signature::is_wrong, &Goal::signature)) return true;
  const auto has_its_intrinsics = [&](const Kernel& subject) {
    const Kernel alone{intrinsics_alone(subject.ir), subject.configuration};
    return std::ranges::any_of(goals_, [&](const Goal& goal) {
      return tools.compile(*goal.toolchain, {alone}, limits_.at_most(2)).verdict == Verdict::ok;
    });
  };
  if (has_its_intrinsics(kernel)) return true;
  if (has_its_intrinsics(best_)) return false;
  // The bug is that an intrinsic fails by itself, so only the tables can tell that it has lost nothing.
  const Configuration& old = before.front();
  const auto is_listed = [](const std::string& feature) {
    return std::ranges::count(known_features(), feature.substr(1), &Feature::name) > 0;
  };
  return (old.cpu.empty() || find_cpu(old.arch(), old.cpu) != nullptr) &&
         std::ranges::all_of(old.features, is_listed) &&
         std::ranges::includes(enabled_features(kernel.targets().front()), enabled_features(old));
}

Outcome Predicate::attempt(WarmTools& tools, const Goal& goal, const Kernel& kernel) const {
  const Toolchain& toolchain = *goal.toolchain;
  // Other failures get more time, but not so much that a hang met on the way stalls the search.
  Limits limits = limits_for(kernel.ir);
  if (!goal.signature.is_endless())
    limits =
        limits_.at_most((uses_stock() ? 10 : 5) * limits.seconds + (goal.signature.is_ok() ? 2 * goal.seconds : 0));
  if (stock_tries_ == 0) return tools.screen(toolchain, kernel, limits);
  Outcome outcome = try_stock(toolchain, kernel, limits);
  for (int tried = 1;
       tried < stock_tries_ && !goal.signature.is_ok() && !meets(goal, kernel, outcome) && !outcome.rejected();
       ++tried) {
    outcome = try_stock(toolchain, kernel, limits);
  }
  return outcome;
}

/// A version is right on a program only if it has run it.
bool Predicate::meets(const Goal& goal, const Kernel& kernel, const Outcome& outcome) {
  if (goal.signature.is_ok()) return is_right(outcome, kernel);
  return outcome.signature() == goal.signature && (goal.pass.empty() || outcome.symptom.pass == goal.pass);
}

Predicate::Answer Predicate::ask(WarmTools& tools, const Kernel& kernel) {
  throw_if_stopped();
  if (kernel.ir.text().empty() || !is_fair(tools, kernel)) return {};
  const std::string key = cache_key(kernel);
  if (const std::scoped_lock lock(mutex_); cache_.contains(key)) return cache_[key];
  Answer answer{true};
  for (const Goal& goal : goals_) {
    const Outcome outcome = attempt(tools, goal, kernel);
    if (meets(goal, kernel, outcome)) continue;
    answer = outcome.signature().is_telling() ? Answer{false, outcome.signature(), goal.toolchain} : Answer{};
    if (is_right(outcome, kernel)) answer.right_on = goal.toolchain;
    break;
  }
  const std::scoped_lock lock(mutex_);
  ++attempts_;
  ++passes_[pass_].tried;
  cache_[key] = answer;
  answer.is_new = true;
  return answer;
}

void Predicate::remember(const Kernel& kernel, const Answer& answer) {
  constexpr size_t most = 200, largest = 32 << 10;
  if (!answer.is_new || (!answer.holds && answer.right_on == nullptr) || kernel.ir.text().size() > largest) return;
  variants_.push_front({kernel, answer.holds, answer.right_on});
  if (variants_.size() > most) variants_.pop_back();
}

std::optional<size_t> Predicate::first(size_t count, const std::function<Kernel(size_t)>& candidate) {
  for (size_t start = 0; start < count && !is_out_of_time(); start += width()) {
    std::vector<Kernel> kernels(std::min(width(), count - start));
    std::vector<Answer> answers(kernels.size());
    pool_.for_each(kernels.size(), [&](size_t i, WarmTools& tools) {
      kernels[i] = candidate(start + i);
      answers[i] = ask(tools, kernels[i]);
    });
    for (size_t i = 0; i < kernels.size(); ++i) {
      remember(kernels[i], answers[i]);
      if (answers[i].holds) {
        best_ = std::move(kernels[i]);
        ++passes_[pass_].kept;
        if (on_progress) on_progress(best_, attempts_);
        return start + i;
      }
      if (answers[i].other_toolchain == nullptr) continue;
      bystanders_.try_emplace(answers[i].other_signature,
                              Bystander{{kernels[i].ir, kernels[i].configuration}, answers[i].other_toolchain});
    }
  }
  return std::nullopt;
}

bool Predicate::accept(const Kernel& candidate) {
  return first(1, [&](size_t) { return candidate; }).has_value();
}

bool Predicate::holds(const Kernel& kernel) { return ask(pool_.tools(), kernel).holds; }

bool Predicate::is_cured(const Kernel& kernel) {
  return std::ranges::all_of(goals_, [&](const Goal& goal) {
    return goal.signature.is_ok() || meets({}, kernel, attempt(pool_.tools(), goal, kernel));
  });
}

}  // namespace convfuzz
