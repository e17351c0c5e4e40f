#include "gate/speed.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "support/text.hpp"
#include "toolchains/examine/calls.hpp"

namespace convfuzz {
namespace {

using Loops = std::vector<std::vector<std::string_view>>;

// Ratios of new to old.
constexpr double kHint = 1.15, kClear = 1.5, kBeyondNoise = 2.5;
// Less than this is the cost of the call itself.
constexpr double kFewestCycles = 4, kFewestSeconds = 10e-9;
constexpr int kModelledRounds = 20, kTimedTurns = 5;
constexpr size_t kMostModelled = 20'000;

std::string_view word_after(std::string_view line, std::string_view start) {
  line.remove_prefix(line.find(start) + start.size());
  return line.substr(0, line.find_first_of(" :"));
}

class LoopReader {
 public:
  void read(std::string_view line) {
    const std::string_view text = trim(line);
    if (contains(line, "-- Begin function ")) {
      const std::string_view name = word_after(line, "-- Begin function ");
      is_harness_ = name == "main" || name.starts_with(ir::kHarnessPrefix);
    }
    const bool is_label = !line.starts_with('\t') && contains(line.substr(0, line.find(':')), "BB") &&
                          contains(line, ":") && !line.starts_with(' ');
    if (is_label || contains(line, " %bb.")) loop_ = {};
    if (is_label) label_ = line.substr(line.find("BB"), line.find(':') - line.find("BB"));
    if (contains(line, "This Inner Loop Header")) innermost_.push_back(loop_ = label_);
    if (contains(line, "in Loop: Header=")) loop_ = word_after(line, "in Loop: Header=");
    if (line.starts_with('\t') && !text.empty() && !contains("./#;", text.substr(0, 1))) code_[loop_].push_back(text);
    if (!contains(line, "-- End function")) return;
    if (innermost_.empty()) innermost_.emplace_back();
    for (const std::string_view loop : is_harness_ ? std::vector<std::string_view>() : innermost_) {
      if (!code_[loop].empty()) loops.push_back(code_[loop]);
    }
    innermost_.clear();
    code_.clear();
  }

  Loops loops;

