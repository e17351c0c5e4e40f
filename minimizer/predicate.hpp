#pragma once
#include <deque>
#include <mutex>
#include <unordered_map>

#include "support/interrupt.hpp"
#include "toolchains/examine/thread_pool.hpp"

namespace convfuzz {

/// What a candidate must do on one toolchain: fail with this signature, or be ok.
struct Goal {
  const Toolchain* toolchain;
  Signature signature;
  double seconds = 0;  ///< That the original took there.
  std::string pass;    ///< Of LLVM, in which it must fail. Empty for any.
};

/// A failure of another kind that a candidate showed.
struct Bystander {
  Kernel kernel;
  const Toolchain* toolchain;
};

/// A candidate that was tried.
struct Variant {
  Kernel kernel;
  bool fails = false;                   ///< It met every goal.
  const Toolchain* right_on = nullptr;  ///< One that was to fail on it, and did not.
};

struct PassCounts {
  int tried = 0;
  int kept = 0;
};

/// Says whether candidates still meet every goal. It owns the cache, the time limit and the best result so far.
class Predicate {
 public:
  Predicate(ThreadPool& pool, std::vector<Goal> goals, Kernel original, Limits limits);

  /// The index of the first candidate that meets the goals, which becomes the best. However many are tried at once,
  /// it is the one that trying them in order would give.
  std::optional<size_t> first(size_t count, const std::function<Kernel(size_t)>& candidate);
  bool accept(const Kernel& candidate);
  /// Whether the kernel meets the goals. It does not become the best.
  bool holds(const Kernel& kernel);
  /// Whether the kernel is ok on every toolchain on which the goal is a failure.
  bool is_cured(const Kernel& kernel);

  /// Learns how long a compile takes that does end, from the same IR at other levels.
  void calibrate();
  /// Makes the limit for an endless compile longer, after it has let a merely slow one through.
  void be_more_patient(double factor);
  /// Sets the `pass` of that toolchain's goal.
  void keep_pass(const Toolchain& toolchain, const std::string& pass);
  /// Uses stock tools from now on, `tries` times for each candidate: for failures that a worker does not show.
  void use_stock(int tries);
  bool uses_stock() const { return stock_tries_ > 0; }

  /// From that time on, no candidate is tried. 0 lifts the limit.
  void stop_at(double time) { deadline_ = time; }
  bool is_out_of_time() const { return deadline_ > 0 && now() > deadline_ + overrun_; }
  void allow_overrun(double seconds) { overrun_ = seconds; }

  const Kernel& best() const { return best_; }
  void reset(Kernel kernel) { best_ = std::move(kernel); }
  const std::vector<Goal>& goals() const { return goals_; }
  Limits limits() const { return limits_; }
  Limits limits_for(const ir::Code& ir) const;
  size_t width() const { return pool_.size(); }
  int attempts() const { return attempts_; }
  /// The candidates from now on count for the pass of that name.
  void begin(std::string_view pass) { pass_ = pass; }
  const std::map<std::string_view, PassCounts>& passes() const { return passes_; }
  const std::map<Signature, Bystander>& bystanders() const { return bystanders_; }

  /// The latest small ones that failed or were right, the newest first.
  const std::deque<Variant>& variants() const { return variants_; }

  std::function<void(const Kernel& best, int attempts)> on_progress;

 private:
  struct Answer {
    bool holds = false;
    Signature other_signature;
    const Toolchain* other_toolchain = nullptr;
    const Toolchain* right_on = nullptr;
    bool is_new = false;
  };

  Outcome attempt(WarmTools& tools, const Goal& goal, const Kernel& kernel) const;
  static bool meets(const Goal& goal, const Kernel& kernel, const Outcome& outcome);
  Answer ask(WarmTools& tools, const Kernel& kernel);
  void remember(const Kernel& kernel, const Answer& answer);
  bool is_fair(WarmTools& tools, const Kernel& kernel) const;

  ThreadPool& pool_;
  std::vector<Goal> goals_;
  Configuration original_;
  Kernel best_;
  Limits limits_;
  int stock_tries_ = 0;
  double patience_ = 1;
  double deadline_ = 0;
  double overrun_ = 0;
  double seconds_per_line_ = 4e-4;
  int attempts_ = 0;
  std::string_view pass_ = "input";
  std::map<std::string_view, PassCounts> passes_;
  std::mutex mutex_;
  std::unordered_map<std::string, Answer> cache_;
  std::map<Signature, Bystander> bystanders_;
  std::deque<Variant> variants_;
};

}  // namespace convfuzz
