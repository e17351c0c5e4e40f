#include "corpus/finding.hpp"

#include <array>

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr int kFindingFormat = 1;

Verdict verdict_from(const std::string& text) {
  if (const auto verdict = parse_verdict(text)) return *verdict;
  throw InputError(fmt::format("'{}' is not a verdict", text));
}

}  // namespace

bool Cause::is_everyday(std::string_view operation) {
  constexpr std::array everyday{"add",    "cmp", "ext",    "farith", "itofp",   "logic",
                                "minmax", "mul", "select", "shift",  "shuffle", "trunc"};
  return has(everyday, operation);
}

std::string Cause::id() const {
  return digest(fmt::format("{}\n{}\n{}", name(arch), signature, fmt::join(operations, " "))).substr(0, 12);
}

std::string Finding::first_bad() const {
  const auto bad = std::ranges::find_if(versions, [](const auto& row) { return is_failure(row.second); });
  return bad == versions.end() ? "" : bad->first;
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
  Json record{{"format", kFindingFormat},
              {"id", finding.id},
              {"title", finding.title},
              {"verdict", name(finding.verdict)},
              {"arch", name(finding.cause.arch)},
              {"reproducer", "repro.ll"},
              {"versions", versions},
              {"first_bad", finding.first_bad()},
              {"first_fixed", finding.first_fixed()},
              {"fixed", finding.fixed},
              {"flaky", finding.rate < 1},
              {"rate", finding.rate},
              {"instructions", finding.instructions},
              {"configuration", finding.configuration},
              {"pass", finding.pass},
              {"stack", finding.stack},
              {"workaround", finding.workaround},
              {"witness", finding.witness},
              {"symptoms", finding.symptoms},
              {"signature", finding.cause.signature},
              {"operations", finding.cause.operations},
              {"aliases", finding.cause.aliases},
              {"traits", finding.traits},
              {"builds", finding.builds},
              {"timeout", finding.timeout},
              {"memory", finding.memory},
              {"found", finding.found}};
  if (!finding.cause.setting.empty()) record["setting"] = finding.cause.setting;
  if (!finding.cause.patterns.empty()) record["patterns"] = finding.cause.patterns;
  if (!finding.cause.other_patterns.empty()) record["other_patterns"] = finding.cause.other_patterns;
  return record;
}

Finding read_finding(const fs::path& folder) {
  const fs::path file = folder / "finding.json";
  const Json json = read_versioned(file, kFindingFormat);
  if (!fs::is_regular_file(folder / "repro.ll")) throw InputError(folder.string() + ": repro.ll is missing");
  try {
    // The folder's name is the id: a text from a file must never become a path.
    Finding finding{.id = folder.filename(), .title = json.at("title"), .verdict = verdict_from(json.at("verdict"))};
    for (const auto& [label, verdict] : json.at("versions").items()) finding.versions[label] = verdict_from(verdict);
    finding.cause.arch = json.at("arch") == name(Arch::x86) ? Arch::x86 : Arch::aarch64;
    const auto optional = [&](const char* key, auto& field) {
      if (json.contains(key)) json[key].get_to(field);
    };
    finding.cause.signature = "crash: " + finding.title;
    optional("signature", finding.cause.signature);
    optional("operations", finding.cause.operations);
    optional("aliases", finding.cause.aliases);
    optional("setting", finding.cause.setting);
    optional("patterns", finding.cause.patterns);
    optional("other_patterns", finding.cause.other_patterns);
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
    return finding;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace convfuzz
