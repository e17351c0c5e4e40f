// Reads types, values and attributes.
#include <bit>
#include <charconv>
#include <cmath>

#include "ir/model/arithmetic.hpp"
#include "ir/text/reader.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

// Types and constants that nest deeper are kept as text, so that nothing that walks them needs a deep stack.
constexpr int kDeepest = 64;
constexpr int64_t kMostBitsOrLanes = 1 << 24;

constexpr std::pair<std::string_view, Type> kPlainTypes[] = {
    {"float", Type::f32()},  {"ptr", Type::opaque_pointer()}, {"void", Type::none()},   {"label", Type::label()},
    {"double", Type::f64()}, {"half", Type::f16()},           {"bfloat", Type::bf16()}, {"metadata", Type::metadata()},
};
constexpr std::string_view kSpelledTypes[] = {"fp128",  "x86_fp80", "ppc_fp128", "x86_mmx",
                                              "target", "opaque",   "token",     "x86_amx"};
constexpr std::string_view kSpelledValues[] = {"none", "blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth"};
constexpr std::string_view kTakeAWord[] = {"align", "cc", "section", "gc", "partition", "code_model"};

bool is_integer_type(std::string_view word) { return word.size() > 1 && word[0] == 'i' && is_digit(word[1]); }

template <class Number, class... Base>
std::optional<Number> read_all(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<Bits> read_float(std::string_view word, Type type) {
  if (word.starts_with("0xH") || word.starts_with("0xR")) return read_all<uint16_t>(word.substr(3), 16);
  const auto wide = word.starts_with("0x") ? read_all<Bits>(word.substr(2), 16) : std::nullopt;
  const auto number = wide ? std::bit_cast<double>(*wide) : read_all<double>(word);
  if (!number) return std::nullopt;
  if (!std::isnan(*number)) return from_double(*number, type);
  if (!wide || type.bits == 16) return std::nullopt;
  // A conversion would make a signalling NaN quiet.
  return type.bits == 64 ? *wide : (*wide >> 63 << 31) | Bits{0xff} << 23 | truncate(*wide >> 29, 23);
}

std::string read_string(std::string_view text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto escaped = text[at] == '\\' ? read_all<uint8_t>(text.substr(at + 1, 2), 16) : std::nullopt;
    bytes += escaped ? static_cast<char>(*escaped) : text[at];
    at += escaped ? 2 : text.substr(at).starts_with("\\\\") ? 1 : 0;
  }
  return bytes;
}

}  // namespace

Name Dialect::name(std::string_view spelling) const {
  if (!is_numbered(spelling)) return Name(spelling);
  return Name(std::string(1, spelling[0]).append(numbering).append(spelling.substr(1)));
}

std::string Reader::kept(std::string_view text) const {
  if (!contains(text, "@")) return std::string(text);
  return replace_words(
      text, [&](std::string_view word) { return std::string(word[0] == '@' ? dialect_.name(word).text() : word); });
}

bool Reader::at_type() const {
  const std::string_view word = peek();
  if (word.empty()) return false;
  return contains("%<[{", word.substr(0, 1)) || is_integer_type(word) ||
         std::ranges::any_of(kPlainTypes, [&](const auto& row) { return row.first == word; }) ||
         has(kSpelledTypes, word);
}

std::vector<Type> Reader::types_until(std::string_view close, bool* variadic) {
  std::vector<Type> types;
  while (!failed_ && !accept(close)) {
    if (!types.empty()) expect(",");
    if (variadic != nullptr && accept("...")) {
      *variadic = true;
    } else {
      types.push_back(type());
    }
  }
  return types;
}

