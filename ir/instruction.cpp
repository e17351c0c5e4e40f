// Reads and prints one instruction.
#include <fmt/format.h>

#include "ir/module.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

bool is_comparison(const Instruction& instruction) {
  return instruction.opcode == "icmp" || instruction.opcode == "fcmp";
}

/// Where the attachments start: at the first ", !name" outside brackets.
size_t metadata_start(std::string_view text) {
  if (!contains(text, "!")) return text.size();
  for (Cursor cursor(text); !cursor.peek().empty();) {
    const size_t at = text.size() - cursor.rest().size();
    if (cursor.token() == "," && cursor.peek().starts_with('!')) return at;
  }
  return text.size();
}

/// Reads typed operands for as long as they follow, each but a `first` one after a comma.
void read_operands(Cursor& cursor, Instruction& instruction, bool first) {
  for (Cursor ahead = cursor; first || ahead.accept(","); first = false) {
    Operand operand = ahead.operand();
    if (operand.value.empty()) return;
    instruction.operands.push_back(std::move(operand));
    cursor = ahead;
  }
}

bool read_call(Cursor& cursor, Instruction& call) {
  call.type = cursor.type();
  if (call.type.ends_with(')') && !is_pointer(call.type)) {
    call.subject = call.type;
    Cursor signature(call.subject);
    while (signature.peek() != trim(signature.rest())) signature.token();
    call.type = trim(std::string_view(call.subject).substr(0, call.subject.size() - signature.rest().size()));
  }
  call.operands.push_back({"", cursor.value()});
  if (call.operands[0].value.empty() || !cursor.peek().starts_with('(')) return false;
  for (const std::string_view item : items(cursor.token())) {
    const Operand& argument = call.operands.emplace_back(Cursor(item).operand());
    if (argument.value.empty() || (argument.type == "metadata" && contains(argument.value, "%"))) return false;
  }
  if (call.opcode == "call") return true;
  while (!cursor.peek().empty() && !cursor.accept("to")) call.suffix += " " + cursor.attribute();
  call.operands.push_back(cursor.operand());
  cursor.accept("unwind");
  call.operands.push_back(cursor.operand());
  return call.operands.back().is_label() && !contains(call.suffix, "%");
}

bool read_phi(Cursor& cursor, Instruction& phi) {
  phi.type = cursor.type();
  do {
    const auto pair = items(cursor.token());
    if (pair.size() != 2) return false;
    phi.operands.push_back({phi.type, std::string(pair[0])});
    phi.operands.push_back({"label", std::string(pair[1])});
  } while (cursor.accept(","));
  return true;
}

bool read_switch(Cursor& cursor, Instruction& choice) {
  choice.type = "void";
  read_operands(cursor, choice, true);
  const std::string_view table = cursor.token();
  if (table.size() < 2) return false;
  for (Cursor cases(table.substr(1, table.size() - 2)); !cases.peek().empty();) {
    const size_t before = choice.operands.size();
    read_operands(cases, choice, true);
    if (choice.operands.size() != before + 2) return false;
  }
  return !choice.operands.empty() && choice.operands.size() % 2 == 0;
}

/// The result type of an instruction that is just a list of operands. Nothing when it is not one, or is malformed.
std::optional<std::string> listed_result(const Instruction& instruction) {
  const auto is = [&](std::string_view opcode, size_t count) {
    return instruction.opcode == opcode && instruction.operands.size() == count;
  };
  const auto type = [&](size_t index) { return instruction.operands[index].type; };
  if (is("store", 2) || is("br", 1) || is("br", 3) || is("ret", 1) || is("resume", 1) || is("unreachable", 0)) {
    return "void";
  }
  if (is("fneg", 1) || is("freeze", 1) || is("insertelement", 3) || is("insertvalue", 2)) return type(0);
  if (is("select", 3) || is("atomicrmw", 2)) return type(1);
  if (is("extractelement", 2)) return scalar_type(type(0));
  if (is("shufflevector", 3)) return shaped_like(type(2), scalar_type(type(0)));
  if (is("cmpxchg", 3)) return fmt::format("{{ {}, i1 }}", type(1));
  if (is("extractvalue", 1)) return "";
  return std::nullopt;
}

bool read_body(Cursor& cursor, Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  auto& operands = instruction.operands;
  instruction.flags = cursor.attributes();
  if (instruction.is_call()) return read_call(cursor, instruction);
  if (opcode == "phi") return read_phi(cursor, instruction);
  if (opcode == "switch") return read_switch(cursor, instruction);
  if (opcode == "landingpad" || (opcode == "ret" && trim(cursor.rest()) == "void")) {
    instruction.type = cursor.type();
    return !instruction.type.empty();
  }
  if (opcode == "load" || opcode == "alloca" || opcode == "getelementptr") {
    (opcode == "load" ? instruction.type : instruction.subject) = cursor.type();
    read_operands(cursor, instruction, false);
    return opcode == "alloca" || !operands.empty();
  }
  read_operands(cursor, instruction, true);
  if (instruction.is_cast()) {
    if (cursor.accept("to")) instruction.type = cursor.type();
    return operands.size() == 1 && !instruction.type.empty();
  }
  if (instruction.is_binary() || is_comparison(instruction)) {
    if (operands.size() != 1 || !cursor.accept(",")) return false;
    operands.push_back({operands[0].type, cursor.value()});
    instruction.type = is_comparison(instruction) ? shaped_like(operands[0].type, "i1") : operands[0].type;
    return !operands[1].value.empty() && (instruction.is_binary() || !instruction.flags.empty());
  }
  const auto type = listed_result(instruction);
  instruction.type = type.value_or("");
  return type.has_value();
}

