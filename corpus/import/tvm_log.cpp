#include "corpus/import/tvm.hpp"
#include "generator/cases/generator.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace importing {
namespace {

constexpr size_t kLongestRecord = size_t{64} << 10;
constexpr int kDeepestRecord = 16;

/// What both record formats hold.
struct TuningRecord {
  std::string target;
  std::string task;
  Json arguments;
  Json entities;
};

Json parse_record(std::string_view line) {
  if (line.size() > kLongestRecord) throw InputError(fmt::format("a record may be at most {} bytes", kLongestRecord));
  // Python writes the cost of a failed measurement as a bare word that JSON lacks.
  std::string text(line);
  for (const std::string_view word : {"Infinity", "NaN"}) {
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at))
      text.replace(at, word.size(), "0");
  }
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      if (depth > kDeepestRecord) throw InputError(fmt::format("a record may nest at most {} deep", kDeepestRecord));
      return true;
    });
  } catch (const Json::parse_error& error) {
    throw InputError(fmt::format("not JSON, at column {}", error.byte));
  }
}

TuningRecord read_record(const Json& json) {
  if (json.contains("input")) {
    const Json& input = json.at("input");
    return {input.at(0), input.at(1), input.at(2), json.at("config").at("entity")};
  }
  if (!json.contains("i")) throw InputError(R"(not an AutoTVM record: it has neither "input" nor "i")");
  const Json& input = json.at("i");
  if (input.size() == 2) throw InputError("an auto-scheduler record, not an AutoTVM one");
  const Json& config = input.at(5);
  TuningRecord record{input.at(0), input.at(1), input.at(2), config.at("e")};
  // In version 0.1 each task orders its arguments in its own way, but the workload beside them is regular.
  if (const Json& workload = input.at(4); workload.is_array() && !workload.empty()) {
    record.task = workload.at(0);
    record.arguments = workload;
    record.arguments.erase(0);
  }
  if (config.contains("t") && config.at("t") == "winograd") record.task += "_winograd";
  return record;
}

Configuration configuration_for(const std::string& tvm_target, std::span<const Target> targets) {
  try {
    Configuration own = parse_tvm_target(tvm_target);
    const auto is_wanted = [&](const Target& target) { return !target.fixed && covers(target, own); };
    if (targets.empty() || std::ranges::any_of(targets, is_wanted)) return own;
  } catch (const InputError& error) {
    if (targets.empty()) throw InputError(fmt::format("{}; --target would retarget it", error.what()));
  }
  return usual_configuration(targets.front());
}

/// Sets `work` as soon as it is known, so that a record that is skipped later still counts.
Import::Record import_record(std::string_view text, size_t line, std::span<const Target> targets,
                             std::optional<double>& work) {
  const TuningRecord record = read_record(parse_record(text));
  Draft draft;
  draft.line = line;
  draft.subject.workload = read_task(record.task, record.arguments);
  work = multiply_adds(draft.subject.workload);
  draft.subject.configuration = configuration_for(record.target, targets);
  apply_knobs(draft, record.task, record.entities);
  return finish(std::move(draft));
}

}  // namespace
}  // namespace importing

Import import_tuning_log(std::string_view text, std::span<const Target> targets) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  Import result;
  size_t number = 0;
  for (std::string_view line : lines(text)) {
    ++number;
    // Logs are joined with `cat`, so a mark may start any line.
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    line = trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    Import::Layer& layer = result.layers.emplace_back();
    try {
      result.records.push_back(importing::import_record(line, number, targets, layer.multiply_adds));
      layer.imported = true;
    } catch (const InputError& error) {
      result.skipped.push_back({number, error.what()});
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      result.skipped.push_back({number, fmt::format("malformed record:{}", what.substr(what.find(']') + 1))});
    }
  }
  return result;
}

}  // namespace convfuzz