Type Reader::base_type() {
  next();
  const std::string_view start = rest(), word = token();
  const auto count = [&](std::string_view digits, int64_t least, int64_t most) {
    const int64_t number = parse_integer(digits).value_or(-1);
    require(number >= least && number <= most);
    return failed_ ? 1 : number;
  };
  if (is_integer_type(word)) return Type::integer(static_cast<int>(count(word.substr(1), 1, kMostBitsOrLanes)));
  if (word == "{" || (word == "<" && accept("{"))) {
    const Type structure = Type::structure(types_until("}", nullptr), word == "<");
    if (word == "<") expect(">");
    return structure;
  }
  if (word == "<" || word == "[") {
    const bool scalable = accept("vscale") && accept("x");
    const int64_t length = word == "<" ? count(token(), 1, kMostBitsOrLanes) : count(token(), 0, INT64_MAX);
    expect("x");
    const Type element = type();
    expect(word == "<" ? ">" : "]");
    if (word == "[") return Type::array(length, element);
    require(!element.is_vector() && (element.kind <= Type::Kind::pointer || element.kind == Type::Kind::verbatim));
    return Type{.lanes = static_cast<int>(length), .scalable = scalable}.with_element(element);
  }
  for (const auto& [spelled, plain] : kPlainTypes) {
    if (word == spelled) return plain;
  }
  if (word.starts_with('%')) return Type::composite(Type::Kind::named, {.name = Name(word)});
  require(has(kSpelledTypes, word));
  if (word == "target") group();
  const bool in_registers = word == "token" || word == "x86_amx";
  return Type::composite(in_registers ? Type::Kind::register_only : Type::Kind::verbatim, {.name = Name(since(start))});
}

Type Reader::type() {
  const int outer = depth_;
  require(++depth_ <= kDeepest);
  Type result = failed_ ? Type::unknown() : base_type();
  for (; !failed_; require(++depth_ <= kDeepest)) {
    if (accept("*")) {
      result = Type::pointer_to(result);
    } else if (accept("(")) {
      bool variadic = false;
      std::vector<Type> parameters = types_until(")", &variadic);
      result = Type::function(result, std::move(parameters), variadic);
    } else if (accept("addrspace")) {
      Type::Parts parts;
      expect("(");
      parts.count = parse_integer(token()).value_or(-1);
      require(parts.count >= 0 && accept(")"));
      if (accept("*")) parts.members = {result};
      result = parts == Type::Parts() ? Type::opaque_pointer() : Type::composite(Type::Kind::pointer, parts);
    } else {
      break;
    }
  }
  depth_ = outer;
  return failed_ ? Type::unknown() : result;
}

Value Reader::number(Type type, std::string_view word) {
  if (type.is_float()) {
    if (const auto bits = read_float(word, type)) return Value::number(type, *bits);
  } else if (type.is_integer()) {
    if (const auto small = parse_integer(word)) return Value::number(type, truncate(*small, type.bits));
    if (const auto large = read_all<Bits>(word); large && type.bits <= 64)
      return Value::number(type, truncate(*large, type.bits));
    if (word.size() > 1 && std::all_of(word.begin() + 1, word.end(), is_digit))
      return Value::of_text(type, Value::Kind::digits, std::string(word));
  }
  return Value::of_text(type, Value::Kind::verbatim, std::string(word));
}

Value Reader::items(Type type, std::string_view close) {
  // Plain numbers are kept as such from the start: an array may have millions.
  std::vector<Bits> numbers;
  std::vector<Value> all;
  const bool uniform = type.is_vector() || type.kind == Type::Kind::array;
  const Type element = !uniform || type.is_vector() ? type.element() : type.members()[0];
  while (!failed_ && !accept(close)) {
    if (!numbers.empty() || !all.empty()) expect(",");
    Value item = operand();
    require(!item.is_local());
    if (uniform && all.empty() && item.kind == Value::Kind::number && item.type == element) {
      numbers.push_back(item.bits);
      continue;
    }
    for (const Bits bits : std::exchange(numbers, {})) all.push_back(Value::number(element, bits));
    all.push_back(std::move(item));
  }
  return numbers.empty() ? Value::list(type, std::move(all)) : Value::numbers(type, std::move(numbers));
}

Value Reader::expression(Type type) {
  next();
  const std::string_view start = rest();
  Reader inner = *this;
  Instruction made{.op = opcode_named(inner.token()), .type = type};
  inner.flags(made);
  inner.expect("(");
  if (made.op == Op::getelementptr) made.subject = inner.type();
  while (!inner.failed_ && ((made.operands.empty() && made.op != Op::getelementptr) || inner.accept(",")))
    made.operands.push_back(inner.operand());
  if (is_cast(made.op)) inner.require(inner.accept("to") && inner.type() == type);
  if (made.op != Op::unknown && !inner.failed_ && !made.operands.empty() && inner.accept(")")) {
    static_cast<Cursor&>(*this) = static_cast<const Cursor&>(inner);
    return Value::expression(std::move(made));
  }
  for (std::string_view part = group(); !part.empty() && part[0] != '@';) {
    part = group();
    if (part.starts_with('(') && next() != '(') break;
  }
  return Value::of_text(type, Value::Kind::verbatim, kept(since(start)));
}