void keep_verbatim(std::string_view body, Instruction& instruction) {
  instruction.verbatim = true;
  instruction.operands.clear();
  instruction.flags.clear();
  instruction.subject.clear();
  const char* copied = body.data();
  for_each_word(body, [&](std::string_view word) {
    if (!word.starts_with('%')) return;
    const std::string before(copied, word.data());
    instruction.operands.push_back({before.ends_with("label ") ? "label" : "", std::string(word), before});
    copied = word.data() + word.size();
  });
  instruction.suffix.assign(copied, body.data() + body.size());
}

std::string listed(const std::vector<Operand>& operands, size_t begin, size_t end) {
  std::string text;
  for (size_t index = begin; index < end; ++index)
    text.append(index > begin ? ", " : "").append(operands[index].text());
  return text;
}

/// What follows the opcode and its flags.
std::string print_body(const Instruction& instruction) {
  const std::string &opcode = instruction.opcode, &type = instruction.type, &suffix = instruction.suffix;
  const auto& operands = instruction.operands;
  const size_t count = operands.size();
  if (instruction.is_call()) {
    const size_t end = opcode == "invoke" ? count - 2 : count;
    std::string text = fmt::format("{} {}({}){}", instruction.subject.empty() ? type : instruction.subject,
                                   operands[0].value, listed(operands, 1, end), suffix);
    if (end < count) text += fmt::format(" to {} unwind {}", operands[end].text(), operands[end + 1].text());
    return text;
  }
  if (opcode == "phi") {
    std::string text = type;
    for (size_t index = 0; index + 1 < count; index += 2) {
      text += fmt::format("{} [ {}, {} ]", index > 0 ? "," : "", operands[index].value, operands[index + 1].value);
    }
    return text;
  }
  if (opcode == "switch") {
    std::string text = listed(operands, 0, 2) + " [";
    for (size_t index = 2; index < count; index += 2) text += " " + listed(operands, index, index + 2);
    return text + " ]";
  }
  if (instruction.is_cast()) return fmt::format("{} to {}{}", operands[0].text(), type, suffix);
  if (instruction.is_binary() || is_comparison(instruction)) {
    return fmt::format("{}, {}{}", operands[0].text(), operands[1].value, suffix);
  }
  const bool names_result = opcode == "load" || opcode == "landingpad" || (opcode == "ret" && count == 0);
  const std::string& named = names_result ? type : instruction.subject;
  return named + (!named.empty() && count > 0 ? ", " : "") + listed(operands, 0, count) + suffix;
}

}  // namespace

bool Instruction::is_terminator() const {
  static constexpr std::string_view names[] = {"br",          "ret",      "switch",    "unreachable",
                                               "invoke",      "resume",   "callbr",    "indirectbr",
                                               "catchswitch", "catchret", "cleanupret"};
  return has(names, opcode);
}

bool Instruction::is_cast() const {
  static constexpr std::string_view names[] = {"bitcast",  "trunc",    "zext",      "sext",         "fptrunc",
                                               "fpext",    "fptosi",   "fptoui",    "sitofp",       "uitofp",
                                               "ptrtoint", "inttoptr", "ptrtoaddr", "addrspacecast"};
  return !verbatim && has(names, opcode);
}

bool Instruction::is_debug_info() const {
  if (!verbatim) return opcode.starts_with('#') || intrinsic().starts_with("llvm.dbg.");
  return opcode.starts_with('#') || contains(operands.empty() ? suffix : operands[0].attributes, "@llvm.dbg.");
}

bool Instruction::is_binary() const {
  static constexpr std::string_view names[] = {"add",  "sub",  "mul",  "and",  "or",   "xor",  "shl",  "lshr", "ashr",
                                               "sdiv", "udiv", "srem", "urem", "fadd", "fsub", "fmul", "fdiv", "frem"};
  return !verbatim && has(names, opcode);
}

std::string Instruction::text() const {
  std::string line = name.empty() ? "" : name + " = ";
  if (!marker.empty()) line += marker + " ";
  line += opcode;
  if (verbatim) {
    for (const Operand& operand : operands) line += operand.attributes + operand.value;
    return line + suffix + metadata;
  }
  for (const std::string& flag : flags) line += " " + flag;
  const std::string body = print_body(*this);
  return line.append(body.empty() ? "" : " ").append(body).append(metadata);
}

Instruction parse_instruction(std::string_view line) {
  Instruction instruction;
  const size_t metadata = metadata_start(line);
  instruction.metadata = line.substr(metadata);
  Cursor cursor(line.substr(0, metadata));
  if (cursor.peek().starts_with('%')) {
    instruction.name = cursor.token();
    cursor.accept("=");
  }
  if (cursor.peek().ends_with("tail")) instruction.marker = cursor.token();
  instruction.opcode = cursor.token();
  const std::string_view body = cursor.rest();
  // A local name in the rest, as in an operand bundle, would be a use that no pass sees.
  if (read_body(cursor, instruction) && !contains(cursor.rest(), "%")) {
    instruction.suffix += cursor.rest();
  } else {
    keep_verbatim(body, instruction);
  }
  return instruction;
}

}  // namespace convfuzz::ir
