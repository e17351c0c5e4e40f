#include "ir/calls/search.hpp"

#include "ir/edit/edit.hpp"
#include "support/interrupt.hpp"
#include "support/random.hpp"

namespace convfuzz::ir {
namespace {

// From the scalar loop alone to several rounds of a wide, unrolled one with each of its tails.
constexpr int kSizes[] = {1, 2, 3, 5, 8, 16, 23, 45, 64, 111, 300, 1021};
constexpr size_t kLongestCall = 3'000'000;
constexpr int kMostFruitless = 60;
constexpr int kHintsForOneBlock = 12;

size_t bytes_of(const Call& call) {
  size_t bytes = 0;
  for (const Slot& slot : call) bytes += slot.bytes.size() + slot.expected.size();
  return bytes;
}

class CallSearch {
 public:
  CallSearch(const Stage& stage, const Function& function, Allowance allowance,
             const std::function<bool(const Instruction&)>& matters)
      : stage_(stage), function_(function), allowance_(allowance), matters_(matters) {
    for_each_instruction(function, [&](const Instruction& instruction) { missing_ += matters(instruction) ? 1 : 0; });
    // Making a machine ready takes time that it does not count.
    overhead_ = 60 * function.size() + 500;
    for (const Function& other : stage.module().functions) overhead_ += other.size() / 4 + 2;
    overhead_ += 2 * stage.module().entities.size();
  }

  Found run() {
    climb(0);
    if (missing_ > 0 && pointers() > 1) climb(2048);
    for (int fruitless = 0; fruitless < patience() && missing_ > 0 && has_work(2); ++fruitless) {
      if (follow(mutant())) fruitless = 0;
    }
    vary_data();
    for (const Function& function : stage_.module().functions) trace_outputs(function);
    return std::move(found_);
  }

 private:
  bool has_work(size_t thirds) const { return found_.work < allowance_.work / 3 * thirds && !should_stop(); }
  int patience() const { return function_.blocks.size() == 1 ? 6 : kMostFruitless; }
  size_t pointers() const { return std::ranges::count_if(function_.parameters, &Type::is_pointer, &Value::type); }

  /// Tries ever larger sizes, for as long as they make a difference.
  void climb(size_t spacing) {
    size_t last_work = 0;
    for (const int size : kSizes) {
      Scenario scenario = best_;
      scenario.size = size;
      scenario.spacing = spacing;
      follow(scenario);
      const bool is_same = first_work_ == last_work && (function_.blocks.size() == 1 || missing_ == 0);
      if (!has_work(1) || first_work_ >= longest() / 2 || is_same) return;
      last_work = first_work_;
    }
  }

  Scenario mutant() {
    Scenario scenario = pool_.empty() ? Scenario() : random_.pick(pool_);
    scenario.seed = random_.next();
    if (random_.percent(70)) scenario.size_seed = random_.next();
    if (random_.percent(60)) scenario.size = kSizes[random_.below(std::size(kSizes) - 2)] + random_.between(0, 3);
    if (random_.percent(25)) scenario.style = static_cast<Style>(random_.below(kStyles));
    if (random_.percent(15)) scenario.steers_by_data = !scenario.steers_by_data;
    if (random_.percent(10)) scenario.spacing = random_.pick<size_t>({0, 256, 4096});
    return scenario;
  }

  /// Tries a scenario, and depth first the hints of each that reaches a new block.
  bool follow(Scenario first) {
    bool gained = false;
    first_work_ = 0;
    for (std::vector<Scenario> pending{std::move(first)}; !pending.empty() && (first_work_ == 0 || has_work(2));) {
      const Scenario scenario = std::move(pending.back());
      pending.pop_back();
      Rehearsal rehearsal = rehearse(scenario, [&](const Block* block) {
        return !seen_.contains(block) && hints_tried_[block] < kHintsForOneBlock;
      });
      const bool is_first = std::exchange(first_work_, first_work_ == 0 ? rehearsal.end.work + 1 : first_work_) == 0;
      const size_t before = seen_.size();
      seen_.insert(rehearsal.blocks.begin(), rehearsal.blocks.end());
      const bool is_new = seen_.size() > before;
      if (rehearsal.blocks.size() > deepest_) {
        deepest_ = rehearsal.blocks.size();
        best_.pins = scenario.pins;
      }
      const bool kept = adds(rehearsal) && keep(rehearsal, Layout::roomy);
      if (is_new || kept) pool_.push_back(scenario);
      if (kept || (is_first && rehearsal.returned && rehearsal.end.work > most_work_)) models_.push_back(scenario);
      if (rehearsal.returned) most_work_ = std::max(most_work_, rehearsal.end.work);
      gained = gained || is_new || kept;
      for (const auto& [block, pins] : rehearsal.hints) {
        if ((!is_new && !is_first) || missing_ == 0 || seen_.contains(block)) continue;
        ++hints_tried_[block];
        pending.emplace_back(scenario).pins.add(pins);
      }
    }
    return gained;
  }

