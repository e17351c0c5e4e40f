#include "fuzz/plan.hpp"

#include "generator/cases/generator.hpp"

namespace convfuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoverageFiles, blocks, seen)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, seconds, memory)

// CBOR, since a path need not be UTF-8.
std::string encode(const Assignment& assignment) {
  const Plan& plan = assignment.plan;
  nlohmann::json json{{"store", plan.store.string()},
                      {"toolchains", plan.toolchains},
                      {"limits", plan.limits},
                      {"jobs", plan.jobs},
                      {"seconds", plan.seconds},
                      {"cases", plan.cases},
                      {"seed", plan.seed},
                      {"shard", plan.shard},
                      {"shards", plan.shards},
                      {"blind", plan.blind},
                      {"kernels", plan.kernels},
                      {"only_tiles", plan.only_tiles},
                      {"job", assignment.job},
                      {"deadline", assignment.deadline},
                      {"resume", assignment.resume},
                      {"coverage", assignment.coverage}};
  if (plan.baseline) json["baseline"] = *plan.baseline;
  for (const Case& seed : plan.seeds) json["seeds"].push_back(encode(seed));
  for (const Target& target : plan.targets) {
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
            .kernels = json["kernels"],
            .only_tiles = json["only_tiles"],
            .limits = json["limits"],
            .jobs = json["jobs"],
            .seconds = json["seconds"],
            .cases = json["cases"],
            .seed = json["seed"],
            .shard = json["shard"],
            .shards = json["shards"],
            .blind = json["blind"]};
  if (json.contains("baseline")) plan.baseline = json["baseline"].get<Toolchain>();
  for (const auto& seed : json["seeds"]) plan.seeds.push_back(decode(seed.get<std::string>(), "a seed"));
  for (const auto& row : json["targets"]) {
    Target target{
        .arch = row[0], .feature = row[1], .global_isel = row[3], .verify_machine_code = row[4], .is_exact = row[5]};
    if (const std::string fixed = row[2]; !fixed.empty()) target.fixed = Json::parse(fixed).get<Configuration>();
    plan.targets.push_back(std::move(target));
  }
  return {std::move(plan), json["job"], json["deadline"], json["resume"], json["coverage"]};
}

}  // namespace convfuzz
