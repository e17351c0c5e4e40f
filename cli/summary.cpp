#include "cli/summary.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "cli/html.hpp"
#include "cli/sweep.hpp"
#include "support/text.hpp"
#include "triage/blame/suspect.hpp"

namespace convfuzz::cli {
namespace {

int64_t hits_of(const Finding& finding, const Tally& tally) {
  const auto hits = tally.hits.find(finding.id);
  return hits == tally.hits.end() ? 1 : std::max<int64_t>(hits->second, 1);
}

std::string status_text(const Standing& standing) {
  const Run& run = standing.run;
  const auto& time = run.tally.time;
  const double all = std::accumulate(time.begin(), time.end(), 1e-9) / 100;
  const std::string guide = run.blocks > 0 ? fmt::format("{} blocks", run.blocks) : "no breakpoints: guided by opcodes";
  const auto seconds = static_cast<int64_t>(run.seconds);
  return fmt::format(
      "{}:{:02} {} new findings, {} waiting, {} cases, {} tiles, {:.0f} compiles/s, {}, corpus {} | gen {:.0f}% llvm "
      "{:.0f}% exec "
      "{:.0f}% "
      "timeouts {:.0f}% min {:.0f}%",
      seconds / 60, seconds % 60, standing.new_findings.size(), standing.pending, run.tally.cases, run.tally.tiles,
      static_cast<double>(run.tally.compiles) / std::max(run.seconds, 0.1), run.tally.compiles > 0 ? guide : "starting",
      standing.corpus, time[Tally::generating] / all, time[Tally::llvm] / all, time[Tally::executing] / all,
      time[Tally::timeouts] / all, time[Tally::minimizing] / all);
}

}  // namespace

Json finding_json(const Finding& finding, const fs::path& folder) {
  const Json record = to_record(finding);
  Json json;
  for (const char* key : {"id",        "title",        "verdict",      "arch",        "reproducer", "versions",
                          "first_bad", "first_fixed",  "fixed",        "flaky",       "rate",       "instructions",
                          "pass",      "workaround",   "regressed_in", "dag_combine", "suspects",   "suspects_note",
                          "cpus",      "cpus_untried", "ordinary",     "known"}) {
    json[key] = record[key];
  }
  if (finding.verdict == Verdict::wrong) json.update({{"proven", finding.proven}, {"detail", finding.doubt}});
  if (finding.cut_out) json["cut_out"] = true;
  json["reproducer"] = fs::absolute(folder / "repro.ll").lexically_normal();
  return json;
}

std::vector<std::string> suspects_in_words(const Finding& finding) {
  std::vector<std::string> all;
  for (const std::string& suspect : finding.suspects) {
    if (std::string words = suspect_in_words(suspect); !has(all, words)) all.push_back(std::move(words));
  }
  return all;
}

std::string hint_for_names(std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    if (std::ranges::any_of(finding.suspects, is_address) && contains(finding.suspects_note, "toolchains install"))
      return fmt::format("Some suspects have no name, since {}\n", finding.suspects_note);
  }
  return {};
}

std::string diagnosis(const Finding& finding, std::string_view indent) {
  constexpr size_t most_cpus = 8;
  std::string text;
  const auto line = [&](const char* label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{}{}: {}\n", indent, label, trim(value));
  };
  line("Pass", finding.pass);
  line(finding.suspects.empty() ? "No suspects" : "Suspects",
       finding.suspects.empty() ? finding.suspects_note
                                : fmt::format("{}", fmt::join(suspects_in_words(finding), ", ")));
  if (const auto& cpus = finding.cpus)
    line("CPUs", cpus->empty() ? "none with default flags" : list_some(*cpus, most_cpus));
  line("CPUs not tried", list_some(finding.untried_cpus, most_cpus / 2));
  if (finding.known) line("Known", finding.known->file + " " + finding.known->url);
  return text;
}

Json summary_json(const Store& store, const Overview& overview, const Tally& tally, double seconds) {
  Json json = tally;
  for (const char* internal : {"hits", "swept", "compared", "differing", "grown"}) json.erase(internal);
  json["sweep"] = sweep_json(tally);
  json["seconds"] = seconds;
  json["damaged"] = store.damaged();
  json["corpus"] = list_folder(store.corpus()).size();
  json["pending"] = list_folder(store.pending()).size();
  json["findings"] = Json::array();
  for (const Finding& finding : overview.findings) {
    Json& entry = json["findings"].emplace_back(finding_json(finding, finding.folder));
    entry["count"] = hits_of(finding, tally);
    entry["joined"] = overview.joined.contains(finding.id) ? Json(overview.joined.at(finding.id)) : Json::array();
  }
  return json;
}

