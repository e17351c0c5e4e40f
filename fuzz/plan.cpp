#include "fuzz/plan.hpp"

#include "generator/cases/generator.hpp"

namespace convfuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoverageFiles, blocks, seen, images)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, seconds, memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UserCode, target, ir, opt)

// CBOR, since a path need not be UTF-8.
std::string encode(const Assignment& assignment) {
  const Plan& plan = assignment.plan;
  const SourceSetup& setup = plan.setup;
  nlohmann::json json{{"store", plan.store.string()},
                      {"toolchains", plan.toolchains},
                      {"limits", plan.limits},
                      {"jobs", setup.jobs},
                      {"seconds", plan.seconds},
                      {"cases", plan.cases},
                      {"seed", plan.seed},
                      {"shard", setup.shard},
                      {"shards", setup.shards},
                      {"blind", plan.blind},
                      {"files", setup.files},
                      {"sources", plan.sources},
                      {"job", setup.job},
                      {"deadline", assignment.deadline},
                      {"resume", assignment.resume},
                      {"coverage", assignment.coverage},
                      {"changed", assignment.changed},
                      {"is_patch", plan.is_patch},
                      {"corpus", plan.corpus.string()}};
  if (plan.focus) json["focus"] = {plan.focus->toolchain, plan.focus->places};
  if (plan.baseline) json["baseline"] = *plan.baseline;
  for (const Case& seed : setup.seeds) json["seeds"].push_back(encode(seed));
  for (const Target& target : setup.targets) {
    const std::string fixed = target.fixed ? Json(*target.fixed).dump() : "";
    json["targets"].push_back(
        {target.arch, target.feature, fixed, target.global_isel, target.verify_machine_code, target.is_exact});
  }
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  return bytes;
}

Assignment decode_assignment(std::string_view text) {
  nlohmann::json json = nlohmann::json::from_cbor(text);
  Plan plan{.store = json["store"].get<std::string>(),
            .toolchains = json["toolchains"],
            .is_patch = json["is_patch"],
            .corpus = json["corpus"].get<std::string>(),
            .sources = json["sources"],
            .setup = {.files = json["files"],
                      .shard = json["shard"],
                      .shards = json["shards"],
                      .job = json["job"],
                      .jobs = json["jobs"]},
            .limits = json["limits"],
            .seconds = json["seconds"],
            .cases = json["cases"],
            .seed = json["seed"],
            .blind = json["blind"]};
  if (json.contains("baseline")) plan.baseline = json["baseline"].get<Toolchain>();
  if (json.contains("focus")) plan.focus = Focus{json["focus"][0], {}, json["focus"][1]};
  plan.setup.sweeps_first = plan.baseline && !plan.focus;
  plan.setup.is_gate = plan.baseline.has_value();
  for (const Toolchain& toolchain : plan.toolchains)
    plan.setup.versions.push_back(plan.baseline ? std::min(toolchain.major, plan.baseline->major) : toolchain.major);
  for (const auto& seed : json["seeds"]) plan.setup.seeds.push_back(decode(seed.get<std::string>(), "a seed"));
  for (const auto& row : json["targets"]) {
    Target target{
        .arch = row[0], .feature = row[1], .global_isel = row[3], .verify_machine_code = row[4], .is_exact = row[5]};
    if (const std::string fixed = row[2]; !fixed.empty()) target.fixed = Json::parse(fixed).get<Configuration>();
    plan.setup.targets.push_back(std::move(target));
  }
  return {std::move(plan), json["deadline"], json["resume"], json["coverage"], json["changed"]};
}

}  // namespace convfuzz
