#include "corpus/store/finding.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "kernel/ordinary.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr int kFindingFormat = 1;
constexpr std::pair<const char*, std::string Evidence::*> kEvidenceFields[] = {
    {"build", &Evidence::build},   {"error", &Evidence::error},    {"lanes", &Evidence::lanes},
    {"bad", &Evidence::bad},       {"good", &Evidence::good},      {"good_from", &Evidence::good_from},
    {"kernel", &Evidence::kernel}, {"program", &Evidence::program}};

void read_diagnosis(const Json& json, Finding& finding) {
  const auto is_set = [&](const char* key) { return json.contains(key) && !json[key].is_null(); };
  if (is_set("dag_combine")) finding.dag_combine = json["dag_combine"].get<int>();
  if (is_set("suspects")) json["suspects"].get_to(finding.suspects);
  finding.suspects_note = json.value("suspects_note", "");
  if (is_set("cpus")) finding.cpus = json["cpus"].get<std::vector<std::string>>();
  if (is_set("cpus_untried")) json["cpus_untried"].get_to(finding.untried_cpus);
  // Earlier releases did not note it.
  finding.ordinary = is_set("ordinary")
                         ? json["ordinary"].get<bool>()
                         : (finding.cpus ? !finding.cpus->empty() : is_ordinary(finding.configuration)) &&
                               is_ordinary(ir::parse_module(read_text(finding.folder / "repro.ll")));
  if (is_set("known")) finding.known = KnownBug{json["known"].at("file"), json["known"].at("url")};
  if (is_set("blame")) {
    finding.blame.library = json["blame"].at("library");
    for (const std::string& block : split(json["blame"].at("blocks").get<std::string>()))
      finding.blame.blocks.push_back(parse_integer(block).value());
    std::ranges::sort(finding.blame.blocks);
  }
  for (const auto& [key, field] : kEvidenceFields)
    finding.evidence.*field = is_set("evidence") ? json["evidence"].value(key, "") : "";
}

Verdict verdict_from(const std::string& text) {
  if (const auto verdict = parse_verdict(text)) return *verdict;
  throw InputError(fmt::format("'{}' is not a verdict", text));
}

Arch arch_from(const std::string& text) {
  const auto found = std::ranges::find(architectures(), text, &Architecture::name);
  if (found == architectures().end()) throw InputError(fmt::format("'{}' is not an architecture", text));
  return found->id;
}

}  // namespace

bool Finding::needs_running() const {
  return verdict == Verdict::wrong ||
         std::ranges::any_of(versions, [](const auto& row) { return row.second == Verdict::wrong; });
}

bool Finding::passes_anywhere() const {
  return std::ranges::any_of(versions, [](const auto& row) { return row.second == Verdict::ok; });
}

std::string Finding::first_bad() const {
  const auto bad = std::ranges::find_if(versions, [](const auto& row) { return is_failure(row.second); });
  return bad == versions.end() ? "" : bad->first;
}

std::string Finding::regressed_in() const {
  const auto symptom_of = [&](const std::string& label) {
    const Verdict seen = versions.at(label);
    const bool has_message = seen == Verdict::fatal && symptoms.contains(label);
    return std::pair(is_endless(seen) ? Verdict::hang : seen, has_message ? symptoms.at(label) : "");
  };
  std::string first;
  for (const auto& [label, seen] : versions | std::views::reverse) {
    if (seen == Verdict::unsupported || (seen == Verdict::ok && first.empty())) continue;
    if (seen == Verdict::ok) return first;
    if (!first.empty() && symptom_of(label) != symptom_of(first)) break;
    first = label;
  }
  return {};
}

void sort_by_harm(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    const bool is_odd = finding.cpus && finding.cpus->empty();
    return std::tuple(finding.fixed, !finding.ordinary, is_odd, finding.verdict != Verdict::wrong,
                      finding.regressed_in().empty(), finding.cpus ? -std::ssize(*finding.cpus) : 0, -finding.found);
  });
}

std::string Finding::first_fixed() const {
  std::string fixed_in;
  for (auto row = versions.rbegin(); row != versions.rend(); ++row) {
    if (is_failure(row->second)) return fixed_in;
    if (row->second == Verdict::ok) fixed_in = row->first;
  }
  return {};
}

