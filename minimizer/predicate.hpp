#pragma once
#include <mutex>
#include <unordered_map>

#include "support/interrupt.hpp"
#include "toolchains/crew.hpp"

namespace convfuzz {

/// What a candidate must do on one toolchain: fail with this signature, or be "ok".
struct Goal {
  const Toolchain* toolchain;
  std::string signature;
};

/// A failure of another kind that a candidate showed.
struct Bystander {
  Subject subject;
  const Toolchain* toolchain;
};

/// Says whether candidates still meet every goal. It owns the cache, the time limit and the best result so far.
class Predicate {
 public:
  Predicate(Crew& crew, std::vector<Goal> goals, Subject original, Limits limits);

  /// The index of the first candidate that meets the goals, which becomes the best. However many are tried at once,
  /// it is the one that trying them in order would give.
  std::optional<size_t> first(size_t count, const std::function<Subject(size_t)>& candidate);
  bool accept(const Subject& candidate);
  /// Whether the subject meets the goals. It does not become the best.
  bool holds(const Subject& subject);
  /// Whether the subject is ok on every toolchain on which the goal is a failure.
  bool is_cured(const Subject& subject);

  /// Learns how long a compile takes that does end, from the same IR at other levels.
  void calibrate();
  /// Makes the limit for an endless compile longer, after it has let a merely slow one through.
  void be_more_patient(double factor);
  /// Uses stock tools from now on, `tries` times for each candidate: for failures that a worker does not show.
  void use_stock(int tries);
  bool uses_stock() const { return stock_tries_ > 0; }

  /// From that time on, no candidate is tried. 0 lifts the limit.
  void stop_at(double time) { deadline_ = time; }
  bool is_out_of_time() const { return deadline_ > 0 && now() > deadline_; }

  const Subject& best() const { return best_; }
  void reset(Subject subject) { best_ = std::move(subject); }
  const std::vector<Goal>& goals() const { return goals_; }
  Limits limits() const { return limits_; }
  Limits limits_for(std::string_view ir) const;
  size_t width() const { return crew_.size(); }
  int attempts() const { return attempts_; }
  const std::map<std::string, Bystander>& bystanders() const { return bystanders_; }

  std::function<void(const Subject& best, int attempts)> on_progress;

 private:
  struct Answer {
    bool holds = false;
    std::string other_signature;
    const Toolchain* other_toolchain = nullptr;
  };

  Outcome attempt(Lab& lab, const Goal& goal, const Subject& subject) const;
  Answer ask(Lab& lab, const Subject& subject);
  bool is_fair(const Subject& subject) const;

  Crew& crew_;
  std::vector<Goal> goals_;
  Configuration original_;
  bool features_in_attributes_;
  Subject best_;
  Limits limits_;
  int stock_tries_ = 0;
  double patience_ = 1;
  double deadline_ = 0;
  double seconds_per_line_ = 4e-4;
  int attempts_ = 0;
  std::mutex mutex_;
  std::unordered_map<std::string, Answer> cache_;
  std::map<std::string, Bystander> bystanders_;
};

inline bool is_endless(std::string_view signature) { return signature.starts_with("endless"); }

}  // namespace convfuzz
