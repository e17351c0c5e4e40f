#include "ir/whole/stated.hpp"

#include <charconv>
#include <regex>

#include "ir/cut/interface.hpp"
#include "ir/model/arithmetic.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

constexpr size_t kLongestWord = 2000;

std::string unquoted(std::string name) {
  std::erase(name, '"');
  return name;
}

Type type_named(const std::string& name) {
  constexpr std::pair<std::string_view, Type> types[] = {
      {"i8", Type::integer(8)}, {"i16", Type::integer(16)}, {"i32", Type::integer(32)}, {"i64", Type::integer(64)},
      {"half", Type::f16()},    {"bfloat", Type::bf16()},   {"float", Type::f32()},     {"double", Type::f64()}};
  const auto* found = std::ranges::find(types, lower(name), &std::pair<std::string_view, Type>::first);
  if (found == std::end(types))
    throw InputError(fmt::format("'{}' is not i8, i16, i32, i64, half, bfloat, float or double", name));
  return found->second;
}

Bits value_of(const std::string& text, Type lane) {
  if (lane.is_pointer()) {
    if (lower(text) != "null") throw InputError(fmt::format("a pointer can only be null, and not '{}'", text));
    return 0;
  }
  double real = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
  if (lane.is_float() && error == std::errc() && end == text.data() + text.size()) return from_double(real, lane);
  const auto whole = parse_integer(text);
  const bool fits = whole && (lane.bits == 64 || truncate(*whole, lane.bits) == static_cast<Bits>(*whole) ||
                              to_signed(truncate(*whole, lane.bits), lane.bits) == *whole);
  if (!lane.is_integer() || !fits)
    throw InputError(fmt::format("'{}' is not a value of the type {}", text, lane.text()));
  return *whole;
}

void read_argument(const std::string& word, const Function& function, const Entry& entry, uint64_t frame, Pins& pins) {
  static const std::regex form(R"((%[^\[:=]+)((?:\[\d{1,8}\])*)(?::(\w+))?=(.+))");
  std::smatch parts;
  if (word.size() > kLongestWord || !std::regex_match(word, parts, form))
    throw InputError(fmt::format("'{}' is not %NAME=VALUE or %NAME[OFFSET]:TYPE=VALUE", word.substr(0, 80)));
  const auto parameter = std::ranges::find(function.parameters, unquoted(parts[1]),
                                           [](const Value& one) { return unquoted(written_name(one.name)); });
  if (parameter == function.parameters.end())
    throw InputError(fmt::format("{} has no parameter {}", function.name.text(), parts.str(1)));
  Place place{frame, entry.offsets.at(parameter - function.parameters.begin())};
  const std::vector<std::string> steps = split(parts.str(2), "[]");
  for (const std::string& offset : steps) place = place.pointee() + parse_integer(offset).value_or(0);
  if (!steps.empty() && (!parameter->type.is_pointer() || !parts[3].matched))
    throw InputError(fmt::format("in '{}', an offset needs a pointer before it and a type after it", word));
  const Type type = steps.empty() ? parameter->type : type_named(parts[3]);
  if (!type.is_pointer() && (!type.is_numeric() || type.bits > 64 || type.scalable))
    throw InputError(fmt::format("a value of the type {} cannot be stated", type.text()));
  const size_t bytes = storage_type(type).bits / 8;
  const Bits value = value_of(parts[4], type.element());
  for (int lane = 0; lane < std::max(type.lanes, 1); ++lane)
    pins.set(place + static_cast<int64_t>(lane * bytes), value, bytes);
}

}  // namespace

std::string written_name(Name name) {
  static const std::regex numbered(R"(^%n\d*\.(\d+)$)");
  return std::regex_replace(std::string(name.text()), numbered, "%$1");
}

std::vector<StatedCall> read_stated_calls(std::string_view text, const std::string& file, const Callable& callable,
                                          uint64_t frame) {
  std::vector<StatedCall> calls;
  size_t number = 0;
  for (std::string_view line : lines(text)) {
    ++number;
    if (!(line = trim(line)).starts_with(';')) continue;
    line = trim(line.substr(std::min(line.find_first_not_of(';'), line.size())));
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos || lower(trim(line.substr(0, colon))) != "call") continue;
    const std::vector<std::string> words = split(line.substr(colon + 1), " \t,");
    // In other letters it may be a remark, unless it names a function.
    if (!line.starts_with("CALL") && (words.empty() || !words[0].starts_with('@'))) continue;
    try {
      const auto entry = std::ranges::find(callable.entries, unquoted(words.empty() ? "" : words[0]),
                                           [](const Entry& one) { return unquoted(std::string(one.callee.text())); });
      if (entry == callable.entries.end())
        throw InputError("CALL must begin with a function that the file defines, such as @kernel");
      StatedCall& call = calls.emplace_back(StatedCall{number, static_cast<size_t>(entry - callable.entries.begin())});
      for (const std::string& word : std::span(words).subspan(1))
        read_argument(word, *callable.module.function(entry->callee), *entry, frame, call.pins);
    } catch (const InputError& error) {
      throw InputError(file, number, error.what());
    }
  }
  return calls;
}

std::string example_call(const Function& function) {
  constexpr size_t most = 3;
  std::vector<std::string> words;
  for (const Value& parameter : function.parameters) {
    if (parameter.type.is_integer() && parameter.type.bits > 1 && words.size() < most)
      words.push_back(written_name(parameter.name) + "=64");
  }
  const auto pointer = std::ranges::find_if(function.parameters, &Type::is_pointer, &Value::type);
  if (words.empty() && pointer != function.parameters.end())
    words.push_back(written_name(pointer->name) + "[0]:i32=64");
  return fmt::format("; CALL: {} {}", function.name.text(), fmt::join(words, " "));
}

}  // namespace convfuzz::ir
