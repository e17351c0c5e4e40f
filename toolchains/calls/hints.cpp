#include "toolchains/calls/hints.hpp"

#include "ir/model/arithmetic.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

// A size beyond this only tests the kernel's check for it.
constexpr int64_t kLargestGuess = 1 << 16;

bool is_equality(const ir::Instruction& test) {
  return test.op == ir::Op::switch_ || test.predicate == ir::Predicate::eq || test.predicate == ir::Predicate::ne;
}

std::vector<const caller::Input*> inputs_of(const ir::Flow::Test& test, size_t side, const Explored& run) {
  std::vector<const caller::Input*> found;
  for (const caller::Input& input : run.inputs) {
    if (has(test.loads.at(side), input.access.site)) found.push_back(&input);
  }
  return found;
}

bool is_pointer(const caller::Input& input) { return input.access.lane == ir::hooks::Lane::pointer; }

}  // namespace

void pin(ir::Pins& pins, const caller::Input& input, int64_t value) {
  pins.set(input.place, value, bytes_of(input.access.lane));
}

std::vector<ir::Pins> hints_for(const ir::Flow& flow, size_t test, const Explored& run, Random& random) {
  const ir::Flow::Test& facts = flow.tests[test];
  const ir::Instruction& instruction = *facts.instruction;
  std::array operands{run.tests[test].left, run.tests[test].right};
  if (instruction.op == ir::Op::switch_ && instruction.operands.size() > 2) {
    const ir::Value& chosen = instruction.operands[2 + 2 * random.below(instruction.operands.size() / 2 - 1)];
    operands[1] = ir::to_signed(chosen.bits, chosen.type.bits);
  }
  std::vector<ir::Pins> hints;
  for (const size_t side : {0, 1}) {
    std::vector<const caller::Input*> inputs = inputs_of(facts, side, run);
    const int64_t other = operands.at(1 - side);
    if (facts.is_direct.at(side) && !inputs.empty()) {
      const caller::Input& input = *inputs.back();
      const bool wants_equal = is_equality(instruction) && operands[0] != operands[1];
      for (const int change : wants_equal ? std::vector{0} : std::vector{-1, 0, 1}) {
        const bool is_sound = is_pointer(input) ? other == 0 && change == 0
                                                : wants_equal || (other < kLargestGuess && other > -kLargestGuess);
        if (is_sound && other + change != operands.at(side)) pin(hints.emplace_back(), input, other + change);
      }
      continue;
    }
    std::erase_if(inputs, [](const caller::Input* input) { return is_pointer(*input); });
    const __int128 distance = __int128{other} - operands.at(side);
    if (inputs.empty() || distance >= kLargestGuess || distance <= -kLargestGuess) continue;
    const auto step = static_cast<int64_t>(distance) + (is_equality(instruction) && distance != 0 ? 0
                                                        : distance < 0                            ? -1
                                                                                                  : 1);
    const caller::Input& input = *random.pick(inputs);
    for (const int64_t factor : {1, random.pick({-1, 2, 4, 8, 16, 32, 64})})
      pin(hints.emplace_back(), input, static_cast<int64_t>(input.value + __int128{step} * factor));
  }
  return hints;
}

ir::Pins equalities_of(const ir::Flow& flow, size_t branch, const Explored& run) {
  ir::Pins pins;
  for (size_t test = 0; test < flow.tests.size(); ++test) {
    const ir::Flow::Test& facts = flow.tests[test];
    if (facts.branch != branch || !facts.is_direct[0] || run.tests[test].outcomes == 0 ||
        !is_equality(*facts.instruction))
      continue;
    const std::vector<const caller::Input*> inputs = inputs_of(facts, 0, run);
    if (!inputs.empty() && !is_pointer(*inputs.back())) pin(pins, *inputs.back(), run.tests[test].right);
  }
  return pins;
}

}  // namespace convfuzz
