// Reads one instruction.
#include "ir/text/reader.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

/// Where the attachments start: at the first ", !name" outside brackets.
size_t metadata_start(std::string_view text) {
  if (!contains(text, "!")) return text.size();
  for (Cursor cursor(text); cursor.next() != '\0';) {
    const size_t at = text.size() - cursor.rest().size();
    if (cursor.group() == "," && cursor.next() == '!') return at;
  }
  return text.size();
}

bool accept_flag(Cursor& cursor, std::span<const FlagSpelling> spellings, Flags& flags) {
  const auto found = std::ranges::find(spellings, cursor.peek(), &FlagSpelling::spelling);
  if (found == spellings.end()) return false;
  flags |= found->flags;
  cursor.token();
  return true;
}

/// The type of what an instruction that is not modelled gives, so that it can still be made a parameter.
Type verbatim_type(const Instruction& partial, std::string_view body, const Dialect& dialect) {
  if (is_call(partial.op) || !partial.name) return partial.type;
  Reader reader(body, dialect);
  while (!reader.at_type() && !reader.group().empty()) {
  }
  if (partial.op == Op::load || partial.op == Op::landingpad) return reader.type();
  if (partial.op != Op::atomicrmw && partial.op != Op::cmpxchg) return Type::unknown();
  reader.operand();
  reader.expect(",");
  const Type held = reader.type();
  return partial.op == Op::atomicrmw || reader.failed() ? held : Type::structure({held, Type::integer(1)});
}

Instruction as_verbatim(const Instruction& partial, std::string_view body, const Dialect& dialect) {
  Instruction instruction{partial.name, partial.op, verbatim_type(partial, body, dialect)};
  if (is_intrinsic(partial.op)) instruction.callee = partial.callee;
  const std::string text = replace_words(Reader(body, dialect).kept(trim(body)), [&](std::string_view word) {
    const auto group = word.starts_with('#') ? dialect.groups.find(Name(word)) : dialect.groups.end();
    if (group == dialect.groups.end()) return std::string(word);
    std::string spelled;
    for (const Attribute& attribute : group->second)
      spelled.append(spelled.empty() ? "" : " ").append(attribute.key.text()).append(attribute.argument.text());
    return spelled;
  });
  std::vector<std::string> pieces;
  const char* copied = text.data();
  for_each_word(text, [&](std::string_view word) {
    if (!word.starts_with('%')) return;
    const bool is_label = pieces.emplace_back(copied, word.data()).ends_with("label ");
    instruction.operands.push_back(Value::local(is_label ? Type::label() : Type::unknown(), Name(word)));
    copied = word.data() + word.size();
  });
  pieces.emplace_back(copied, text.data() + text.size());
  instruction.verbatim = std::make_shared<const std::vector<std::string>>(std::move(pieces));
  return instruction;
}

}  // namespace

void Reader::flags(Instruction& instruction) {
  while (accept_flag(*this, flag_spellings(), instruction.flags)) {
  }
  if (!is_comparison(instruction.op)) return;
  const std::string_view word = token();
  for (int number = 0; number < static_cast<int>(Predicate::none); ++number) {
    const auto predicate = static_cast<Predicate>(number);
    if (Operation(predicate).op == instruction.op && spelling(predicate) == word) instruction.predicate = predicate;
  }
  require(instruction.predicate != Predicate::none);
}

void Reader::operands(Instruction& instruction, size_t count) {
  instruction.operands.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    if (index > 0) expect(",");
    instruction.operands.push_back(operand());
  }
}

void Reader::call(Instruction& call) {
  while (!failed_ && !at_type()) attribute(call.result_attributes);
  call.type = type();
  if (call.type.kind == Type::Kind::function) call.type = (call.subject = call.type).members()[0];
  require(next() == '@' || next() == '%');
  if (failed_) return;
  call.callee = dialect_.name(token());
  if (call.op == Op::call) call.op = op_of_callee(call.callee.text());
  expect("(");
  while (!failed_ && !accept(")")) {
    if (!call.operands.empty()) expect(",");
    call.operands.push_back(operand());
  }
  while (!failed_ && next() != '\0' && next() != '[' && peek() != "to") attribute(call.attributes);
  if (call.op == Op::assume && accept("[")) {
    for (const std::string_view word : {"\"align\"", "("}) expect(word);
    operands(call, 2);
    for (const std::string_view word : {")", "]"}) expect(word);
  }
  if (call.op != Op::invoke) return;
  for (const std::string_view word : {"to", "unwind"}) {
    expect(word);
    require(call.operands.emplace_back(operand()).is_label());
  }
}

