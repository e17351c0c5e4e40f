#include "ir/whole/main_share.hpp"

#include "ir/interpreter/machine.hpp"
#include "ir/whole/flow.hpp"

namespace convfuzz::ir {

double share_run_by_main(const Module& module, const Environment& environment) {
  constexpr size_t most_work = 8'000'000;
  const Flow flow(module);
  std::unordered_map<const Block*, size_t> numbers;
  for (const Flow::BlockFacts& facts : flow.blocks) numbers.emplace(facts.block, numbers.size());
  std::string rounds(flow.blocks.size(), '\0');
  std::vector<int> in_a_row(flow.blocks.size());
  std::unordered_map<const Function*, Name> last_block;
  machine::Choices choices;
  machine::Machine runner(module, environment, choices, most_work);
  runner.on_block = [&](const machine::Routine& routine, size_t block, const auto&) {
    const size_t number = numbers.at(&routine.function->blocks[block]);
    const Name previous = std::exchange(last_block[routine.function], flow.blocks[number].block->label);
    const std::optional<size_t> loop = flow.blocks[number].heads;
    in_a_row[number] = loop && flow.loops[*loop].latches.contains(previous) ? std::min(in_a_row[number] + 1, 100) : 1;
    rounds[number] = std::max(rounds[number], static_cast<char>(in_a_row[number]));
  };
  machine::attempt([&] { return runner.run_main(); });
  Coverage coverage(flow);
  coverage.add(rounds);
  return flow.counted == 0 ? 1 : coverage.share();
}

}  // namespace convfuzz::ir