bool Reader::at_value() const {
  static constexpr std::string_view words[] = {"true", "false", "null", "undef", "poison", "zeroinitializer", "splat"};
  const std::string_view word = peek();
  return !word.empty() && (contains("%@<[{-", word.substr(0, 1)) || is_digit(word[0]) || word.starts_with("c\"") ||
                           has(words, word) || has(kSpelledValues, word) || opcode_named(word) != Op::unknown);
}

Value Reader::value(Type type) {
  require(depth_ < kDeepest && at_value());
  if (failed_) return {type};
  const Cursor before = *this;
  const std::string_view word = token();
  if (word[0] == '%') return Value::local(type, dialect_.name(word));
  if (word[0] == '@') return Value::global(type, dialect_.name(word));
  if (is_digit(word[0]) || word[0] == '-' || word == "true" || word == "false") {
    require(!type.is_vector());
    return number(type.element(), word == "true" ? "1" : word == "false" ? "0" : word);
  }
  if (word == "zeroinitializer" || word == "null") return Value::zero(type);
  if (word == "undef" || word == "poison") return {type, word == "undef" ? Value::Kind::undef : Value::Kind::poison};
  if (word == "none") return Value::of_text(type, Value::Kind::verbatim, "none");
  if (word.starts_with("c\""))
    return Value::of_text(type, Value::Kind::bytes, read_string(word.substr(2, word.size() - 3)));
  ++depth_;
  Value result;
  if (word == "splat") {
    expect("(");
    result = {.type = type, .kind = Value::Kind::splat};
    result.contents = std::make_shared<const Value::Contents>(Value::Contents{.items = {operand()}});
    expect(")");
  } else if (word == "<" && accept("{")) {
    result = items(type, "}");
    result.bits = 1;  // A named type does not show that it is packed.
    expect(">");
  } else if (word.size() == 1) {
    result = items(type, word == "<" ? ">" : word == "[" ? "]" : "}");
  } else {
    static_cast<Cursor&>(*this) = before;
    result = expression(type);
  }
  --depth_;
  return result;
}

Value Reader::operand(bool parameter) {
  const Type given = type();
  if (given == Type::metadata() && !parameter) {
    if (next() != '!') {
      Value wrapped = value(type());
      wrapped.as_metadata = true;
      return wrapped;
    }
    const std::string_view start = rest();
    while (next() != ',' && next() != ')' && !group().empty()) {
    }
    // A local name in it would be a use that nothing sees.
    require(!contains(since(start), "%"));
    return Value::of_text(given, Value::Kind::verbatim, kept(trim(since(start))));
  }
  Attributes attributes;
  const auto at_end = [&] { return next() == ',' || next() == ')' || next() == '\0'; };
  while (!failed_ && !at_end() && !at_value()) attribute(attributes);
  Value result = parameter && at_end() ? Value{given} : value(given);
  result.attributes = std::move(attributes);
  return result;
}

void Reader::attribute(Attributes& attributes) {
  const std::string_view word = token();
  if (word.starts_with('#')) {
    const auto group = dialect_.groups.find(Name(word));
    if (group != dialect_.groups.end()) attributes.insert(attributes.end(), group->second.begin(), group->second.end());
    return;
  }
  require(word.size() > 1 && (word[0] == '"' || std::isalpha(static_cast<unsigned char>(word[0])) != 0));
  const std::string_view start = rest();
  if (accept("=")) {
    const std::string_view given = token();
    // Only a group may say `alignstack=8`.
    if (!word.starts_with('"')) return void(attributes.emplace_back(word, "(" + std::string(given) + ")"));
  } else if (next() == '(' || has(kTakeAWord, word)) {
    group();
  } else if (word == "personality" || word == "prefix" || word == "prologue") {
    operand();
  }
  attributes.emplace_back(word, trim(since(start)).empty() ? "" : kept(since(start)));
}

Attachment Reader::attachment() {
  const std::string_view key = token();
  require(key.starts_with('!') && next() == '!');
  const std::string_view start = rest();
  if (const std::string_view first = token(); first == "!" || next() == '(') group();
  return {key, trim(since(start))};
}

}  // namespace convfuzz::ir
