#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "generator/cases/fields.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/generator.hpp"
#include "generator/cases/layout.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace gen {
namespace {

using Members = std::vector<std::string>;

std::string named_value(std::string_view name, const std::string& value) {
  return fmt::format("\"{}\": {}", name, value);
}

std::string json_text(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

template <class Choice>
std::string word_text(std::string_view words, Choice choice) {
  return json_text(split(words)[static_cast<size_t>(choice)]);
}

std::string field_text(const Field& field, const Case& subject) {
  std::vector<int> values;
  for (size_t i = 0; i < field.count; ++i) values.push_back(field.get(subject, i));
  if (field.flag) return values[0] != 0 ? "true" : "false";
  if (!field.words.empty()) return json_text(field.words[values[0]]);
  if (std::ranges::min(values) == std::ranges::max(values)) return std::to_string(values[0]);
  return fmt::format("[{}]", fmt::join(values, ", "));
}

Members changed_fields(const Case& subject, Field::Part part) {
  Members members;
  for (const Field& field : fields()) {
    if (field.part == part && !field.is_initial(subject))
      members.push_back(named_value(field.name, field_text(field, subject)));
  }
  return members;
}

std::string chain_text(const std::vector<Fused>& chain) {
  Members items;
  for (const Fused& fused : chain) {
    const FusedKind* kind = find_fused(fused.name);
    Members members{named_value("op", json_text(fused.name))};
    if (fused.type != Fused().type || (kind != nullptr && kind->result != FusedKind::Result::same)) {
      members.push_back(named_value("type", word_text(kElementNames, fused.type)));
    }
    if (fused.operand != Fused().operand)
      members.push_back(named_value("operand", word_text(kOperandNames, fused.operand)));
    for (const auto& [name, value] : {std::pair{"value", fused.value}, {"shift", fused.shift}, {"form", fused.form}}) {
      if (value != 0) members.push_back(named_value(name, std::to_string(value)));
    }
    items.push_back(fmt::format("{{{}}}", fmt::join(members, ", ")));
  }
  return fmt::format("[\n      {}\n    ]", fmt::join(items, ",\n      "));
}

/// An object with as many members on each line as fit.
std::string object_text(const Members& members) {
  constexpr size_t kLineWidth = 100;
  std::string text = "{";
  size_t column = kLineWidth;
  for (const std::string& member : members) {
    const size_t width = contains(member, "\n") ? kLineWidth : member.size() + 2;
    if (text.size() > 1) text += ',';
    if (column + width > kLineWidth) {
      text += "\n   ";
      column = 3;
    }
    text += " " + member;
    column += width;
  }
  return text + (members.empty() ? "}" : "\n  }");
}

Members workload_members(const Case& subject) {
  const Workload& w = subject.workload;
  Members members = changed_fields(subject, Field::Part::workload);
  for (const auto& [name, member, letters] : kLayoutFields) {
    if (w.*member != letters) members.push_back(named_value(name, json_text(w.*member)));
  }
  if (!w.before.empty()) members.push_back(named_value("before", chain_text(w.before)));
  if (!w.after.empty()) members.push_back(named_value("after", chain_text(w.after)));
  return members;
}

Members schedule_members(const Case& subject) {
  const Schedule& s = subject.schedule;
  Members members = changed_fields(subject, Field::Part::schedule);
  if (s.reduction != default_case().schedule.reduction)
    members.push_back(named_value("reduction", json_text(s.reduction)));
  if (s.order != kAllAxes) {
    Members names;
    for (const Axis axis : s.order) names.push_back(split(kAxisNames)[static_cast<size_t>(axis)]);
    members.push_back(named_value("order", fmt::format("\"{}\"", fmt::join(names, " "))));
  }
  return members;
}

}  // namespace
}  // namespace gen

std::string encode(const Case& subject) {
  using namespace gen;
  Members configuration;
  const nlohmann::ordered_json json = subject.configuration;
  for (const auto& [key, value] : json.items()) configuration.push_back(named_value(key, json_text(value)));
  Members parts{named_value("format", "1"), named_value("workload", object_text(workload_members(subject))),
                named_value("schedule", object_text(schedule_members(subject))),
                named_value("configuration", fmt::format("{{{}}}", fmt::join(configuration, ", ")))};
  if (subject.seed != 0) parts.push_back(named_value("seed", std::to_string(subject.seed)));
  return fmt::format("{{\n  {}\n}}\n", fmt::join(parts, ",\n  "));
}

}  // namespace convfuzz