void Reader::phi(Instruction& phi) {
  phi.type = type();
  do {
    expect("[");
    phi.operands.push_back(value(phi.type));
    expect(",");
    phi.operands.push_back(value(Type::label()));
    expect("]");
  } while (!failed_ && accept(","));
}

void Reader::branch(Instruction& branch) {
  operands(branch, branch.op == Op::switch_ ? 2 : peek() == "label" ? 1 : 3);
  require(branch.operands.back().is_label());
  if (branch.op != Op::switch_) return;
  expect("[");
  while (!failed_ && !accept("]")) {
    branch.operands.push_back(operand());
    expect(",");
    require(branch.operands.emplace_back(operand()).is_label());
  }
}

void Reader::access(Instruction& access) {
  if (access.op == Op::store) {
    operands(access, 2);
  } else {
    (access.op == Op::load ? access.type : access.subject) = type();
  }
  while (!failed_ && accept(",")) {
    if (accept("align")) {
      access.alignment = static_cast<size_t>(std::max<int64_t>(parse_integer(token()).value_or(0), 0));
    } else {
      access.operands.push_back(operand());
    }
  }
  const size_t count = access.operands.size();
  require(access.op == Op::getelementptr ? count >= 1
          : access.op == Op::alloca      ? count <= 1
                                         : count == (access.op == Op::load ? 1 : 2));
  if (access.op == Op::alloca || access.op == Op::getelementptr) access.type = Type::unknown();
}

void Reader::instruction(Instruction& instruction) {
  accept_flag(*this, marker_spellings(), instruction.flags);
  const Op op = instruction.op = opcode_named(token());
  flags(instruction);
  auto& all = instruction.operands;
  const auto listed = [&](size_t count, size_t like) {
    operands(instruction, count);
    instruction.type = all[like].type;
  };
  if (is_cast(op)) {
    operands(instruction, 1);
    expect("to");
    instruction.type = type();
    return;
  }
  if (is_binary(op) || is_comparison(op)) {
    all.reserve(2);
    listed(1, 0);
    expect(",");
    all.push_back(value(instruction.type));
    if (is_comparison(op)) instruction.type = instruction.type.with_element(Type::integer(1));
    return;
  }
  switch (op) {
    case Op::call:
    case Op::invoke: return call(instruction);
    case Op::phi: return phi(instruction);
    case Op::br:
    case Op::switch_: return branch(instruction);
    case Op::load:
    case Op::store:
    case Op::alloca:
    case Op::getelementptr: return access(instruction);
    case Op::unreachable: return;
    case Op::ret:
    case Op::resume: return operands(instruction, accept("void") ? 0 : 1);
    case Op::fneg:
    case Op::freeze: return listed(1, 0);
    case Op::select: return listed(3, 1);
    case Op::insertelement: return listed(3, 0);
    case Op::extractelement:
      listed(2, 0);
      instruction.type = instruction.type.element();
      return;
    case Op::shufflevector:
      listed(3, 2);
      instruction.type = instruction.type.with_element(all[0].type);
      return require(all[0].type.is_vector());
    case Op::extractvalue:
    case Op::insertvalue:
      listed(op == Op::extractvalue ? 1 : 2, 0);
      while (!failed_ && accept(",")) require(all.emplace_back(value(Type::integer(32))).kind == Value::Kind::number);
      return;
    default: require(false);
  }
}

Instruction read_instruction(std::string_view line, const Dialect& dialect) {
  Instruction instruction;
  size_t end = metadata_start(line);
  std::vector<Attachment> metadata;
  Reader tail(line.substr(end), dialect);
  while (!tail.failed() && tail.accept(",")) metadata.push_back(tail.attachment());
  if (tail.failed() || tail.next() != '\0') {
    end = line.size();
    metadata.clear();
  }
  Reader reader(line.substr(0, end), dialect);
  if (reader.next() == '%') {
    instruction.name = Name(reader.token());
    reader.accept("=");
  }
  const std::string_view body = reader.rest();
  reader.instruction(instruction);
  if (reader.failed() || reader.next() != '\0') instruction = as_verbatim(instruction, body, dialect);
  instruction.metadata = std::move(metadata);
  return instruction;
}

}  // namespace convfuzz::ir
