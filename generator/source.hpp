#pragma once
#include "generator/cases/case.hpp"
#include "generator/policy.hpp"
#include "generator/tiles/tile.hpp"
#include "generator/traits.hpp"
#include "kernel/declared.hpp"
#include "kernel/part.hpp"
#include "targets/target.hpp"

// A source draws and mutates kernels. It knows nothing of budgets, workers or findings.
namespace convfuzz {

/// One kernel that a source has made: a whole one, or a part.
struct Draft {
  std::optional<Kernel> whole;  ///< A case comes without its harness.
  std::shared_ptr<const Part> part;
  Traits traits;
  bool is_portable = true;  ///< Whether a part may be compiled for more than the first configuration of its batch.
  bool is_costly = false;   ///< A part that will be slow to compile gets only that configuration, and is not mutated.
  bool is_given = false;    ///< It was asked for by name, and so is always tested, with more time.
  /// The text that `Source::mutate` is given when this is chosen as a parent.
  std::function<std::string()> as_parent;
  /// Of a part: those with one thing less, the smallest first. It may be missing.
  std::function<std::vector<Draft>()> simpler;
};

/// The numbers of pieces of the sweep.
using Chunks = std::set<int64_t>;

struct Batch {
  std::vector<Draft> drafts;
  std::vector<Configuration> configurations;  ///< For the parts. A whole kernel has its own.
  int version = 0;                            ///< The parts use nothing that is newer than this LLVM.
  std::optional<int64_t> chunk;               ///< The piece of the sweep that it is.
};

/// Functions of a user's file that are all compiled for one configuration.
struct UserCode {
  size_t target = 0;  ///< The index of the target that their relatives are compiled for.
  std::string ir;
  std::vector<std::string> opt;  ///< The flags of the `opt` stage that they go through, if any.
};

/// What the sources of one job draw for.
struct SourceSetup {
  std::vector<Target> targets;
  std::vector<int> versions;  ///< Of LLVM, oldest first.
  std::vector<Case> seeds;
  std::vector<UserCode> files;
  bool is_gate = false;  ///< Many cases are then relatives of the seeds.
  bool sweeps_first = false;
  int shard = 0;
  int shards = 1;
  int job = 0;
  int jobs = 1;
  std::set<std::string> cannot_run;                ///< The CPUs whose code this machine has turned out not to run.
  Chunks swept;                                    ///< What the newest LLVM has had in earlier campaigns.
  std::shared_ptr<DeclaredIntrinsics> intrinsics;  ///< Of the newest LLVM. It may be null.

  /// The LLVM whose IR a batch keeps to. Half are for the newest alone; the others go to older ones too.
  int draw_version(Dice random) const { return random.coin() ? versions.back() : random.pick(versions); }
  /// Mostly for a CPU whose code this machine runs.
  tile::Dialect draw_dialect(const Target& target, int version, Dice random) const;
};

class Source {
 public:
  virtual ~Source() = default;
  virtual Batch draw(Dice random) = 0;
  /// Relatives of a kernel. Both texts are from `Draft::as_parent`, or are files of a corpus; `partner` may be empty.
  virtual Batch mutate(std::string_view parent, std::string_view partner, Dice random) = 0;
  /// Whether it takes this kernel of a corpus as a parent.
  virtual bool can_mutate(const Kernel& kernel) const = 0;
  /// Is shown each whole kernel that has run new code of LLVM.
  virtual void learn_from(const Kernel& /*kernel*/, Dice /*random*/) {}
  /// Pieces of the vector code of any kernel, some of them mutated, for its own configuration. Most sources make none.
  virtual Batch cut_up(const Kernel& /*kernel*/, Dice /*random*/) { return {}; }
  /// The share of the time that it is to get for now, whatever it finds. 0 when it has nothing left to draw.
  virtual std::optional<double> fixed_share() { return std::nullopt; }
};

struct SourceKind {
  std::string_view name;
  double expected_yield;  ///< Against the others', before a campaign has learned better.
  int mutants;            ///< The percentage of its batches that are relatives of earlier kernels.
  /// Whether it is used when none is named.
  bool (*is_default)(const SourceSetup&);
  /// The setup must outlive the source. Throws InputError when it lacks what the source needs.
  std::unique_ptr<Source> (*make)(const SourceSetup&);
};

std::span<const SourceKind> source_kinds();
/// Reads a comma-separated list of names. An empty one gives the default. Throws InputError.
std::vector<const SourceKind*> choose_sources(std::string_view list, const SourceSetup& setup);

}  // namespace convfuzz
