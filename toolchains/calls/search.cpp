#include "toolchains/calls/search.hpp"

#include <bit>
#include <numeric>

#include "ir/text/references.hpp"
#include "ir/whole/descriptors.hpp"
#include "support/text.hpp"
#include "toolchains/calls/events.hpp"
#include "toolchains/calls/hints.hpp"
#include "toolchains/calls/variation.hpp"

namespace convfuzz {
namespace {

using caller::End;
using ir::hooks::Role;

// A unit of work is an instruction or a lane, and takes the instrumented copy a nanosecond or two.
constexpr CallBounds kUsualCall{300'000, 2 << 20, 4200}, kLargeCall{3'000'000'000, 200 << 20, 1100};
constexpr uint64_t kModuleWork = 240'000'000, kWorkOfARun = 60'000, kMostKeptBytes = 200 << 20;
// These are of the interpreter, whose units take thirty times as long.
constexpr uint64_t kJudgedWork = 4'000'000, kLargestJudged = 200'000;
constexpr int kPatience = 1000, kPatienceWhenComplete = 50, kHintsForOneTest = 6, kLargestSwept = 200,
              kFewestEntered = 16;
// Up to three rounds of 4 vectors of 64 bytes, with and without a vector tail and a scalar one.
constexpr int kLongCounts[] = {47, 128, 303, 768, 1021}, kProbedCount = 192, kCountWithOverlap = 128, kLongEnough = 768,
              kFewestLongRounds = 8;
constexpr size_t kMostVariants = 80, kFewestVariants = 10, kVariantsOfAModule = 320;

/// What the searches of one module's entries share.
struct ModuleSearch {
  const CallSubject& subject;
  Caller& explorer;
  uint64_t slowness;
  FoundCalls found;
  ir::Coverage coverage{subject.flow};
  uint64_t kept_bytes = 0;

  /// The blocks of a function, and of all that it may call.
  std::vector<size_t> blocks_under(ir::Name function) const {
    ir::Names reached{function};
    for (std::vector pending{function}; !pending.empty();) {
      const ir::Function* next = subject.callable.module.function(pending.back());
      pending.pop_back();
      if (next != nullptr)
        for_each_reference(*next,
                           [&](ir::Name name) { reached.insert(name).second ? pending.push_back(name) : void(); });
    }
    std::vector<size_t> blocks;
    for (size_t block = 0; block < subject.flow.blocks.size(); ++block) {
      if (reached.contains(subject.flow.blocks[block].function->name)) blocks.push_back(block);
    }
    return blocks;
  }

  size_t missing_in(std::span<const size_t> blocks) const {
    size_t missing = 0;
    for (const size_t block : blocks) missing += coverage.has(block) ? 0 : subject.flow.blocks[block].counted.size();
    return missing;
  }
};

/// The search for calls of one entry. It climbs through sizes, follows the hints of each run that shows something new,
/// and then mutates such runs.
class EntrySearch {
 public:
  /// It gets one in `sharers` of a module's budgets.
  EntrySearch(ModuleSearch& module, size_t entry, size_t sharers)
      : module_(module),
        subject_(module.subject),
        entry_(entry),
        function_(*subject_.callable.module.function(subject_.callable.entries[entry].callee)),
        constants_(constants_of(function_)),
        blocks_(module.blocks_under(function_.name)),
        budget_(kModuleWork / sharers),
        judging_budget_(kJudgedWork / sharers),
        variants_(std::clamp(kVariantsOfAModule / sharers, kFewestVariants, kMostVariants)),
        seen_(subject_.flow),
        kept_(subject_.flow),
        hints_tried_(subject_.flow.tests.size()) {}

  /// Every call has the `stated` pins.
  void run(const ir::Pins& stated) {
    stated_ = stated;
    climb();
    for (int fruitless = 0; is_steered_ && has_work(2) && fruitless < patience(); ++fruitless) {
      if (follow(mutant_of(random_.pick(models_.empty() || random_.percent(30) ? pool_ : models_), deepest_pins_,
                           constants_, random_)))
        fruitless = 0;
    }
    sweep_short_loops();
    if (subject_.environment.optimized) lengthen_loops();
    vary_data();
  }

  bool has_calls() const { return !models_.empty(); }

 private:
  bool has_work(uint64_t thirds) const { return spent_ < budget_ / 3 * thirds && !module_.found.lacks_instruction; }
  bool is_complete() const { return has_calls() && module_.missing_in(blocks_) == 0; }