 private:
  bool is_harness_ = false;
  std::string_view label_;
  std::string_view loop_;  ///< The header of the one that the lines are in.
  std::vector<std::string_view> innermost_;
  std::map<std::string_view, std::vector<std::string_view>> code_;
};

Speed count(const Loops& loops) {
  Speed speed;
  for (const auto& loop : loops) {
    speed.instructions += static_cast<int>(loop.size());
    for (const std::string_view line : loop)
      speed.spills += line.ends_with(" Spill") || line.ends_with(" Reload") ? 1 : 0;
  }
  return speed;
}

/// 0 when the tool does not take all of it.
double model_cycles(const fs::path& tool, const Configuration& target, const Loops& loops, Limits limits) {
  std::string input;
  for (const auto& loop : loops) input += fmt::format("# LLVM-MCA-BEGIN\n{}\n# LLVM-MCA-END\n", fmt::join(loop, "\n"));
  Configuration modelled{target.triple, target.cpu, target.features};
  // A CPU that nobody has named has no model, or that of one that nobody has.
  if (target.cpu.empty() || target.cpu == "generic") modelled.cpu = architecture(target.arch()).modelled_cpu;
  Command command{modelled.target_arguments()};
  command.words.insert(command.words.begin(),
                       {tool, fmt::format("-iterations={}", kModelledRounds), "-all-views=false", "-summary-view"});
  const Exit exit = run(command, input, limits.at_most(10));
  double cycles = 0;
  size_t regions = 0;
  for (const std::string_view line : lines(exit.output)) {
    if (!line.starts_with("Total Cycles:")) continue;
    cycles += static_cast<double>(parse_integer(trim(line.substr(line.find(':') + 1))).value_or(0));
    ++regions;
  }
  return exit.succeeded() && regions == loops.size() && !contains(exit.log, "error:") ? cycles / kModelledRounds : 0;
}

bool wants_more_turns(int turns, std::array<double, 2> least) {
  return turns < kTimedTurns && (turns < 2 || least[1] >= kClear * least[0]);
}

/// Takes turns, so that a busy machine slows both alike.
void measure_time(WarmTools& tools, const Kernel& call, std::array<const Toolchain*, 2> toolchains, Limits limits,
                  std::array<Speed, 2>& speeds) {
  const std::array objects{tools.compile(*toolchains[0], {call, Emit::object}, limits).output,
                           tools.compile(*toolchains[1], {call, Emit::object}, limits).output};
  std::array least{HUGE_VAL, HUGE_VAL};
  for (int turn = 0; wants_more_turns(turn, least); ++turn) {
    for (const size_t side : {0, 1}) {
      const auto seconds = tools.time(objects.at(side), call, limits.at_most(2));
      if (!seconds) return;
      least.at(side) = std::min(least.at(side), *seconds);
    }
  }
  for (const size_t side : {0, 1}) speeds.at(side).seconds = least.at(side);
}

}  // namespace

Loops hot_loops(std::string_view assembly) {
  LoopReader reader;
  for (const std::string_view line : lines(assembly)) reader.read(line);
  return std::move(reader.loops);
}

std::array<Speed, 2> measure_speeds(WarmTools& tools, std::array<const Kernel*, 2> kernels,
                                    std::array<const Toolchain*, 2> toolchains,
                                    std::array<std::string_view, 2> assembly, Limits limits) {
  const Kernel& kernel = *kernels[0];
  const std::array loops{hot_loops(assembly[0]), hot_loops(assembly[1])};
  std::array speeds{count(loops[0]), count(loops[1])};
  if (loops[0] == loops[1]) return speeds;
  // Loops that have been unrolled or split in another way cannot be held against each other.
  const bool correspond =
      kernel.configuration.opt.empty() && kernel.ir == kernels[1]->ir && loops[0].size() == loops[1].size();
  const bool is_small = static_cast<size_t>(std::max(speeds[0].instructions, speeds[1].instructions)) < kMostModelled;
  for (const Toolchain* owner : {toolchains[1], toolchains[0]}) {
    const fs::path tool = owner->tool("llvm-mca");
    if (!correspond || !is_small || !fs::exists(tool)) continue;
    for (const size_t side : {0, 1})
      speeds.at(side).cycles = model_cycles(tool, kernel.targets().front(), loops.at(side), limits);
    break;
  }
  if (!correspond) speeds = {};
  if (kernel.calls && kernels[1]->calls) {
    const auto seconds = time_calls(toolchains, kernels, limits, wants_more_turns);
    for (size_t side = 0; seconds && side < 2; ++side) speeds.at(side).seconds = seconds->at(side);
  } else if (kernel.harness && !kernel.runs_own_main() && launcher(kernel).is_native()) {
    measure_time(tools, kernel, toolchains, limits, speeds);
  }
  return speeds;
}

std::optional<std::string> lost_speed(const Speed& from, const Speed& to) {
  const auto ratio = [](double before, double after, double least) {
    return before > 0 && after - before >= least ? after / before : 1;
  };
  // A clear loss in a call too short to prove it must not count against the model.
  const bool is_too_short = to.seconds >= kClear * from.seconds && to.seconds - from.seconds < kFewestSeconds;
  const bool is_timed = from.seconds > 0 && to.seconds > 0 && !is_too_short;
  const bool is_modelled = from.cycles > 0 && to.cycles > 0;
  const double time = ratio(from.seconds, to.seconds, kFewestSeconds),
               cycles = ratio(from.cycles, to.cycles, kFewestCycles);
  const double size = ratio(from.instructions, to.instructions, kFewestCycles);
  const bool spills_more = to.spills - from.spills >= std::max(2, from.instructions / 10);
  const bool is_lost =
      is_timed      ? time >= kBeyondNoise || (time >= kClear && (cycles >= kHint || size >= kHint || spills_more))
      : is_modelled ? cycles >= kClear && (size >= kHint || spills_more)
                    : size >= kClear && spills_more;
  if (!is_lost) return std::nullopt;
  std::vector<std::string> signs;
  if (is_timed) signs.push_back(fmt::format("a call takes {:.1f} times as long", time));
  if (is_modelled)
    signs.push_back(fmt::format("its hot loops take {:.0f} cycles by llvm-mca, from {:.0f}", to.cycles, from.cycles));
  if (to.instructions > 0)
    signs.push_back(fmt::format("the hot code has {} instructions and {} spills or reloads, from {} and {}",
                                to.instructions, to.spills, from.instructions, from.spills));
  return fmt::format("{}", fmt::join(signs, "; "));
}

}  // namespace convfuzz
