#pragma once
#include "ir/model/module.hpp"
#include "ir/whole/hooks.hpp"

// What a module's text says about its runs: its loops, which loads steer it, and which instructions can be seen.
namespace convfuzz::ir {

/// Blocks are numbered through the whole module, as are loads and tests. It points into the module.
struct Flow {
  struct Loop {
    size_t header = 0;
    Names latches;
    bool is_bounded = false;  ///< One of its exits depends on no input.
    /// How often its header must run in a row for the loop to have gone round twice. 0 when no input changes that.
    int rounds_wanted = 0;
  };
  struct BlockFacts {
    const Function* function = nullptr;
    const Block* block = nullptr;
    std::vector<const Instruction*> counted;  ///< What a share counts.
    std::vector<size_t> loops;                ///< All that it is in, the innermost first.
    std::optional<size_t> heads;              ///< The loop whose header it is.
  };
  /// A comparison or a switch that decides a branch, and depends on an input.
  struct Test {
    const Instruction* instruction = nullptr;
    size_t branch = 0;  ///< The block that ends in that branch.
    /// The loads that each operand depends on. It `is_direct` when it is the one load, under casts.
    std::array<std::vector<uint32_t>, 2> loads;
    std::array<bool, 2> is_direct{};
  };
  struct Load {
    uint32_t site = 0;
    hooks::Role role = hooks::Role::data;
    Type lane;                        ///< As its users see it.
    const Value* argument = nullptr;  ///< The parameter that an entry passes it to.
  };

  explicit Flow(const Module& module);

  std::vector<BlockFacts> blocks;
  std::vector<Loop> loops;
  std::vector<Test> tests;
  std::unordered_map<const Instruction*, Load> loads;
  std::unordered_set<const Instruction*> local_accesses;  ///< Of memory that is known to be the module's own.
  std::unordered_set<Type> lanes_read{Type::integer(8)};  ///< All that data may be drawn as.
  size_t counted = 0;
};

/// What calls have run of a module.
class Coverage {
 public:
  explicit Coverage(const Flow& flow) : flow_(&flow), ran_(flow.blocks.size()), went_round_(flow.loops.size()) {}
  /// `rounds` has a byte for each block: how often it ran in a row if it heads a loop, and else whether it ran.
  void add(std::string_view rounds);
  /// Whether it ran, and each loop around it has gone round twice.
  bool has(size_t block) const;
  bool has_run(size_t block) const { return ran_[block]; }
  bool has_gone_round(size_t loop) const { return went_round_[loop]; }
  double share() const;

 private:
  const Flow* flow_;
  std::vector<bool> ran_;
  std::vector<bool> went_round_;
};

}  // namespace convfuzz::ir
