#include <fmt/ranges.h>

#include <random>

#include "cli/command.hpp"
#include "cli/focus.hpp"
#include "cli/near.hpp"
#include "cli/summary.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::cli {
namespace {

void read_shard(const std::string& text, Plan& plan) {
  const std::vector<std::string> parts = split(text, "/");
  const int64_t shard = parts.size() == 2 ? parse_integer(parts[0]).value_or(-1) : -1;
  const int64_t shards = parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 0;
  if (shard < 0 || shards < 1 || shard > shards || shards > 100'000) {
    throw InputError(fmt::format("--shard {}: it must be I/N, with I from 0 or 1 up to N", text));
  }
  plan.setup.shard = static_cast<int>(shard);
  plan.setup.shards = static_cast<int>(shards);
}

bool no_toolchain_knows(const Plan& plan, const Target& target) {
  return std::ranges::all_of(plan.toolchains, [&](const Toolchain& toolchain) {
    return toolchain.lacks(target.fixed.value_or(Configuration{.triple = default_triple(target.arch)})).has_value();
  });
}

/// What the campaign was asked for and has not done, or nothing.
std::string shortfall_of_plan(const Plan& plan, std::span<const FunctionReach> focus, const Tally& tally) {
  if (std::ranges::any_of(plan.setup.targets, [&](const Target& target) { return no_toolchain_knows(plan, target); }))
    return "no chosen LLVM knows the target of some of the files";
  if (plan.focus && std::ranges::none_of(focus, &FunctionReach::was_reached))
    return "no kernel reached the functions of --focus";
  return shortfall_of(tally);
}

Plan plan_of(const Options& options, Remarks& remarks) {
  Plan plan{.store = options.out,
            .corpus = options.corpus,
            .sources = options.source,
            .setup = {.targets = options.targets(), .jobs = options.jobs},
            .limits = options.limits,
            .seconds = options.seconds,
            .cases = options.count,
            .seed = options.seed.value_or(std::random_device()()),
            .blind = options.blind,
            .no_breakpoints = options.no_breakpoints};
  if (!options.shard.empty()) read_shard(options.shard, plan);
  plan.toolchains = choose_toolchains(options.llvm);
  if (!options.focus.empty()) plan.focus = choose_focus(options.focus, plan.toolchains);
  const auto is_unknown = [&](const Target& target) { return no_toolchain_knows(plan, target); };
  if (!options.inputs.empty()) {
    const std::vector<fs::path> files = find_inputs(options.inputs, remarks);
    keep_near(files, options, plan.toolchains, plan.setup, remarks);
    print_remarks(remarks);
    const auto is_unusable = [&](const fs::path& file) {
      return std::ranges::count(remarks.errors, file, &Remarks::Error::file) > 0;
    };
    if (!remarks.errors.empty() && std::ranges::all_of(files, is_unusable))
      throw InputError("none of the files can be used");
    if (std::ranges::all_of(plan.setup.targets, is_unknown))
      throw MachineError("no chosen LLVM knows the target of the files");
    return plan;
  }
  if (!options.llc_flags.empty()) throw InputError("fuzz takes flags after -- only for the files that it is given");
  std::erase_if(plan.setup.targets, is_unknown);
  if (plan.setup.targets.empty()) throw MachineError("no chosen LLVM knows any chosen target");
  if (!options.no_seeds) {
    int turn = 0;
    for (const fs::path& file : list_folder(own_file("corpus/seeds"))) {
      if (turn++ % plan.setup.shards == plan.setup.shard % plan.setup.shards)
        plan.setup.seeds.push_back(read_case(file));
    }
  }
  return plan;
}

}  // namespace

ExitCode fuzz(const Options& options) {
  const double start = now();
  Remarks remarks;
  Plan plan = plan_of(options, remarks);
  // Asking toolchains about themselves for the first time takes seconds, and --time bounds the whole command.
  if (plan.seconds > 0) plan.seconds = std::max(plan.seconds - (now() - start), plan.seconds / 2);
  Standing standing;
  {
    StatusLine status;
    std::vector<std::string> labels;
    for (const Toolchain& toolchain : plan.toolchains) labels.push_back(toolchain.label);
    status.announce(fmt::format("fuzzing LLVM {} with {} and seed {} into {}{}", fmt::join(labels, ", "),
                                counted(plan.setup.jobs, "job"), plan.seed, options.out,
                                plan.seconds == 0 && plan.cases == 0 ? ", until Ctrl-C" : ""));
    standing = run_campaign(plan, campaign_watcher(status));
  }
  const Run& run = standing.run;
  const Store store = Store::open(plan.store);
  const Overview overview(store);
  const Tally tally = overview.total({&run, 1});
  const std::vector<FunctionReach> focus =
      plan.focus ? reach_of(*plan.focus, standing.reached) : std::vector<FunctionReach>();
  if (options.json) {
    Json json = summary_json(store, overview, tally, run.seconds);
    for (Json& finding : json["findings"])
      finding["new"] = std::ranges::count(standing.new_findings, finding["id"].get<std::string>(), &Finding::id) > 0;
    json.update({{"seed", plan.seed},
                 {"blocks", run.blocks},
                 {"guidance", plan.blind       ? "none"
                              : run.blocks > 0 ? "blocks"
                                               : "opcodes"},
                 {"compiles_per_second", static_cast<double>(run.tally.compiles) / run.seconds}});
    json.update(remarks_json(remarks));
    if (plan.focus) json["focus"] = focus_json(focus);
    print_json(json);
  } else {
    for (const std::string& line : describe_focus(focus)) fmt::print("{}\n", line);
    print_findings(store, overview, tally);
  }
  if (!remarks.errors.empty())
    throw InputError(fmt::format("{} of the files could not be used", remarks.errors.size()));
  if (options.only_new ? !standing.new_findings.empty() : !std::ranges::all_of(overview.findings, &Finding::fixed))
    return kBroken;
  const std::string shortfall = shortfall_of_plan(plan, focus, tally);
  if (shortfall.empty()) return unless_damaged(store);
  fmt::print(stderr, "convfuzz: {}\n", shortfall);
  return kMachineFailed;
}

}  // namespace convfuzz::cli
