#pragma once
#include "fuzz/aim.hpp"
#include "fuzz/old_build.hpp"
#include "fuzz/plan.hpp"
#include "fuzz/steering.hpp"
#include "toolchains/batch/executor.hpp"
#include "triage/queue/queue.hpp"

namespace convfuzz {

/// Puts a batch through every toolchain that can take it, counts what happens, and hands failures to triage.
class Tester {
 public:
  /// What one draft has shown, on all toolchains and configurations together.
  struct Result {
    bool tested = false;
    bool is_good_parent = true;        ///< It neither failed nor was costly to compile.
    std::vector<uint32_t> new_blocks;  ///< Different for each toolchain.
    std::vector<uint32_t> opcodes;     ///< Of its first compile.
    std::vector<Kernel> covering;      ///< What a corpus needs to run those blocks again.
    std::vector<Sighting> sightings;   ///< With a focus: one for each compile by its toolchain.
  };

  /// `aim` is null without a focus.
  Tester(Assignment& assignment, const Store& store, LiveTally& tally, TriageQueue& queue, const Aim* aim);

  /// Only a part with a function to itself has opcodes, and costs more for it.
  /// An `aimed` batch is of mutants of a kernel that reaches the focus.
  std::vector<Result> test(const Batch& drawn, std::string_view source, bool wants_opcodes, bool aimed = false);
  /// Tests fewer kernels like this incident, whose investigation has brought nothing new.
  void steer_away(const Incident& incident, const Traits& smallest, double seconds);
  /// How much slower this machine is than the one that the executor's limits were measured on.
  double slowness() const { return slowness_; }
  /// What the `opt` of the focus makes of it.
  std::optional<ir::Code> optimize(const Kernel& kernel);

 private:
  /// The drafts of a batch that go to one toolchain, under one configuration.
  struct Round {
    const Toolchain& toolchain;
    const Configuration& configuration;
    std::vector<const Draft*> drafts;
    std::vector<Result*> results;
  };

  /// Of the drafts that `is_wanted` by their index: first their parts, for each configuration, and then each whole one.
  std::vector<Round> rounds_of(const Batch& batch, const Toolchain& toolchain, std::vector<Result>& results,
                               const std::function<bool(size_t)>& is_wanted);
  static std::vector<Executor::Result> run(Executor& executor, const Round& round);
  bool is_watched(const Round& round) const { return plan_.focus && plan_.focus->toolchain.llc == round.toolchain.llc; }
  bool is_beside_focus(const Executor::Failure& failure, const Round& round);
  /// Gives for each draft whether it is worth a whole test.
  std::vector<bool> scout(const Batch& batch, std::vector<Result>& results, bool aimed);
  void scout(const Round& round, bool ends_after_opt);
  void test(const Round& round, std::string_view source, bool wants_opcodes);
  void note_sightings(const Round& round, std::vector<Executor::Result>& seen, bool ends_after_opt, double start);
  void note_phase(Executor::Phase phase);
  void note_failure(Executor::Failure failure, const Round& round, std::string_view source);
  void note_result(Executor::Result& seen, const Round& round, size_t index);
  Steering& steering_for(const Toolchain& toolchain, const Configuration& configuration);

  Plan& plan_;
  const Store& store_;
  LiveTally& tally_;
  TriageQueue& queue_;
  const Aim* aim_;
  std::optional<OldBuild> old_build_;
  Random random_;
  WarmTools tools_;
  std::map<std::tuple<std::string, Arch, bool>, Steering> steering_;  ///< With `opt` and without.
  double slowness_ = 1;
  int64_t in_time_ = 4;  ///< Compiles that ended, less those that did not.
};

}  // namespace convfuzz
