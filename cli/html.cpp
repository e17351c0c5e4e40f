#include "cli/html.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/erase.hpp>

#include "cli/page/plots.hpp"
#include "cli/page/waiting.hpp"
#include "cli/summary.hpp"
#include "cli/sweep.hpp"
#include "cli/terminal.hpp"
#include "corpus/store/merge.hpp"
#include "kernel/lit.hpp"
#include "page_assets.hpp"
#include "support/error.hpp"
#include "support/markup.hpp"
#include "support/text.hpp"

namespace convfuzz::cli {
namespace {

using VersionColumns = std::set<std::string, ByVersion>;

constexpr size_t kLongestShownReproducer = size_t{32} << 10;

std::string with_thousands(int64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

/// It is open, and none of the bugs that convfuzz ships.
bool is_new(const Finding& finding) { return !finding.fixed && !finding.known; }

std::string page_totals(std::span<const Finding> findings, std::span<const Run> runs, const Tally& tally) {
  const auto fixed = std::ranges::count(findings, true, &Finding::fixed);
  double seconds = 0;
  for (const Run& run : runs) seconds += run.seconds;
  const std::pair<const char*, std::string> totals[] = {
      {"open findings", with_thousands(std::ssize(findings) - fixed)},
      {"new of those", with_thousands(std::ranges::count_if(findings, is_new))},
      {"fixed", with_thousands(fixed)},
      {"cases", with_thousands(tally.cases)},
      {"tiles", with_thousands(tally.tiles)},
      {"compiles", with_thousands(tally.compiles)},
      {"executed", with_thousands(tally.executed)},
      {"campaigns", with_thousands(std::ssize(runs))},
      {"fuzzed for", rough_duration(seconds)}};
  std::string html = R"(<dl class="totals">)";
  for (const auto& [label, value] : totals) html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", label, value);
  return html + "</dl>\n";
}

std::string page_warnings(const Store& store, std::span<const Finding> findings, std::span<const Run> runs,
                          const Tally& tally) {
  std::string html;
  const auto warn = [&](const std::string& text) { html += fmt::format("<p class=\"warning\">{}</p>\n", text); };
  if (const auto missing = missing_shards(runs); !missing.empty())
    warn(fmt::format("Missing shards: {}.", fmt::join(missing, ", ")));
  if (const auto open = std::ranges::count(runs, false, &Run::finished))
    warn(fmt::format("Campaigns still running, or killed: {}.", open));
  if (const size_t waiting = list_folder(store.pending()).size(); waiting > 0)
    warn(fmt::format(R"(<a href="#waiting">Suspected failures that wait for the next campaign</a>: {}.)", waiting));
  if (const std::string hint = hint_for_names(findings); !hint.empty()) warn(html_text(trim(hint)) + ".");
  if (tally.machine_errors > 0)
    warn(fmt::format("Failures of the machine, which are not findings: {}.", tally.machine_errors));
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : tally.not_run)
    reasons.push_back(fmt::format("{} since {}", with_thousands(count), html_text(NotRun{reason}.text())));
  if (!reasons.empty()) warn(fmt::format("Compiled and not run: {}.", fmt::join(reasons, "; ")));
  if (tally.invalid > 0)
    warn(fmt::format("Generated kernels that LLVM refused, a bug in convfuzz: {}.", tally.invalid));
  return html;
}

std::string sources_table(const Tally& tally) {
  if (tally.sources.empty()) return {};
  std::string html = R"(<h2>Sources</h2><table id="sources"><tr><th>Source<th>Kernels<th>Seconds<th>Findings)";
  for (const auto& [name, source] : tally.sources) {
    html += fmt::format("<tr><td>{}<td>{}<td>{:.0f}<td>{}", html_text(name), with_thousands(source.kernels),
                        source.seconds, source.findings);
  }
  html += "</table>";
  for (const std::string& sentence : describe_sweep(tally)) html += fmt::format("<p>{}", html_text(sentence));
  return html;
}

std::set<std::string_view> failing_verdicts(const Finding& finding) {
  std::set<std::string_view> verdicts{name(finding.verdict)};
  for (const auto& [version, verdict] : finding.versions) {
    if (is_failure(verdict)) verdicts.insert(name(verdict));
  }
  return verdicts;
}

std::string page_filters(std::span<const Finding> findings) {
  std::set<std::string_view> arches;
  std::set<std::string_view> verdicts;
  for (const Finding& finding : findings) {
    arches.insert(name(finding.arch));
    verdicts.merge(failing_verdicts(finding));
  }
  const auto menu = [](const char* label, const char* id, const std::set<std::string_view>& choices) {
    std::string html = fmt::format(R"(<label>{} <select id="{}"><option value="">all</option>)", label, id);
    for (const std::string_view choice : choices) html += fmt::format("<option>{}</option>", choice);
    return html + "</select></label>";
  };
  return fmt::format(R"(<div id="filters" hidden>{}{}<label>Search <input id="search" type="search"></label>)"
                     R"(<label><input id="hide-known" type="checkbox"> Hide known</label>)"
                     R"(<span id="shown" class="faint" role="status"></span></div>)",
                     menu("Architecture", "arch", arches), menu("Verdict", "verdict", verdicts));
}

std::string shown_reproducer(const fs::path& file) {
  try {
    const std::string text = read_file(file);
    return text.size() <= kLongestShownReproducer
               ? text
               : text.substr(0, kLongestShownReproducer) + "\n; The rest is in the store.";
  } catch (const InputError& error) {
    return fmt::format("; {}", error.what());
  }
}

std::string finding_detail(const Store& store, const Finding& finding) {
  std::string html = fmt::format(R"(<div class="detail"><h3>{0}</h3><a href="#f-{1}">findings/{1}</a>)",
                                 html_text(finding.title), html_text(finding.id));
  if (const std::string bad = finding.regressed_in(); !bad.empty()) html += ", began in " + html_text(bad);
  if (const std::string good = finding.first_fixed(); !good.empty()) html += ", passes from " + html_text(good);
  if (finding.rate < 1) html += fmt::format(", flaky: it fails {:.0f}% of the time", finding.rate * 100);
  const auto section = [&](const std::string& heading, const std::string& text) {
    if (!text.empty()) html += fmt::format("<div><h3>{}</h3><pre>{}</pre></div>", html_text(heading), html_text(text));
  };
  std::string symptoms;
  for (const auto& [version, verdict] : finding.versions) {
    const auto symptom = finding.symptoms.find(version);
    if (symptom != finding.symptoms.end()) symptoms += fmt::format("{}: {}\n", version, symptom->second);
  }
  if (finding.known) section("Known", finding.known->file + " " + finding.known->url);
  section("Suspects", finding.suspects.empty() ? finding.suspects_note
                                               : fmt::format("{}", fmt::join(suspects_in_words(finding), "\n")));
  if (finding.cpus)
    section("CPUs that it hits",
            finding.cpus->empty() ? "None with default flags." : fmt::format("{}", fmt::join(*finding.cpus, " ")));
  section("CPUs that were not tried", fmt::format("{}", fmt::join(finding.untried_cpus, " ")));
  section("Pass", finding.pass);
  section("Inputs and results", finding.evidence.lanes);
  html += R"(<div class="sides">)";
  section("Wrong assembly", finding.evidence.bad);
  section("Right assembly, from " + finding.evidence.good_from, finding.evidence.good);
  html += "</div>";
  section("Error", finding.evidence.error);
  section("Command", command_line(finding.configuration, "repro.ll"));
  section("Symptoms", symptoms);
  section("Stack", fmt::format("{}", fmt::join(finding.stack, "\n")));
  section("The same IR gives the right result", finding.witness);
  section("Why it is not proven", finding.proven ? "" : finding.doubt);
  section("Workaround", finding.workaround.empty() ? "None was found." : finding.workaround);
  section("repro.ll", shown_reproducer(store.folder(finding.id) / "repro.ll"));
  return html + "</div>";
}

std::string finding_row(const Finding& finding, const VersionColumns& columns, const Tally& tally) {
  const auto hits = tally.hits.find(finding.id);
  std::string html = fmt::format(
      R"(<summary class="row"><span>{1}{0}</span><span>{4}</span><span>{2}</span><span>{5}</span><span>{3}</span>)",
      html_text(finding.title),
      fmt::format("<b>{}</b> {}",
                  finding.fixed   ? "fixed"
                  : finding.known ? "known"
                                  : "new",
                  finding.ordinary ? "<i>ordinary</i> " : ""),
      name(finding.arch), with_thousands(hits == tally.hits.end() ? 1 : std::max<int64_t>(1, hits->second)),
      html_text(finding.suspects.empty() ? "" : boost::erase_first_copy(suspects_in_words(finding).front(), "llvm::")),
      finding.cpus ? std::to_string(finding.cpus->size()) : "");
  for (const std::string& version : columns) {
    const auto tried = finding.versions.find(version);
    if (tried == finding.versions.end()) {
      html += R"(<span title="not tried"></span>)";
    } else {
      const char* verdict = name(tried->second);
      html += fmt::format(R"(<span class="{0}" title="{0}">{1}</span>)", verdict,
                          tried->second == Verdict::unsupported ? "n/a" : verdict);
    }
  }
  return html + "</summary>";
}

std::string findings_grid(const Store& store, std::span<const Finding> findings, const Tally& tally) {
  if (findings.empty()) return "<p>No findings.</p>";
  VersionColumns columns;
  for (const Finding& finding : findings) {
    for (const auto& [version, verdict] : finding.versions) columns.insert(version);
  }

  std::string html = page_filters(findings);
  html +=
      R"(<div id="grid"><div class="row heading"><span>New first, and then by harm</span><span>Suspect</span><span>Arch</span><span>CPUs</span><span>Hits</span>)";
  for (const std::string& version : columns) html += fmt::format("<span>{}</span>", html_text(version));
  html += "</div>\n";
  for (const bool wants_new : {true, false}) {
    for (const Finding& finding : findings) {
      if (is_new(finding) != wants_new) continue;
      html += fmt::format(
          "<details class=\"finding\" id=\"f-{}\" data-arch=\"{}\" data-verdicts=\"{}\"{}>{}{}</details>\n",
          html_text(finding.id), name(finding.arch), fmt::join(failing_verdicts(finding), " "),
          finding.known ? " data-known" : "", finding_row(finding, columns, tally), finding_detail(store, finding));
    }
  }
  return html + fmt::format(R"(</div><button id="more" hidden>Show more</button><script>{}</script>)", kPageScript);
}

}  // namespace

std::string render_html(const Store& store, std::span<const Finding> findings, std::span<const Run> runs,
                        const Tally& tally) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>convfuzz: {0}</title><style>{1}</style></head>
<body><h1>convfuzz <span class="faint">{0}</span></h1>
{2}{3}<h2>Findings</h2>
{7}
{9}
<h2>Campaigns</h2>
<div class="plots">{4}{5}{6}</div>
{8}
</body></html>
)",
                     html_text(fs::weakly_canonical(store.root()).filename().string()), kPageStyle,
                     page_totals(findings, runs, tally), page_warnings(store, findings, runs, tally),
                     coverage_plot(runs), findings_plot(findings, runs), time_plot(tally),
                     findings_grid(store, findings, tally), sources_table(tally), waiting_table(store));
}

}  // namespace convfuzz::cli
