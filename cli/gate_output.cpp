#include "cli/gate_output.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <ranges>
#include <sstream>

#include "cli/focus.hpp"
#include "cli/summary.hpp"
#include "cli/sweep.hpp"
#include "gate/remedies.hpp"
#include "support/markup.hpp"
#include "support/text.hpp"

namespace convfuzz::cli {
namespace {

constexpr std::pair<const char*, const char*> kSections[] = {{"regressed", "Regressed"},
                                                             {"warnings", "Lost instructions or speed"},
                                                             {"known", "Known failures"},
                                                             {"fixed", "Fixed"},
                                                             {"flaky", "Flaky"},
                                                             {"failing_in_both", "Failing in both"},
                                                             {"not_comparable", "Not comparable"}};
constexpr size_t kMostListed = 30;

std::string reason(const Comparison& c) {
  if (const Objection* regression = c.regression()) return regression->cause;
  if (!c.objections.empty() && c.objections.front().accepted) return c.objections.front().cause;
  const bool for_want_of_cpu = c.wants_cpu && c.change == Change::failing_in_both && c.to.verdict == Verdict::fatal;
  return explain(c.change, c.from, c.to) + (for_want_of_cpu ? fmt::format("; {}", kNameTheCpu) : "");
}

std::string with_remedy(const Objection& gap) { return fmt::format("{}. Remedy: {}", gap.cause, gap.remedy); }

/// What keeps the gate from passing is never cut short.
size_t most_listed(std::string_view section) { return section == "regressed" ? SIZE_MAX : kMostListed; }

/// Those with one cause stand together.
std::vector<const Comparison*> listed_under(const GateResult& result, std::string_view section) {
  std::vector<const Comparison*> listed;
  for (const Comparison& comparison : result.comparisons) {
    if (GateResult::section(comparison) == section) listed.push_back(&comparison);
  }
  std::ranges::stable_sort(listed, {}, &Comparison::finding);
  return listed;
}

/// Those whose code was to be run, and was not. The gravest reasons come first.
std::vector<std::pair<const Comparison*, NotRun>> left_unrun(const GateResult& result) {
  std::vector<std::pair<const Comparison*, NotRun>> listed;
  for (const Comparison& comparison : result.comparisons) {
    if (const auto why = comparison.not_run(); why && why->was_wanted()) listed.emplace_back(&comparison, *why);
  }
  std::ranges::stable_sort(listed, std::greater{}, [](const auto& entry) { return entry.second.reason; });
  return listed;
}

bool ran_a_strip(const Comparison& c) { return !c.strip.empty() && c.from.executed && c.to.executed; }

std::string verdict_of(const GateResult& result) {
  const size_t regressed = listed_under(result, "regressed").size();
  const auto gaps = std::ranges::count_if(result.comparisons, [](const Comparison& c) { return c.gap() != nullptr; });
  std::vector<std::string> parts;
  if (regressed > 0) parts.push_back(fmt::format("{} regressed", regressed));
  if (gaps > 0) parts.push_back(fmt::format("{} not checked", gaps));
  if (!result.remarks.errors.empty()) parts.emplace_back("incomplete, for input that could not be used");
  if (!result.stopped.empty()) parts.push_back("stopped early: " + result.stopped);
  if (parts.empty()) return result.shortfall().empty() ? "no regression" : result.shortfall();
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string headline(const GateResult& result) {
  std::string more;
  if (result.generated() > 0)
    more = fmt::format("; {} generated, with {} of their code", result.generated(),
                       counted(result.fuzzed->executed, "run"));
  if (result.fuzzed && result.fuzzed->failing_in_both > 0)
    more += fmt::format("; {} on both sides", counted(result.fuzzed->failing_in_both, "failure"));
  if (result.review && result.review->is_patch)
    more += fmt::format("; {} of {} compiled differently, {} to longer code", result.fuzzed->differing,
                        result.fuzzed->compared, result.fuzzed->grown);
  if (const auto strips = std::ranges::count_if(result.comparisons, ran_a_strip); strips > 0)
    more = fmt::format(", {} of them on a strip{}", strips, more);
  if (const NotRunCounts counts = result.not_run(); !counts.empty()) more += "; not run: " + describe(counts);
  return fmt::format("LLVM {} to {}: {} ({} compared, {} also run{})", result.from, result.to, verdict_of(result),
                     result.compared(), result.executed(), more);
}

/// What did not run of an input that passes all the same, or nothing.
std::string unrun_part(const Comparison& c) {
  const auto reach = c.reach();
  return reach && reach->share < 1 && !c.not_run() && c.objections.empty() ? describe(*reach) : "";
}

/// Lists of plain lines, each with its heading.
std::vector<std::pair<std::string, std::vector<std::string>>> caveats(const GateResult& result) {
  std::vector<std::string> unrun, partly, unchecked, unusable, mishaps;
  for (const Comparison& c : result.comparisons) {
    if (const Objection* gap = c.gap()) unchecked.push_back(fmt::format("{}: {}", c.label(), with_remedy(*gap)));
    if (const std::string part = unrun_part(c); !part.empty()) partly.push_back(fmt::format("{}: {}", c.label(), part));
  }
  for (const auto& [comparison, why] : left_unrun(result)) {
    if (comparison->objections.empty()) unrun.push_back(fmt::format("{}: {}", comparison->label(), why.text()));
  }
  for (const Remarks::Error& error : result.remarks.errors) unusable.push_back(error.message);
  for (const Remarks::Error& error : result.mishaps) mishaps.push_back(error.message);
  std::vector<std::pair<std::string, std::vector<std::string>>> all;
  const auto add = [&](const char* heading, std::vector<std::string> items, size_t most) {
    const size_t count = items.size();
    if (count > most) {
      items.resize(most);
      items.push_back(fmt::format("and {} more", count - most));
    }
    if (count > 0) all.emplace_back(fmt::format("{} ({})", heading, count), std::move(items));
  };
  if (const auto& review = result.review)
    add(review->functions.front().changed > 0 ? "Changed functions" : "Focus", describe_focus(review->functions),
        kMostListed);
  add("Warning: compiled, and not run", unrun, kMostListed);
  add("Run only in part", partly, SIZE_MAX);
  add("Not checked; mend these, or accept them with --known FILE --write-known", unchecked, SIZE_MAX);
  add("Could not be used", unusable, kMostListed);
  add("The machine or a toolchain failed", mishaps, kMostListed);
  return all;
}

std::span<const Growth> grown_in(const GateResult& result) {
  return result.review ? result.review->grown : std::span<const Growth>();
}

std::string growth_heading(const Growth& growth) {
  return fmt::format("Its code grew from {} to {} instructions", growth.before, growth.after);
}

std::string began_in(const Finding& finding) {
  return finding.regressed_in().empty() ? finding.first_bad() : finding.regressed_in();
}

fs::path finding_folder(const GateResult& result, const std::string& id) { return result.store / "findings" / id; }

/// XML 1.0 has no way to write control characters, U+FFFE, U+FFFF or broken UTF-8.
std::string xml_safe(const std::string& text) {
  std::string safe = Json::parse(to_text(text));
  std::ranges::replace_if(
      safe, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  for (const char* forbidden : {"\uFFFE", "\uFFFF"}) boost::replace_all(safe, forbidden, "\uFFFD");
  return safe;
}

Json reach_json(const Reach& reach) {
  return {{"share_run", reach.share}, {"share_in_parts", reach.in_parts}, {"left_out", reach.left_out}};
}

Json comparison_json(const GateResult& result, const Comparison& c) {
  Json json{{"file", c.file},           {"from", name(c.from.verdict)}, {"to", name(c.to.verdict)},
            {"change", name(c.change)}, {"detail", reason(c)},          {"cpu", cpu_name(c.cpu)}};
  if (c.line != 0) json["run_line"] = c.line;
  if (c.to.verdict == Verdict::wrong || c.to.obstacle == Obstacle::unblamed) json["proven"] = c.to.proven;
  if (const auto reach = c.reach()) json.update(reach_json(*reach));
  if (c.finding.empty()) return json;
  json["finding"] = c.finding;
  json["reproducer"] = fs::absolute(finding_folder(result, c.finding) / "repro.ll");
  return json;
}

}  // namespace

Json gate_json(const GateResult& result) {
  Json json{{"from", result.from},
            {"to", result.to},
            {"compared", result.compared()},
            {"executed", result.executed()},
            {"generated", result.generated()},
            {"not_run", to_record(result.not_run())},
            {"not_executed", Json::array()}};
  json.update(remarks_json(result.remarks));
  if (result.fuzzed) {
    json["sources"] = Json(*result.fuzzed)["sources"];
    json["sweep"] = sweep_json(*result.fuzzed);
    json["fuzzed"] = {{"failures", result.fuzzed->failures}, {"failing_in_both", result.fuzzed->failing_in_both}};
  }
  if (result.review) json["focus"] = focus_json(result.review->functions);
  if (result.review && result.review->is_patch) {
    json["fuzzed"].update({{"compared", result.fuzzed->compared},
                           {"differing", result.fuzzed->differing},
                           {"grown", result.fuzzed->grown}});
    json["grown"] = Json::array();
    for (const auto& [test, before, after] : result.review->grown)
      json["grown"].push_back({{"ir", test}, {"from", before}, {"to", after}});
  }
  for (const auto& [comparison, why] : left_unrun(result))
    json["not_executed"].push_back({{"file", comparison->file},
                                    {"not_run", why.text()},
                                    {"not_run_kind", name(why.reason)},
                                    {"error", why.is_error()}});
  json["called"] = Json::array();
  json["strips"] = Json::array();
  json["not_checked"] = Json::array();
  for (const Comparison& comparison : result.comparisons) {
    if (ran_a_strip(comparison)) json["strips"].push_back({{"file", comparison.file}, {"strip", comparison.strip}});
    if (const auto reach = comparison.reach(); reach && (comparison.from.executed || comparison.to.executed)) {
      json["called"].push_back({{"file", comparison.file}});
      json["called"].back().update(reach_json(*reach));
    }
    if (const Objection* gap = comparison.gap()) {
      json["not_checked"].push_back(comparison_json(result, comparison));
      json["not_checked"].back().update({{"kind", name(gap->trouble)}, {"cause", gap->cause}, {"remedy", gap->remedy}});
    }
  }
  for (const auto& [section, heading] : kSections) {
    Json& list = json[section] = Json::array();
    for (const Comparison* comparison : listed_under(result, section))
      list.push_back(comparison_json(result, *comparison));
  }
  json["mishaps"] = Json::array();
  for (const auto& [file, message] : result.mishaps) json["mishaps"].push_back({{"file", file}, {"error", message}});
  if (!result.stopped.empty()) json["stopped"] = result.stopped;
  json["stale"] = result.stale;
  json["findings"] = Json::array();
  for (const Finding& finding : result.findings)
    json["findings"].push_back(finding_json(finding, finding_folder(result, finding.id)));
  return json;
}

std::string gate_text(const GateResult& result, bool for_terminal) {
  const auto shown = [&](Verdict verdict) { return for_terminal ? painted(verdict) : name(verdict); };
  std::string text;
  for (const auto& [section, heading] : kSections) {
    const auto listed = listed_under(result, section);
    if (!listed.empty()) text += fmt::format("{} ({})\n", heading, listed.size());
    for (size_t i = 0; i < std::min(listed.size(), most_listed(section)); ++i) {
      const Comparison& c = *listed[i];
      text += fmt::format("  {}: {} -> {} for {}: {}{}\n", c.label(), shown(c.from.verdict), shown(c.to.verdict),
                          cpu_name(c.cpu), reason(c), c.finding.empty() ? "" : " [" + c.finding + "]");
    }
    if (listed.size() > most_listed(section)) text += fmt::format("  and {} more\n", listed.size() - kMostListed);
  }
  for (const Finding& finding : result.findings) {
    text += fmt::format("Cause {}: {}\n{}  began in {}; see {}\n", finding.id, finding.title, diagnosis(finding, "  "),
                        began_in(finding), (finding_folder(result, finding.id) / "report.md").string());
  }
  text += hint_for_names(result.findings);
  for (const Growth& growth : grown_in(result) | std::views::take(1))
    text += fmt::format("{}:\n  {}\n", growth_heading(growth), fmt::join(lines(trim(growth.test)), "\n  "));
  for (const auto& [heading, items] : caveats(result))
    text += fmt::format("{}\n  {}\n", heading, fmt::join(items, "\n  "));
  for (const std::string& entry : result.stale) text += fmt::format("Known, but has stopped failing: {}\n", entry);
  return text + headline(result) + "\n";
}

std::string gate_markdown(const GateResult& result) {
  std::string text = fmt::format("## {}\n", markdown_text(headline(result)));
  for (const auto& [section, heading] : kSections) {
    const auto listed = listed_under(result, section);
    if (!listed.empty())
      text += fmt::format("\n### {} ({})\n\n| Input | From | To | What | Cause |\n|---|---|---|---|---|\n", heading,
                          listed.size());
    for (size_t i = 0; i < std::min(listed.size(), most_listed(section)); ++i) {
      const Comparison& c = *listed[i];
      text += fmt::format("| {} | {} | {} | {} | {} |\n", markdown_text(c.label()), name(c.from.verdict),
                          name(c.to.verdict), markdown_text(reason(c)), c.finding);
    }
    if (listed.size() > most_listed(section)) text += fmt::format("\nAnd {} more.\n", listed.size() - kMostListed);
  }
  for (const Finding& finding : result.findings) {
    const std::string reproducer = read_text(finding_folder(result, finding.id) / "repro.ll");
    text += fmt::format("\n### Cause {}: {}\n\nBegan in {}: {}.\n\n{}{}", finding.id, markdown_text(finding.title),
                        markdown_text(began_in(finding)), markdown_text(describe(finding.versions)),
                        markdown_block(diagnosis(finding)) + "\n", markdown_block(reproducer.substr(0, 4000), "llvm"));
  }
  for (const Growth& growth : grown_in(result))
    text += fmt::format("\n### {}\n\n{}", growth_heading(growth), markdown_block(growth.test, "llvm"));
  for (const auto& [heading, items] : caveats(result)) {
    text += fmt::format("\n### {}\n\n", heading);
    for (const std::string& item : items) text += fmt::format("- {}\n", markdown_text(item));
  }
  if (!result.stale.empty()) text += "\n### Known failures that have stopped failing\n\n";
  for (const std::string& entry : result.stale) text += fmt::format("- {}\n", markdown_text(entry));
  return text;
}

std::string gate_junit(const GateResult& result) {
  namespace pt = boost::property_tree;
  pt::ptree document;
  pt::ptree& suite = document.add("testsuites.testsuite", "");
  std::map<std::string, size_t> counts;
  const auto add = [&](const std::string& label, const std::string& ending, const std::string& message,
                       const std::string& text = "") {
    pt::ptree& test = suite.add("testcase", "");
    test.put("<xmlattr>.classname", "convfuzz.gate");
    test.put("<xmlattr>.name", xml_safe(label));
    if (!ending.empty()) test.put(ending, xml_safe(text)).put("<xmlattr>.message", xml_safe(message));
    if (ending.empty() && !text.empty()) test.put("system-out", xml_safe(text));
    ++counts[ending];
  };
  for (const Comparison& c : result.comparisons) {
    const std::string message = fmt::format("{} -> {}: {}", name(c.from.verdict), name(c.to.verdict), reason(c));
    const NotRun why = c.not_run().value_or(NotRun());
    const std::string section = GateResult::section(c);
    if (section == "regressed") {
      add(c.label(), "failure", message,
          c.finding.empty() ? message : "Reproducer: " + (finding_folder(result, c.finding) / "repro.ll").string());
    } else if (const Objection* gap = c.gap()) {
      add(c.label(), "error", gap->cause, with_remedy(*gap));
    } else if (section == "known" || (c.change > Change::fixed && c.change < Change::lost_instruction)) {
      add(c.label(), "skipped", fmt::format("{}: {}", section, message));
    } else if (why.was_wanted()) {
      add(c.label(), "skipped", "not run: " + why.text());
    } else {
      add(c.label(), "", "", std::string(trim((c.change == Change::same ? "" : message + "\n") + unrun_part(c))));
    }
  }
  for (const auto* errors : {&result.remarks.errors, &result.mishaps}) {
    for (const auto& [file, message] : *errors) add(file, "error", message);
  }
  if (!result.stopped.empty() || (counts["error"] == 0 && !result.shortfall().empty()))
    add("gate", "error", result.shortfall());
  suite.put("system-out", xml_safe(gate_text(result, false)));
  suite.put("<xmlattr>.name", xml_safe(fmt::format("LLVM {} to {}", result.from, result.to)));
  suite.put("<xmlattr>.tests", suite.count("testcase"));
  suite.put("<xmlattr>.failures", counts["failure"]);
  suite.put("<xmlattr>.errors", counts["error"]);
  suite.put("<xmlattr>.skipped", counts["skipped"]);
  std::ostringstream text;
  pt::write_xml(text, document, pt::xml_writer_make_settings<std::string>(' ', 2));
  return text.str();
}

}  // namespace convfuzz::cli