void print_findings(const Store& store, const Overview& overview, const Tally& tally) {
  const std::vector<Finding>& findings = overview.findings;
  std::vector<std::vector<std::string>> rows{{"ID", "VERDICT", "SEEN", "CPUS", "BEGAN IN", "FIXED IN", "TITLE"}};
  for (const Finding& finding : findings) {
    std::string note = finding.fixed ? " (fixed)" : finding.rate < 1 ? " (flaky)" : "";
    if (const auto joined = overview.joined.find(finding.id); joined != overview.joined.end())
      note += fmt::format(" (+{} joined)", joined->second.size());
    if (!finding.suspects.empty()) note += fmt::format(" [{}]", suspect_in_words(finding.suspects.front()));
    if (finding.known) note += fmt::format(" (known: {})", finding.known->file);
    rows.push_back({finding.id, painted(finding.verdict), std::to_string(hits_of(finding, tally)),
                    finding.cpus ? std::to_string(finding.cpus->size()) : "", finding.regressed_in(),
                    finding.first_fixed(), finding.title + note});
  }
  if (!findings.empty()) print_table(rows);
  fmt::print("{}", hint_for_names(findings));
  for (const std::string& sentence : describe_sweep(tally)) fmt::print("{}\n", sentence);
  fmt::print("{}; {} in {}\n", describe(tally), counted(findings.size(), "finding"),
             (store.root() / "findings").string());
  if (const size_t waiting = list_folder(store.pending()).size(); waiting > 0)
    fmt::print("{} in {}, for the next campaign\n", counted(waiting, "suspected failure"), store.pending().string());
}

std::string describe(const Tally& tally) {
  std::string text = fmt::format("{} cases, {} tiles, {} compiles, {} executed, {} compiled only", tally.cases,
                                 tally.tiles, tally.compiles, tally.executed, tally.compiled_only);
  if (!tally.not_run.empty()) text += fmt::format(" ({})", describe(tally.not_run));
  if (tally.failures > 0) text += fmt::format(", {} met", counted(tally.failures, "failure"));
  if (tally.failing_in_both > 0) text += fmt::format(" ({} on the old toolchain too)", tally.failing_in_both);
  if (tally.machine_errors > 0) text += fmt::format(", {} lost to the machine", tally.machine_errors);
  if (tally.invalid + tally.unblamed > 0) {
    text += fmt::format(", {} invalid and {} unexplained (bugs in convfuzz, kept in convfuzz-bugs/)", tally.invalid,
                        tally.unblamed);
  }
  return text;
}

std::string describe(const Reach& reach) {
  return fmt::format("{}% of it ran{}{}{}", static_cast<int>(reach.share * 100),
                     reach.in_parts >= 0.01
                         ? fmt::format(", and {}% more only in pieces", static_cast<int>(reach.in_parts * 100))
                         : "",
                     reach.left_out.empty() ? "" : "; left out: ", reach.left_out);
}

std::function<void(const Standing&)> campaign_watcher(StatusLine& status) {
  return [&status, announced = size_t{0}](const Standing& standing) mutable {
    for (; announced < standing.new_findings.size(); ++announced) {
      const Finding& finding = standing.new_findings[announced];
      status.announce(fmt::format("found {} after {:.0f} s: {} ({})", finding.id, standing.run.seconds, finding.title,
                                  describe(finding.versions)));
    }
    status.show(status_text(standing));
  };
}

std::string shortfall_of(const Tally& tally) {
  if (tally.compiles == 0) return "nothing could be tested";
  const NotRun gravest{tally.not_run.empty() ? NotRun::Reason::not_compiled : tally.not_run.rbegin()->first};
  return gravest.is_machines_fault() ? "code that should have run could not: " + gravest.text() : "";
}

ExitCode unless_damaged(const Store& store) {
  if (store.damaged().empty()) return kClean;
  fmt::print(stderr, "convfuzz: {} is damaged, in {} places\n", store.root().string(), store.damaged().size());
  return kBadInput;
}

ExitCode show_store(const Store& store, bool json, const std::string& html) {
  const Overview overview(store);
  const std::vector<Finding>& findings = overview.findings;
  const std::vector<Run> runs = store.runs();
  const Tally tally = overview.total(runs);
  const std::vector<std::string> missing = missing_shards(runs);
  if (!html.empty()) write_file(html, render_html(store, findings, runs, tally));
  if (!missing.empty()) fmt::print(stderr, "convfuzz: there is no run of shard {}\n", fmt::join(missing, ", "));
  if (json) {
    const auto add_seconds = [](double sum, const Run& run) { return sum + run.seconds; };
    Json summary = summary_json(store, overview, tally, std::accumulate(runs.begin(), runs.end(), 0.0, add_seconds));
    summary["missing_shards"] = missing;
    print_json(summary);
  } else {
    print_findings(store, overview, tally);
  }
  return std::ranges::all_of(findings, &Finding::fixed) ? unless_damaged(store) : kBroken;
}

}  // namespace convfuzz::cli