  /// Little that is missing is mostly code for errors and queries.
  int patience() const {
    constexpr size_t little = 25;
    if (is_complete()) return kPatienceWhenComplete;
    return has_calls() && little * module_.missing_in(blocks_) < subject_.flow.counted ? kPatience / 5 : kPatience;
  }

  /// For each loop that is entered and has not gone round twice, tries every small value of each input that its exits
  /// depend on, and of all of them at once. If none helps it is taken for one that cannot, as a vector epilogue of half
  /// the width cannot.
  void sweep_short_loops() {
    const ir::Flow& flow = subject_.flow;
    for (size_t index = 0; index < flow.loops.size() && has_work(3); ++index) {
      const size_t header = flow.loops[index].header;
      const auto entering =
          std::ranges::find_if(models_, [&](const ExploredCall& model) { return model.rounds[header] != 0; });
      if (module_.coverage.has_gone_round(index) || entering == models_.end() ||
          !cannot_go_round(index, ExploredCall(*entering)))
        continue;
      for (MadeCall& call : module_.found.calls) {
        if (call.rounds[header] == 0) continue;
        call.rounds[header] = INT8_MAX;
        module_.coverage.add(call.rounds);
      }
    }
  }

  /// The inputs that the exits of a loop depend on: all together, and then each alone.
  std::vector<std::vector<caller::Input>> ends_of(size_t loop, const ExploredCall& model) const {
    const ir::Flow& flow = subject_.flow;
    std::vector<std::vector<caller::Input>> groups(1);
    for (const caller::Input& input : model.inputs) {
      const auto ends_it = [&](const ir::Flow::Test& test) {
        return has(flow.blocks[test.branch].loops, loop) &&
               (has(test.loads[0], input.access.site) || has(test.loads[1], input.access.site));
      };
      if (std::ranges::none_of(flow.tests, ends_it)) continue;
      groups[0].push_back(input);
      groups.push_back({input});
    }
    if (groups.size() <= 2) groups.pop_back();
    return groups;
  }

  /// `opt` makes several loops of one, behind tests of its trip count, strides and overlaps, and the instrumented copy
  /// has none of those. So each loop also gets long calls, from the first call that enters it, whose strides are least.
  void lengthen_loops() {
    std::vector<bool> is_long(subject_.flow.blocks.size());
    for (size_t loop = 0; loop < subject_.flow.loops.size() && has_work(3); ++loop) {
      const size_t header = subject_.flow.loops[loop].header, before = models_.size();
      const auto entering =
          std::ranges::find_if(models_, [&](const ExploredCall& model) { return model.rounds[header] != 0; });
      if (is_long[header] || entering == models_.end()) continue;
      // These are copies, since each new call may move the models.
      const auto [setting, groups] = std::pair(entering->setting, ends_of(loop, *entering));
      for (const std::vector<caller::Input>& group : groups) {
        if (lengthen(header, setting, group)) break;
      }
      for (const ExploredCall& made : std::span(models_).subspan(before)) {
        for (size_t block = 0; block < is_long.size(); ++block)
          is_long[block] = is_long[block] || static_cast<uint8_t>(made.rounds[block]) == UINT8_MAX;
      }
    }
  }

  /// Whether a call was made that is long enough.
  bool lengthen(size_t header, CallSetting setting, std::span<const caller::Input> ends) {
    const auto make = [&](const CallSetting& wanted) {
      std::string exploration = exploration_for(wanted);
      Explored run = explore(exploration);
      ExploredCall model = explored_call(wanted, run);
      const bool is_made = run.returned() && static_cast<uint8_t>(run.rounds[header]) >= kFewestLongRounds &&
                           keep(wanted, std::move(exploration), run);
      if (is_made && wanted.sharing == 0) models_.push_back(std::move(model));
      return is_made;
    };
    setting.may_be_large = false;
    // An end may count bytes, or elements of which a round takes many.
    for (const caller::Input& input : ends) pin(setting.pins, input, kProbedCount);
    const int rounds = std::max<int>(static_cast<uint8_t>(explore(exploration_for(setting)).rounds[header]), 1);
    const int unit = std::max((kProbedCount + rounds / 2) / rounds, 1);
    int longest = 0;
    for (const int count : kLongCounts) {
      restyle(setting, random_);
      for (const caller::Input& input : ends) pin(setting.pins, input, int64_t{count} * unit);
      if (!make(setting)) continue;
      longest = count;
      if (count != kCountWithOverlap) continue;
      for (const int64_t spacing : {8, -8, 16, -16, 32, -32, 64, -64, 8, -8}) {
        CallSetting overlapping = setting;
        overlapping.sharing = random_.next();
        overlapping.spacing = spacing;
        make(overlapping);
      }
    }
    return longest >= kLongEnough;
  }