Json to_record(const Finding& finding) {
  Json versions = Json::object();
  for (const auto& [label, verdict] : finding.versions) versions[label] = name(verdict);
  std::set<std::string> aliases;
  for (const Signature& alias : finding.aliases) aliases.insert(to_text(alias));
  Json record{{"format", kFindingFormat},
              {"id", finding.id},
              {"title", finding.title},
              {"verdict", name(finding.verdict)},
              {"arch", name(finding.arch)},
              {"reproducer", "repro.ll"},
              {"versions", versions},
              {"first_bad", finding.first_bad()},
              {"first_fixed", finding.first_fixed()},
              {"regressed_in", finding.regressed_in()},
              {"fixed", finding.fixed},
              {"flaky", finding.rate < 1},
              {"rate", finding.rate},
              {"instructions", finding.instructions},
              {"configuration", finding.configuration},
              {"pass", finding.pass},
              {"dag_combine", finding.dag_combine ? Json(*finding.dag_combine) : Json()},
              {"suspects", finding.suspects},
              {"suspects_note", finding.suspects_note},
              {"cpus", finding.cpus ? Json(*finding.cpus) : Json()},
              {"cpus_untried", finding.untried_cpus},
              {"ordinary", finding.ordinary},
              {"known", finding.known ? Json{{"file", finding.known->file}, {"url", finding.known->url}} : Json()},
              {"stack", finding.stack},
              {"workaround", finding.workaround},
              {"witness", finding.witness},
              {"symptoms", finding.symptoms},
              {"signature", to_text(finding.signature)},
              {"aliases", aliases},
              {"traits", finding.traits},
              {"builds", finding.builds},
              {"timeout", finding.timeout},
              {"memory", finding.memory},
              {"found", finding.found}};
  if (finding.verdict == Verdict::wrong) record.update({{"proven", finding.proven}, {"detail", finding.doubt}});
  if (!finding.blame.blocks.empty())
    record["blame"] = {{"library", finding.blame.library},
                       {"blocks", fmt::format("{}", fmt::join(finding.blame.blocks, " "))}};
  for (const auto& [key, field] : kEvidenceFields) {
    if (!(finding.evidence.*field).empty()) record["evidence"][key] = finding.evidence.*field;
  }
  if (finding.cut_out) record["cut_out"] = true;
  if (finding.traps) record["traps"] = true;
  if (finding.first_id != finding.id && !finding.first_id.empty()) record["first_id"] = finding.first_id;
  if (finding.is_joined) record["joined_to"] = finding.joined_to;
  return record;
}

Finding read_finding(const fs::path& folder) {
  const fs::path file = folder / "finding.json";
  const Json json = read_versioned(file, kFindingFormat);
  std::error_code missing;
  if (fs::file_size(folder / "repro.ll", missing) == 0 || missing)
    throw InputError(folder.string() + ": repro.ll is missing or empty");
  try {
    // The folder's name is the id: a text from a file must never become a path.
    Finding finding{.id = folder.filename(),
                    .first_id = folder.filename(),
                    .folder = folder,
                    .title = json.at("title"),
                    .verdict = verdict_from(json.at("verdict"))};
    for (const auto& [label, verdict] : json.at("versions").items()) finding.versions[label] = verdict_from(verdict);
    finding.arch = arch_from(json.at("arch"));
    finding.configuration.triple = default_triple(finding.arch);
    const auto optional = [&](const char* key, auto& field) {
      if (json.contains(key)) json[key].get_to(field);
    };
    finding.signature = signature_from(json.value("signature", "crash: " + finding.title));
    for (const Json& alias : json.value("aliases", Json::array())) finding.aliases.insert(signature_from(alias));
    if (finding.verdict == Verdict::wrong) finding.doubt = "it was stored by a release that did not record proofs";
    optional("proven", finding.proven);
    optional("detail", finding.doubt);
    optional("cut_out", finding.cut_out);
    optional("traps", finding.traps);
    optional("first_id", finding.first_id);
    optional("joined_to", finding.joined_to);
    if (finding.first_id.empty() || finding.first_id[0] == '.' || contains(finding.first_id, "/"))
      throw InputError("\"first_id\" is no id");
    optional("symptoms", finding.symptoms);
    optional("builds", finding.builds);
    optional("configuration", finding.configuration);
    optional("pass", finding.pass);
    optional("stack", finding.stack);
    optional("workaround", finding.workaround);
    optional("witness", finding.witness);
    optional("traits", finding.traits);
    optional("rate", finding.rate);
    optional("timeout", finding.timeout);
    optional("memory", finding.memory);
    optional("instructions", finding.instructions);
    optional("found", finding.found);
    optional("fixed", finding.fixed);
    read_diagnosis(json, finding);
    return finding;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

Cause cause_of(const Finding& stored) {
  Cause cause = cause_of({read_text(stored.folder / "repro.ll"), stored.configuration}, stored.signature);
  cause.aliases = stored.aliases;
  cause.blame = stored.blame;
  cause.known = stored.known.value_or(KnownBug()).file;
  return cause;
}

}  // namespace convfuzz
