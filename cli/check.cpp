#include <mutex>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "support/error.hpp"
#include "toolchains/confirm.hpp"
#include "toolchains/crew.hpp"
#include "toolchains/discover.hpp"

namespace convfuzz::cli {
namespace {

struct Checked {
  fs::path file;
  std::vector<Outcome> outcomes;  ///< One for each toolchain.
  std::string error;
  std::shared_ptr<const Input> input;  ///< Held only while its compiles are under way.
  size_t finished = 0;
};

std::vector<Checked> check_all(const Options& options, std::span<const Toolchain> toolchains) {
  std::vector<Checked> all;
  for (const fs::path& file : find_inputs(options.inputs))
    all.push_back({file, std::vector<Outcome>(toolchains.size())});
  const InputOptions input_options = options.input_options();
  std::vector<std::mutex> locks(all.size());
  std::mutex status_lock;
  StatusLine status;
  Crew(options.jobs).for_each(all.size() * toolchains.size(), [&](size_t task, Lab& lab) {
    const size_t index = task / toolchains.size();
    Checked& checked = all[index];
    std::unique_lock lock(locks[index]);
    try {
      if (!checked.error.empty()) return;
      if (!checked.input) checked.input = std::make_shared<Input>(load_input(checked.file, input_options, toolchains));
      const auto input = checked.input;
      lock.unlock();
      Outcome outcome = examine(lab, toolchains[task % toolchains.size()], input->subject, options.limits, toolchains);
      std::string().swap(outcome.output);
      lock.lock();
      checked.outcomes[task % toolchains.size()] = std::move(outcome);
      if (++checked.finished < toolchains.size()) return;
      checked.input.reset();
      blame_input(checked.file, *input, checked.outcomes, toolchains);
    } catch (const InputError& error) {
      checked.error = error.what();
    }
    const std::scoped_lock showing(status_lock);
    status.show(fmt::format("checked {} of {} files", index + 1, all.size()));
  });
  return all;
}

std::string detail(const Outcome& outcome) {
  if (outcome.rate < 1) return fmt::format("{} (flaky: {:.0f}% of runs)", outcome.summary(), outcome.rate * 100);
  return outcome.executed && outcome.verdict == Verdict::ok ? "ran, and the result is right" : outcome.summary();
}

void print_results(const std::vector<Checked>& all, std::span<const Toolchain> toolchains) {
  std::vector<std::vector<std::string>> rows;
  if (all.size() == 1) {
    rows.push_back({"LLVM", "VERDICT", all[0].file});
    for (size_t i = 0; i < toolchains.size(); ++i)
      rows.push_back({toolchains[i].label, painted(all[0].outcomes[i].verdict), detail(all[0].outcomes[i])});
    return print_table(rows);
  }
  rows.push_back({"FILE"});
  for (const Toolchain& toolchain : toolchains) rows[0].push_back(toolchain.label);
  std::string notes;
  for (const Checked& checked : all) {
    rows.push_back({checked.file});
    for (size_t i = 0; i < toolchains.size(); ++i) {
      const Outcome& outcome = checked.outcomes[i];
      rows.back().push_back(outcome.verdict == Verdict::unsupported ? "-" : painted(outcome.verdict));
      if (outcome.failed())
        notes += fmt::format("{} on {}: {}\n", checked.file.string(), toolchains[i].label, detail(outcome));
    }
  }
  print_table(rows);
  if (!notes.empty()) fmt::print("\n{}", notes);
}

}  // namespace

ExitCode check(const Options& options) {
  const std::vector<Toolchain> toolchains = choose_toolchains(options.llvm);
  std::vector<Checked> all = check_all(options, toolchains);
  Json json{{"results", Json::array()}, {"errors", Json::array()}};
  bool failed = false;
  bool tested = false;
  for (const Checked& checked : all) {
    if (!checked.error.empty()) {
      fmt::print(stderr, "convfuzz: {}\n", checked.error);
      json["errors"].push_back({{"file", checked.file}, {"error", checked.error}});
      continue;
    }
    for (size_t i = 0; i < toolchains.size(); ++i) {
      const Outcome& outcome = checked.outcomes[i];
      failed = failed || outcome.failed();
      tested = tested || outcome.verdict != Verdict::unsupported;
      json["results"].push_back({{"file", checked.file},
                                 {"llvm", toolchains[i].label},
                                 {"verdict", name(outcome.verdict)},
                                 {"detail", outcome.summary()},
                                 {"executed", outcome.executed},
                                 {"flaky", outcome.rate < 1},
                                 {"rate", outcome.failed() ? outcome.rate : 0},
                                 {"seconds", outcome.seconds}});
    }
  }
  const bool unreadable = std::erase_if(all, [](const Checked& checked) { return !checked.error.empty(); }) > 0;
  if (options.json) {
    print_json(json);
  } else if (!all.empty()) {
    print_results(all, toolchains);
  }
  if (unreadable) return kBadInput;
  if (!tested) fmt::print(stderr, "convfuzz: nothing could be tested\n");
  return failed ? kBroken : tested ? kClean : kMachineFailed;
}

}  // namespace convfuzz::cli