  size_t longest() const { return std::min(kLongestCall, allowance_.work / 4); }

  Rehearsal rehearse(const Scenario& scenario, const std::function<bool(const Block*)>& wanted = {}) {
    Rehearsal rehearsal = stage_.rehearse(function_, scenario, longest(), wanted);
    found_.work += rehearsal.end.work + overhead_;
    return rehearsal;
  }

  bool adds(const Rehearsal& rehearsal) const {
    return std::ranges::any_of(rehearsal.defined, [&](const Instruction* instruction) {
      return !defined_.contains(instruction) && (matters_(*instruction) || found_.invocations.empty());
    });
  }

  bool keep(Rehearsal& rehearsal, Layout layout) {
    if (!rehearsal.returned) return false;
    found_.work += rehearsal.end.work + overhead_;
    auto call =
        replay(stage_.module(), function_, std::move(rehearsal.inputs), layout, stage_.environment(), 2 * longest());
    if (!call) return false;
    for (const Invocation& other : found_.invocations) {
      if (other.call == *call) return false;
    }
    bytes_ += bytes_of(*call);
    found_.invocations.push_back({&function_, std::move(*call), layout});
    defined_.insert(rehearsal.defined.begin(), rehearsal.defined.end());
    missing_ = 0;
    for_each_instruction(function_, [&](const Instruction& instruction) {
      missing_ += matters_(instruction) && !defined_.contains(&instruction) ? 1 : 0;
    });
    return true;
  }

  /// The largest come first, since they run the most lanes. Every fifth call has its memory end at an unmapped page.
  void vary_data() {
    for (size_t turn = 0; turn < allowance_.calls && !models_.empty(); ++turn) {
      if (turn >= 2 && (bytes_ > allowance_.bytes || !has_work(3))) return;
      Scenario scenario = models_[models_.size() - 1 - turn % models_.size()];
      scenario.seed = random_.next();
      scenario.style = turn % 3 == 0 ? Style::rich : static_cast<Style>(random_.between(1, kStyles - 1));
      scenario.steers_by_data = random_.percent(60);
      Rehearsal rehearsal = rehearse(scenario);
      if (!rehearsal.returned && std::exchange(scenario.steers_by_data, false)) rehearsal = rehearse(scenario);
      keep(rehearsal, turn % 5 == 1 ? Layout::guarded : Layout::roomy);
    }
  }

  void trace_outputs(const Function& function) {
    std::unordered_map<Name, const Instruction*> unreached;
    std::vector<const Instruction*> pending;
    for_each_instruction(function, [&](const Instruction& instruction) {
      if (!defined_.contains(&instruction)) return;
      has_effect(instruction) ? pending.push_back(&instruction) : void(unreached[instruction.name] = &instruction);
    });
    while (!pending.empty()) {
      const Instruction* user = pending.back();
      pending.pop_back();
      found_.compared.insert(user);
      for_each_use(*user, [&](Name name) {
        if (auto source = unreached.extract(name)) pending.push_back(source.mapped());
      });
    }
  }

  const Stage& stage_;
  const Function& function_;
  Allowance allowance_;
  const std::function<bool(const Instruction&)>& matters_;
  Random random_{1};
  size_t overhead_ = 0;
  size_t missing_ = 0;  ///< The instructions that matter, and are not yet defined in a call.
  size_t bytes_ = 0;
  size_t first_work_ = 0;  ///< Of the scenario that was last followed, before any hint.
  size_t most_work_ = 0;
  size_t deepest_ = 0;
  Scenario best_;                 ///< Has the pins that led through the most blocks.
  std::vector<Scenario> pool_;    ///< To mutate.
  std::vector<Scenario> models_;  ///< To repeat on other data.
  std::unordered_set<const Block*> seen_;
  std::unordered_map<const Block*, int> hints_tried_;
  std::unordered_set<const Instruction*> defined_;
  Found found_;
};

}  // namespace

Found find_calls(const Stage& stage, const Function& function, Allowance allowance,
                 const std::function<bool(const Instruction&)>& matters) {
  return CallSearch(stage, function, allowance, matters).run();
}

}  // namespace convfuzz::ir
