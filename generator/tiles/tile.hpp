#pragma once
#include "generator/policy.hpp"
#include "kernel/part.hpp"
#include "targets/target.hpp"

// A tile is a few instructions of dataflow in one block, over one piece of memory. Every operation on it gives a valid
// one.
namespace convfuzz::tile {

/// A step that touches memory has an i64 offset in place of its pointer. A gather or a scatter has the numbers of lanes
/// from the start of the memory. Any other step is plain IR in the oldest dialect.
struct Tile {
  std::vector<ir::Instruction> steps;
};

/// What the tiles of one module may use.
struct Dialect {
  Configuration configuration;
  int version = 22;
  /// The 16-bit float, if any. It often needs helpers that keep a whole module from being run.
  std::optional<ir::Type> short_float;
  bool has_both_short_floats = false;
  bool is_scalar = false;  ///< New steps make no vector, and touch memory only for their inputs.
  bool scalable = false;
  bool knows_vscale = false;  ///< Its functions say so, and fixed vectors may then use SVE.
  /// When not empty, new steps keep to these operations, besides those that only move or convert.
  std::vector<ir::Op> operations;
  /// The target intrinsics that this very configuration is known to have, besides those of the table.
  ir::Names intrinsics;
  std::shared_ptr<ir::Processor> processor;  ///< It tells the interpreter what those compute.

  /// Around its steps: what no step says, and what changes how they are selected.
  struct Setting {
    /// When set, this percentage of the steps comes first, and the rest are a loop that runs twice.
    std::optional<int> before_loop;
    bool in_registers = false;  ///< Or else its loads and its last store are in blocks of their own.
    bool is_for_size = false;
    bool is_streamed = false;  ///< Its loads and stores are nontemporal.
  } setting;

  bool allows(ir::Type type) const;
  bool allows(const ir::Instruction& step) const;
  /// Whether its tiles can be compiled for another architecture, but for those with target intrinsics.
  bool is_portable() const { return !scalable && !knows_vscale && !short_float; }
};

/// Mostly for a CPU that exists, at a level that people ship.
Dialect draw_dialect(const Target& target, int version, Dice random);

Tile draw(const Dialect& dialect, Dice random);
/// A few small steps from `parent`, which may be of another dialect. `partner` may be empty.
Tile mutate(const Tile& parent, const Tile& partner, const Dialect& dialect, Dice random);
/// One step away.
Tile nudge(const Tile& parent, const Dialect& dialect, Dice random);
/// Without what the dialect lacks.
Tile translate(const Tile& tile, const Dialect& dialect);
/// Those with one thing less.
std::vector<Tile> simplifications(const Tile& tile, const Dialect& dialect);

/// Up to `most` tiles from the blocks of any module, each with what leads to one vector instruction.
std::vector<Tile> cut(const ir::Module& module, size_t most, Dice random);
/// The tile that `emit` has written without a setting. Of other IR, the largest tile that `cut` gives, or an empty one.
Tile read(std::string_view text);

/// Adds `void NAME(i8*)`, and the declarations that it needs, to a module.
void emit(const Tile& tile, const Dialect& dialect, ir::Name name, ir::Module& module);
/// Contents for its memory, each in another style. All have one size, a multiple of 64.
std::vector<std::string> draw_memories(const Tile& tile, const Dialect& dialect, uint64_t seed, size_t count);

/// The tile with inputs from that seed. It must have a step.
Part part_of(const std::shared_ptr<const Tile>& tile, const std::shared_ptr<const Dialect>& dialect, uint64_t seed);
/// Nothing when the interpreter finds no defined call.
std::optional<Part> defined_part_of(const Tile& tile, const Dialect& dialect, uint64_t seed);

}  // namespace convfuzz::tile
