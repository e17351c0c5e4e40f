#pragma once
#include "generator/tiles/tile.hpp"
#include "ir/interpreter/trials.hpp"
#include "toolchains/examine/warm_tools.hpp"

// Many tiles share one module, one compile and one run.
namespace convfuzz {

/// A tile with what the interpreter says of it, which serves every CPU and version.
struct Specimen {
  static constexpr size_t kTrials = 8;

  tile::Tile tile;
  std::vector<ir::Trial> trials;  ///< Always kTrials; some may be the same.
  uint64_t seed = 0;
};

/// Nothing when the interpreter finds no defined call of it.
std::optional<Specimen> make_specimen(tile::Tile tile, const tile::Dialect& dialect, uint64_t seed);
/// The tile alone, as a store keeps it. With a trial, it has a `main` that makes that call.
Kernel kernel_of(const Specimen& specimen, const tile::Dialect& dialect, std::optional<size_t> trial = std::nullopt);

/// What a toolchain did with one tile.
struct TileResult {
  Outcome outcome{Verdict::unsupported};
  size_t trial = 0;  ///< The one that went wrong.
  std::vector<uint32_t> opcodes;
  std::vector<uint32_t> new_blocks;
};

/// Compiles and runs tiles on one toolchain. A tile that fails to compile is taken out, by the name that the compiler
/// gives or else by bisection, and the rest go on.
class Batch {
 public:
  Batch(WarmTools& tools, const Toolchain& toolchain, const tile::Dialect& dialect, Limits limits, double slowness)
      : tools_(tools), toolchain_(toolchain), dialect_(dialect), limits_(limits), slowness_(slowness) {}

  std::vector<TileResult> run(std::span<const Specimen* const> specimens);

  enum class Phase { emitting, compiling, timing_out, executing };
  /// Is told of the end of each phase. Opcodes are read only when it is set.
  std::function<void(Phase)> on_phase;
  /// After this many compiles have failed, the tiles that are left stay `unsupported`.
  int most_failures = 6;

 private:
  void run_part(std::vector<size_t> indices);
  Kernel module_of(std::span<const size_t> indices) const;
  void take_coverage(std::span<const size_t> indices, std::string_view object);
  /// False when the run did not end.
  bool execute(std::span<const size_t> indices, Kernel& kernel, std::string_view object, Execution& execution);
  void charge(Phase phase) const;

  WarmTools& tools_;
  const Toolchain& toolchain_;
  const tile::Dialect& dialect_;
  Limits limits_;
  double slowness_;
  std::span<const Specimen* const> specimens_;
  std::vector<TileResult> results_;
  int failures_ = 0;
};

}  // namespace convfuzz
