#include "ir/text/special.hpp"

#include "ir/text/reader.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

std::string read_quoted(Reader& reader) {
  const std::string_view word = reader.token();
  const bool is_quoted = word.size() >= 2 && word.starts_with('"');
  reader.require(is_quoted);
  return std::string(is_quoted ? word.substr(1, word.size() - 2) : "");
}

void read_assembly(Reader& reader, Special& special) {
  Instruction& call = special.plain;
  while (!reader.failed() && !reader.at_type()) reader.attribute(call.result_attributes);
  reader.type();
  reader.expect("asm");
  for (const std::string_view word : {"sideeffect", "alignstack", "inteldialect"}) reader.accept(word);
  special.operation = read_quoted(reader);
  reader.expect(",");
  special.constraints = read_quoted(reader);
  reader.expect("(");
  while (!reader.failed() && !reader.accept(")")) {
    if (!call.operands.empty()) reader.expect(",");
    call.operands.push_back(reader.operand());
  }
  while (!reader.failed() && reader.next() != '\0') reader.attribute(call.attributes);
}

void read_atomic(Reader& reader, Special& special) {
  Instruction& access = special.plain;
  const Op op = access.op;
  if (op == Op::load || op == Op::store) reader.expect("atomic");
  if (op == Op::cmpxchg && reader.accept("weak")) special.operation = "weak";
  reader.accept("volatile");
  if (op == Op::atomicrmw) special.operation = reader.token();
  if (op == Op::load) {
    reader.type();
    reader.expect(",");
  }
  const size_t count = op == Op::fence ? 0 : op == Op::load ? 1 : op == Op::cmpxchg ? 3 : 2;
  for (size_t index = 0; index < count; ++index) {
    if (index > 0) reader.expect(",");
    access.operands.push_back(reader.operand());
  }
  if (reader.accept("syncscope")) reader.group();
  while (has(std::array{"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}, reader.peek()))
    reader.token();
  if (!reader.accept(",")) return;
  reader.expect("align");
  access.alignment = static_cast<size_t>(std::max<int64_t>(parse_integer(reader.token()).value_or(0), 0));
}

}  // namespace

std::optional<Special> read_special(const Instruction& verbatim) {
  const Op op = verbatim.op;
  if (!has(std::array{Op::load, Op::store, Op::atomicrmw, Op::cmpxchg, Op::fence, Op::call}, op)) return std::nullopt;
  Instruction body = verbatim;
  body.name = {};
  body.metadata.clear();
  const std::string text = body.text();
  const Dialect dialect;
  Reader reader(text, dialect);
  if (!reader.accept("tail")) reader.accept("notail");
  reader.token();
  Special special{{.name = verbatim.name, .op = op, .type = verbatim.type, .metadata = verbatim.metadata}};
  op == Op::call ? read_assembly(reader, special) : read_atomic(reader, special);
  return reader.failed() || reader.next() != '\0' ? std::nullopt : std::optional(std::move(special));
}

std::optional<Type> pointee_of(const Attribute& attribute, Type pointer) {
  if (!attribute.argument) return pointer.members().empty() ? std::nullopt : std::optional(pointer.members()[0]);
  const Dialect dialect;
  Reader reader(attribute.argument.text(), dialect);
  reader.expect("(");
  const Type type = reader.type();
  return reader.failed() ? std::nullopt : std::optional(type);
}

}  // namespace convfuzz::ir