  bool cannot_go_round(size_t loop, const ExploredCall& model) {
    const ir::Flow& flow = subject_.flow;
    int entered = 0;
    for (const std::vector<caller::Input>& group : ends_of(loop, model)) {
      for (int value = 1; value <= kLargestSwept; ++value) {
        if (!has_work(3)) return false;
        CallSetting setting = model.setting;
        setting.may_be_large = false;
        for (const caller::Input& input : group) pin(setting.pins, input, value);
        const int rounds = static_cast<uint8_t>(explore(exploration_for(setting)).rounds[flow.loops[loop].header]);
        if (rounds >= flow.loops[loop].rounds_wanted) return follow(setting), false;
        entered += rounds > 0 ? 1 : 0;
      }
    }
    return entered >= kFewestEntered;
  }

  void climb() {
    CallSetting setting;
    for (const int size : kCallSizes) {
      setting.size = size;
      setting.pins.clear();
      setting.may_be_large = size <= 2 || !stated_.empty();
      setting.choices = size % 2 == 0 ? CallSetting::Choices::all_set : CallSetting::Choices::indices;
      const ir::Pins learnt = deepest_pins_;
      follow(setting);
      if (!(setting.pins = learnt).empty()) follow(setting);
      if (!is_steered_ || !has_work(1)) return;
    }
  }

  Explored explore(const std::string& exploration) {
    Explored run = module_.explorer.explore(entry_, exploration);
    spent_ += (run.work + kWorkOfARun) * module_.slowness;
    for (const ir::CallObject& object : run.memory) spent_ += object.before.size();
    module_.found.lacks_instruction = module_.found.lacks_instruction || run.end == End::lacks_instruction;
    return run;
  }

  std::string exploration_for(const CallSetting& setting) {
    CallBounds bounds = setting.may_be_large ? kLargeCall : bounds_;
    bounds.work = std::min(bounds.work, kLargeCall.work / module_.slowness);
    if (!stated_.empty()) bounds.rounds = bounds.work;
    const auto with = [&](const ir::Pins& pins) {
      return exploration_of(setting, pins, subject_.flow, constants_, bounds);
    };
    ir::Pins given = setting.pins;
    given.add(stated_);
    ir::Arguments arguments{
        function_,
        {},
        given,
        [&](ir::Place place) { return given.get(place, 4, setting.sizes.get(place, 4, setting.size_at(place))); },
        [&](const ir::Pins& pins) { return explore(with(pins)).memory; }};
    for (const int64_t offset : subject_.callable.entries[entry_].offsets)
      arguments.places.push_back({caller::kFrame, offset});
    ir::Pins pins = setting.sizes;
    pins.add(descriptor_pins(arguments));
    pins.add(given);
    return with(pins);
  }

  /// Tries a setting, and depth first the hints of each run that shows something new.
  bool follow(CallSetting first) {
    bool gained = false, is_first = true;
    for (std::vector pending{std::move(first)}; !pending.empty() && (is_first || has_work(2)); is_first = false) {
      const CallSetting setting = std::move(pending.back());
      pending.pop_back();
      std::string exploration = exploration_for(setting);
      Explored run = explore(exploration);
      const bool is_new = seen_.adds(run) || pool_.empty();
      seen_.add(run);
      ExploredCall model = explored_call(setting, run);
      is_steered_ = is_steered_ || !subject_.flow.tests.empty() || !model.inputs.empty() || !run.returned();
      note_depth(setting, run);
      const bool is_kept = run.returned() && kept_.adds(run) && keep(setting, std::move(exploration), run);
      if (is_kept) models_.push_back(model);
      if (is_new) pool_.push_back(model);
      gained = gained || is_new || is_kept;
      if (!is_complete() && (is_new || is_first)) add_hints(model.setting, run, pending);
    }
    return gained;
  }

