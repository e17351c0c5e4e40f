#include "corpus/store/run.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr int kRunFormat = 1;
constexpr std::pair<const char*, int64_t Tally::*> kCounters[] = {{"cases", &Tally::cases},
                                                                  {"tiles", &Tally::tiles},
                                                                  {"compiles", &Tally::compiles},
                                                                  {"executed", &Tally::executed},
                                                                  {"compiled_only", &Tally::compiled_only},
                                                                  {"invalid", &Tally::invalid},
                                                                  {"unblamed", &Tally::unblamed},
                                                                  {"machine_errors", &Tally::machine_errors},
                                                                  {"failures", &Tally::failures},
                                                                  {"failing_in_both", &Tally::failing_in_both},
                                                                  {"compared", &Tally::compared},
                                                                  {"differing", &Tally::differing},
                                                                  {"grown", &Tally::grown}};
/// Earlier releases did not write these.
constexpr int64_t Tally::*kLaterCounters[] = {&Tally::tiles,    &Tally::failures,  &Tally::failing_in_both,
                                              &Tally::compared, &Tally::differing, &Tally::grown};

/// Pairs of a first and a last number.
using Ranges = std::vector<std::pair<int64_t, int64_t>>;

Ranges as_ranges(const std::set<int64_t>& numbers) {
  Ranges ranges;
  for (const int64_t number : numbers) {
    if (ranges.empty() || ranges.back().second + 1 != number) ranges.emplace_back(number, number);
    ranges.back().second = number;
  }
  return ranges;
}

std::set<int64_t> from_ranges(const Ranges& ranges) {
  constexpr int64_t most = 1 << 20;
  std::set<int64_t> numbers;
  int64_t next = 0;
  for (const auto& [first, last] : ranges) {
    if (first < next || last < first || last > most) throw InputError("\"swept\" is no list of ascending ranges");
    for (next = first; next <= last; ++next) numbers.insert(numbers.end(), next);
  }
  return numbers;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  for (const auto& [key, counter] : kCounters) this->*counter += other.*counter;
  for (size_t phase = 0; phase < kPhases; ++phase) time.at(phase) += other.time.at(phase);
  blame_seconds += other.blame_seconds;
  ordinary_seconds += other.ordinary_seconds;
  for (const auto& [key, chunks] : other.swept) swept[key].insert(chunks.begin(), chunks.end());
  for (const auto& [id, count] : other.hits) hits[id] += count;
  for (const auto& [reason, count] : other.not_run) not_run[reason] += count;
  for (const auto& [name, source] : other.sources) {
    Source& sum = sources[name];
    sum = {sum.kernels + source.kernels, sum.seconds + source.seconds, sum.findings + source.findings};
  }
  return *this;
}

Json to_record(const NotRunCounts& counts) {
  Json json = Json::object();
  for (const auto& [reason, count] : counts) json[name(reason)] = count;
  return json;
}

void to_json(Json& json, const Tally& tally) {
  for (const auto& [key, counter] : kCounters) json[key] = tally.*counter;
  for (size_t phase = 0; phase < Tally::kPhases; ++phase)
    json["time"][Tally::kPhaseNames.at(phase)] = tally.time.at(phase);
  json["blame_seconds"] = tally.blame_seconds;
  json["ordinary_seconds"] = tally.ordinary_seconds;
  for (const auto& [key, chunks] : tally.swept) json["swept"][key] = as_ranges(chunks);
  json["not_run"] = to_record(tally.not_run);
  json["hits"] = tally.hits;
  json["sources"] = Json::object();
  for (const auto& [name, source] : tally.sources)
    json["sources"][name] = {{"kernels", source.kernels}, {"seconds", source.seconds}, {"findings", source.findings}};
}

void from_json(const Json& json, Tally& tally) {
  for (const auto& [key, counter] : kCounters)
    tally.*counter = has(kLaterCounters, counter) ? json.value(key, int64_t{0}) : json.at(key).get<int64_t>();
  for (size_t phase = 0; phase < Tally::kPhases; ++phase)
    tally.time.at(phase) = json.at("time").at(Tally::kPhaseNames.at(phase));
  tally.blame_seconds = json.value("blame_seconds", 0.0);
  tally.ordinary_seconds = json.value("ordinary_seconds", 0.0);
  const Json swept = json.value("swept", Json::object());
  for (const auto& [key, ranges] : swept.items()) tally.swept[key] = from_ranges(ranges);
  json.at("hits").get_to(tally.hits);
  const Json sources = json.value("sources", Json::object());
  for (const auto& [name, source] : sources.items())
    tally.sources[name] = {source.at("kernels"), source.at("seconds"), source.at("findings")};
  const Json not_run = json.value("not_run", Json::object());
  for (const auto& [key, count] : not_run.items()) {
    if (const auto reason = parse_reason(key)) tally.not_run[*reason] = count;
  }
}

Json to_record(const Run& run) {
  Json timeline = Json::array();
  for (const Run::Sample& sample : run.timeline) timeline.push_back({sample.seconds, sample.blocks, sample.findings});
  return {{"format", kRunFormat}, {"started", run.started}, {"seed", run.seed},     {"shard", run.shard},
          {"shards", run.shards}, {"seconds", run.seconds}, {"blocks", run.blocks}, {"finished", run.finished},
          {"tally", run.tally},   {"timeline", timeline}};
}

Run read_run(const fs::path& file) try {
  constexpr int most_shards = 1 << 20;
  const Json json = read_versioned(file, kRunFormat);
  Run run{file.stem(),        json.at("started"), json.at("seed"),     json.at("shard"), json.at("shards"),
          json.at("seconds"), json.at("blocks"),  json.at("finished"), json.at("tally")};
  if (run.shards < 1 || run.shards > most_shards) throw InputError(file.string() + ": \"shards\" is out of range");
  for (const Json& sample : json.at("timeline")) run.timeline.push_back({sample.at(0), sample.at(1), sample.at(2)});
  return run;
} catch (const Json::exception& error) {
  throw InputError(fmt::format("{}: {}", file.string(), error.what()));
}

}  // namespace convfuzz
