#pragma once
#include <array>
#include <map>
#include <set>

#include "support/json.hpp"
#include "toolchains/verdict/execution.hpp"

namespace convfuzz {

/// What a job, a campaign or all the campaigns of a store have done.
struct Tally {
  enum Phase { generating, llvm, executing, timeouts, minimizing, kPhases };
  static constexpr std::array<const char*, kPhases> kPhaseNames{"generating", "llvm", "executing", "timeouts",
                                                                "minimizing"};

  /// What one source of kernels has had and given.
  struct Source {
    int64_t kernels = 0;
    double seconds = 0;  ///< Of making and testing them, without triage.
    int64_t findings = 0;
  };

  int64_t cases = 0;     ///< Kernels that were compiled alone,
  int64_t tiles = 0;     ///< and those that shared a module.
  int64_t compiles = 0;  ///< Each tile of a module counts, here and below.
  int64_t executed = 0;
  int64_t compiled_only = 0;  ///< Compiles whose result this machine could not run, or not within the budget.
  int64_t invalid = 0;        ///< Generated IR that LLVM refused: a bug in convfuzz.
  int64_t unblamed = 0;       ///< Results that differ from the reference with no sign that LLVM is at fault.
  int64_t machine_errors = 0;
  int64_t failures = 0;                 ///< Every one that the search met, whatever became of it.
  int64_t failing_in_both = 0;          ///< Those of them that a gate's old toolchain has too.
  int64_t compared = 0;                 ///< Compiles by a patched build that the old one has repeated,
  int64_t differing = 0;                ///< those of them whose code differs,
  int64_t grown = 0;                    ///< and those in which the new code is longer.
  std::array<double, kPhases> time{};   ///< Seconds, of all jobs together.
  double blame_seconds = 0;             ///< The part of them that went to the guilty code, the CPUs and the report.
  NotRunCounts not_run;                 ///< Why results that should have been run or confirmed were not.
  std::map<std::string, int64_t> hits;  ///< How often each finding was met.
  std::map<std::string, Source> sources;
  double ordinary_seconds = 0;  ///< The part of the sources' seconds that went to ordinary code.
  /// The pieces of the sweep that are done, by the label of an LLVM, the sweep's edition and the build, as three words.
  std::map<std::string, std::set<int64_t>> swept;

  Tally& operator+=(const Tally& other);
};

/// The record of one campaign.
struct Run {
  struct Sample {
    double seconds = 0;
    int64_t blocks = 0;
    int64_t findings = 0;  ///< Those that this campaign has added.
  };

  std::string id;
  int64_t started = 0;  ///< Unix time.
  uint64_t seed = 0;
  int shard = 0;
  int shards = 1;
  double seconds = 0;
  int64_t blocks = 0;
  bool finished = false;
  Tally tally;
  std::vector<Sample> timeline;
};

Json to_record(const NotRunCounts& counts);
void to_json(Json& json, const Tally& tally);
void from_json(const Json& json, Tally& tally);
Json to_record(const Run& run);
/// Throws InputError.
Run read_run(const fs::path& file);

}  // namespace convfuzz