  void note_depth(const CallSetting& setting, const Explored& run) {
    const size_t depth = run.rounds.size() - std::ranges::count(run.rounds, 0);
    if (run.returned() && setting.may_be_large) {
      size_t bytes = 0;
      for (const ir::CallObject& object : run.memory) bytes += object.before.size();
      bounds_ = {std::max(bounds_.work, 4 * run.work), std::clamp(4 * bytes, bounds_.bytes, kLargeCall.bytes),
                 bounds_.rounds};
    }
    if (!run.returned() && depth >= deepest_failure_) note_obstacle(depth, fmt::format("it {}", describe(run.end)));
    if (depth > std::exchange(deepest_, std::max(deepest_, depth))) deepest_pins_ = setting.pins;
  }

  void note_obstacle(size_t depth, std::string text) {
    deepest_failure_ = depth;
    module_.found.obstacles[entry_] = std::move(text);
  }

  /// The last tests come first, since they are the likeliest to have ended the run.
  void add_hints(const CallSetting& setting, const Explored& run, std::vector<CallSetting>& pending) {
    const ir::Flow& flow = subject_.flow;
    std::optional<size_t> last_branch;
    for (size_t test = 0; test < flow.tests.size(); ++test) {
      if (run.tests[test].outcomes == 0) continue;
      last_branch = flow.tests[test].branch;
      if (seen_.has_both_outcomes(test) && !random_.percent(4)) continue;
      if (++hints_tried_[test] > kHintsForOneTest && !random_.percent(10)) continue;
      for (const ir::Pins& pins : hints_for(flow, test, run, random_)) {
        pending.emplace_back(setting).pins.add(pins);
        // Only a size that the code itself asks for may make the call large.
        pending.back().may_be_large &=
            flow.tests[test].is_direct[0] && !flow.tests[test].instruction->operands[1].is_local();
      }
    }
    const ir::Pins together = last_branch ? equalities_of(flow, *last_branch, run) : ir::Pins();
    if (!together.empty()) pending.emplace_back(setting).pins.add(together);
  }

  /// A call is kept unless the interpreter, where that is cheap, finds it undefined or leaves all its results open.
  /// Memory that overlaps breaks so many promises that it must be asked.
  bool keep(const CallSetting& setting, std::string exploration, Explored& run) {
    MadeCall call{entry_, std::move(exploration), std::move(run.memory), run.rounds, run.work, setting.sharing != 0};
    if (has_calls() && module_.kept_bytes + call.bytes() > kMostKeptBytes) return false;
    const uint64_t allowed = is_varying_ ? judging_budget_ : judging_budget_ / 2;
    if (run.work <= kLargestJudged && (call.overlaps || !has_calls() || judged_ + run.work <= allowed)) {
      call.judgment = subject_.judge(entry_, call.memory, 8 * kLargestJudged);
      const uint64_t work = call.judgment->end.work + 20 * function_.size();
      judged_ += work;
      spent_ += call.overlaps ? 30 * work : 0;
      const bool has_results =
          std::ranges::any_of(call.memory, [](const ir::CallObject& object) { return !object.after.empty(); });
      const bool is_void =
          call.judgment->follows() && has_results && !subject_.may_round_otherwise && is_all_open(call);
      if (call.judgment->is_undefined() || is_void) {
        note_obstacle(deepest_failure_,
                      is_void ? "all its results are undefined" : "it has " + call.judgment->end.reason);
        return false;
      }
    }
    if (call.overlaps && !(call.judgment && call.judgment->follows())) return false;
    kept_.add(run);
    module_.coverage.add(run.rounds);
    module_.kept_bytes += call.bytes();
    module_.found.calls.push_back(std::move(call));
    return true;
  }

  static bool is_all_open(const MadeCall& call) {
    for (size_t index = 0; index < call.memory.size(); ++index) {
      const std::string& marks = call.memory[index].marks;
      for (size_t at = 0; at < marks.size(); ++at) {
        const bool is_pointer = (marks[at] & ir::hooks::kLaneBits) == static_cast<int>(ir::hooks::Lane::pointer);
        if ((marks[at] & ir::hooks::kWritten) != 0 && (is_pointer || call.judgment->known[index][at] != 0))
          return false;
      }
    }
    return true;
  }

