#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "generator/cases/fields.hpp"
#include "generator/cases/generator.hpp"
#include "generator/cases/layout.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace gen {
namespace {

class CaseReader {
  using Json = nlohmann::ordered_json;
  static constexpr size_t kLargestText = size_t{1} << 20;
  static constexpr int kDeepest = 6;
  static constexpr int kFormat = 1;

 public:
  CaseReader(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  Case read() {
    const Json json = parse();
    if (!json.is_object() || !json.contains("format")) fail("a case is an object with \"format\": 1");
    visit("format");
    if (const int64_t format = integer("format", json["format"], {1, INT32_MAX}); format > kFormat) {
      fail(fmt::format("format {} is newer than this convfuzz, which reads format {}", format, kFormat));
    }
    place_ = 0;
    for_members("case", json, [&](const std::string& key, const Json& value) { read_part(key, value); });
    if (const auto reason = refusal(case_)) blame(*reason);
    return case_;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(file_, 1 + std::ranges::count(text_.substr(0, place_), '\n'), cause);
  }

  /// The parser keeps no positions, so a key is looked for in the text, after the last one that was read.
  void visit(std::string_view key) {
    if (const size_t found = text_.find(fmt::format("\"{}\"", key), place_); found != std::string_view::npos)
      place_ = found;
  }

  /// Fails at the first word that `cause` quotes.
  [[noreturn]] void blame(const std::string& cause) {
    if (const size_t open = cause.find('"'); open != std::string::npos) {
      visit(cause.substr(open + 1, cause.find('"', open + 1) - open - 1));
    }
    fail(cause);
  }

  Json parse() {
    if (text_.size() > kLargestText) fail(fmt::format("a case may have at most {} bytes", kLargestText));
    std::vector<std::set<std::string>> keys;
    const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
      if (depth > kDeepest) fail("this is nested more deeply than any case");
      if (event == Json::parse_event_t::object_start) keys.emplace_back();
      if (event == Json::parse_event_t::object_end) keys.pop_back();
      if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
        blame(fmt::format("{} is given twice", value.dump()));
      }
      return true;
    };
    try {
      return Json::parse(text_, watch, true, true);
    } catch (const Json::parse_error& error) {
      place_ = std::max<size_t>(error.byte, 1) - 1;
      const std::string_view message = error.what();
      fail(fmt::format("not JSON{}", message.substr(std::min(message.find(": "), message.size()), 200)));
    } catch (const Json::exception&) {
      fail("a number is too large");
    }
  }

  void for_members(std::string_view name, const Json& json,
                   const std::function<void(const std::string&, const Json&)>& take) {
    if (!json.is_object()) fail(fmt::format("\"{}\" must be an object", name));
    const size_t start = place_;
    for (const auto& [key, value] : json.items()) {
      visit(key);
      take(key, value);
    }
    place_ = start;
  }

  int64_t integer(std::string_view name, const Json& json, Range range) const {
    const bool huge = json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX;
    if (!json.is_number_integer() || huge || range.clamp(json.get<int64_t>()) != json.get<int64_t>()) {
      fail(fmt::format("\"{}\" must be a whole number from {} to {}", name, range.low, range.high));
    }
    return json.get<int64_t>();
  }

  std::string text(std::string_view name, const Json& json) const {
    if (!json.is_string()) fail(fmt::format("\"{}\" must be text", name));
    return json.get<std::string>();
  }

  int choice(std::string_view name, const Json& json, const std::vector<std::string>& words) const {
    const auto found = std::ranges::find(words, json.is_string() ? lower(json.get<std::string>()) : "");
    if (found == words.end()) fail(fmt::format("\"{}\" must be one of: {}", name, fmt::join(words, ", ")));
    return static_cast<int>(found - words.begin());
  }

  void read_field(Field::Part part, const std::string& key, const Json& json) {
    const auto field =
        std::ranges::find_if(fields(), [&](const Field& each) { return each.part == part && each.name == key; });
    if (field == fields().end()) {
      fail(fmt::format("\"{}\" is not a field of a {}", key, part == Field::Part::workload ? "workload" : "schedule"));
    }
    if (field->flag && !json.is_boolean()) fail(fmt::format("\"{}\" must be true or false", key));
    if (!field->is_number())
      return field->set(case_, 0, field->flag ? json.get<bool>() : choice(key, json, field->words));
    const bool list = field->count > 1 && json.is_array();
    if (list && json.size() != field->count) fail(fmt::format("\"{}\" takes one number or {}", key, field->count));
    for (size_t i = 0; i < field->count; ++i) {
      field->set(case_, i, static_cast<int>(integer(key, list ? json[i] : json, field->range)));
    }
  }

  Fused read_fused(const Json& json) {
    Fused fused;
    for_members("op", json, [&](const std::string& key, const Json& value) {
      if (key == "op") {
        fused.name = lower(text(key, value));
      } else if (key == "type") {
        fused.type = static_cast<Element>(choice(key, value, split(kElementNames)));
      } else if (key == "operand") {
        fused.operand = static_cast<Fused::Operand>(choice(key, value, split(kOperandNames)));
      } else if (key == "value" || key == "shift" || key == "form") {
        (key == "value"   ? fused.value
         : key == "shift" ? fused.shift
                          : fused.form) = static_cast<int>(integer(key, value, {-INT32_MAX, INT32_MAX}));
      } else {
        fail(fmt::format("\"{}\" is not a field of a fused operation", key));
      }
    });
    return fused;
  }

  void read_workload(const std::string& key, const Json& json) {
    Workload& w = case_.workload;
    if (const auto* layout = std::ranges::find(kLayoutFields, key, &LayoutField::name);
        layout != std::end(kLayoutFields)) {
      w.*layout->member = text(key, json);
    } else if (key == "before" || key == "after") {
      if (!json.is_array()) fail(fmt::format("\"{}\" must be a list of operations", key));
      for (const Json& item : json) {
        ++place_;
        visit("op");
        (key == "before" ? w.before : w.after).push_back(read_fused(item));
      }
    } else {
      read_field(Field::Part::workload, key, json);
    }
  }

  void read_schedule(const std::string& key, const Json& json) {
    if (key == "reduction") {
      case_.schedule.reduction = lower(text(key, json));
    } else if (key == "order") {
      const std::vector<std::string> names = split(text(key, json), " ,");
      if (names.size() != kAxes) fail("\"order\" must name each of n g f y x rc ry rx once");
      for (size_t i = 0; i < kAxes; ++i)
        case_.schedule.order[i] = static_cast<Axis>(choice(key, names[i], split(kAxisNames)));
    } else {
      read_field(Field::Part::schedule, key, json);
    }
  }

  void read_part(const std::string& key, const Json& json) {
    if (key == "workload") {
      for_members(key, json, [&](const std::string& name, const Json& value) { read_workload(name, value); });
    } else if (key == "schedule") {
      for_members(key, json, [&](const std::string& name, const Json& value) { read_schedule(name, value); });
    } else if (key == "configuration") {
      try {
        from_json(json, case_.configuration);
      } catch (const InputError& error) {
        blame(error.what());
      }
    } else if (key == "seed") {
      case_.seed = static_cast<uint32_t>(integer(key, json, {0, UINT32_MAX}));
    } else if (key != "format") {
      fail(fmt::format("\"{}\" is not a part of a case", key));
    }
  }

  const std::string_view text_;
  const std::string& file_;
  size_t place_ = 0;
  Case case_;
};

}  // namespace
}  // namespace gen

Case decode(std::string_view text, const std::string& file) { return gen::CaseReader(text, file).read(); }

}  // namespace convfuzz