  /// Every fourth call has its memory end at unmapped pages.
  void vary_data() {
    is_varying_ = true;
    // Those that run the most come first, and more often.
    std::ranges::stable_sort(models_, std::greater(), &ExploredCall::work);
    for (size_t turn = 0, made = 0; has_calls() && made < variants_ && turn < 3 * variants_; ++turn) {
      if (!has_work(3) && (made >= 2 || turn >= 4)) return;
      const size_t among = turn % 2 == 0 ? models_.size() : (models_.size() + 2) / 3;
      const ExploredCall& model = models_[turn / 2 % among];
      CallSetting setting = model.setting;
      setting.may_be_large = false;
      restyle(setting, random_);
      if (turn < 2) setting.styles.fill(turn == 0 ? ir::Style::spread : ir::Style::rich);
      if (turn % 3 == 2 && !model.inputs.empty()) setting.wide_strides = true, forget(setting, model, Role::stride);
      // An integer that decides a branch may be data all the same.
      if (turn % 5 == 4 && !model.inputs.empty()) {
        const caller::Input& input = random_.pick(model.inputs);
        const ir::Type type = ir::Type::integer(8 * static_cast<int>(bytes_of(input.access.lane)));
        pin(setting.pins, input, static_cast<int64_t>(draw_lane(type, ir::Style::rich, setting.seed, 0, constants_)));
      }
      if (turn % 5 == 3 && function_.blocks.size() > 1 && flow_has_no_loops())
        setting.counts_are_data = true, setting.sizes.clear();
      std::string exploration = exploration_for(setting);
      Explored run = explore(exploration);
      if (run.returned() && turn % 4 == 3) {
        end_at_pages(setting, run.memory);
        run = explore(exploration = exploration_for(setting));
      }
      made += run.returned() && keep(setting, std::move(exploration), run) ? 1 : 0;
    }
  }

  bool flow_has_no_loops() const {
    return std::ranges::all_of(blocks_, [&](size_t block) { return subject_.flow.blocks[block].loops.empty(); });
  }

  ModuleSearch& module_;
  const CallSubject& subject_;
  size_t entry_;
  const ir::Function& function_;
  std::vector<ir::Bits> constants_;
  std::vector<size_t> blocks_;
  uint64_t budget_;
  uint64_t judging_budget_;
  size_t variants_;
  FlowEvents seen_;
  FlowEvents kept_;
  std::vector<int> hints_tried_;

  Random random_{1};
  ir::Pins stated_;
  CallBounds bounds_ = kUsualCall;
  uint64_t spent_ = 0;
  uint64_t judged_ = 0;
  bool is_steered_ = false;  ///< Its inputs can change where it goes.
  bool is_varying_ = false;
  size_t deepest_ = 0;  ///< The most blocks of one run.
  size_t deepest_failure_ = 0;
  ir::Pins deepest_pins_;
  std::vector<ExploredCall> pool_;    ///< Runs that showed something new.
  std::vector<ExploredCall> models_;  ///< Calls that were kept for that.
};

}  // namespace

FoundCalls find_whole_calls(const CallSubject& subject, Caller& explorer, std::span<const ir::StatedCall> stated,
                            int slowness) {
  const std::vector<ir::Entry>& entries = subject.callable.entries;
  ModuleSearch module{
      subject, explorer, static_cast<uint64_t>(slowness), {.obstacles = std::vector<std::string>(entries.size())}};
  const auto size_of = [&](size_t entry) { return subject.callable.module.function(entries[entry].callee)->size(); };
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t entry) { return std::pair(entries[entry].is_public, size_of(entry)); });
  // A wrapper or an accessor is not worth a part of the budget.
  const size_t largest = order.empty() ? 0 : size_of(*std::ranges::max_element(order, {}, size_of));
  const size_t sharers =
      std::max<size_t>(std::ranges::count_if(order, [&](size_t entry) { return 8 * size_of(entry) >= largest; }), 1);

  for (const ir::StatedCall& call : stated) {
    EntrySearch search(module, call.entry, sharers);
    search.run(call.pins);
    if (!search.has_calls()) module.found.refused.push_back(&call);
  }
  for (const size_t entry : order) {
    const bool is_stated = std::ranges::count(stated, entry, &ir::StatedCall::entry) > 0;
    const bool is_wanted = module.missing_in(module.blocks_under(entries[entry].callee)) > 0 ||
                           (subject.flow.counted == 0 && entries[entry].is_public);
    if (!is_stated && is_wanted)
      EntrySearch(module, entry, 8 * size_of(entry) >= largest ? sharers : 4 * sharers).run({});
  }
  return std::move(module.found);
}

}  // namespace convfuzz
