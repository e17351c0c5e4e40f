#include "ir/interpreter/targets/probe.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

Type in_memory(Type type) { return type.bits == 1 ? type.with_element(Type::integer(8)) : type; }

/// Defines `%NAME.at`, a pointer to `type` at that offset from `base`.
std::string address_lines(std::string_view name, std::string_view base, size_t offset, Type type) {
  return fmt::format("  %{0}.byte = getelementptr i8, i8* %{1}, i64 {2}\n  %{0}.at = bitcast i8* %{0}.byte to {3}*\n",
                     name, base, offset, in_memory(type).text());
}

bool is_plain_constant(const Value& value) {
  bool plain = true;
  value.for_each_part([&](const Value& part) {
    using enum Value::Kind;
    plain = plain && has(std::array{number, zero, splat, numbers, list}, part.kind);
  });
  return plain;
}

}  // namespace

void ProbedCall::add_part(std::vector<Part>& parts, Type type, const Shape& shape) const {
  const size_t offset = parts.empty() ? 0 : (parts.back().end() + 15) / 16 * 16;
  parts.push_back({type, shape.cells, offset});
  if (!type.is_numeric() || !has(std::array{1, 8, 16, 32, 64}, type.bits) || parts.back().end() > Processor::kMostBytes)
    unsupported(std::string(operation_name(call_)));
}

ProbedCall::ProbedCall(const Inputs& in) : call_(*in.step.source) {
  const std::string name = in.step.name();
  std::vector<std::string> types;
  for (size_t index = 0; index < call_.operands.size(); ++index) {
    add_part(operands_, call_.operands[index].type, in.shape(index));
    types.push_back(call_.operands[index].type.text());
  }
  if (call_.type.kind != Type::Kind::structure) add_part(results_, call_.type, in.result());
  for (size_t index = 0; call_.type.kind == Type::Kind::structure && index < in.result().members; ++index)
    add_part(results_, call_.type.members()[index], *in.result().member(index).shape);
  if (results_.empty()) unsupported(name);

  Processor& processor = *in.machine.environment().processor;
  const std::string declaration =
      fmt::format("declare {} {}({})\n", call_.type.text(), call_.callee.text(), fmt::join(types, ", "));
  const auto declared = processor.look_up(declaration);
  if (!declared) unsupported(name + ", which no LLVM here knows");
  if (!declared->is_pure) unsupported(name + ", which is not pure");

  // Some intrinsics need constants where their declaration does not say so: numbers, or even vectors.
  enum Constants { immediates, scalars, all };
  const bool is_upgraded = declared->immediates.size() != operands_.size();
  for (const Constants constants : {is_upgraded ? scalars : immediates, scalars, all}) {
    built_in_.clear();
    for (const Value& operand : call_.operands) {
      const bool is_immediate = !is_upgraded && declared->immediates[built_in_.size()];
      if (is_immediate && !is_plain_constant(operand)) unsupported("a malformed " + name);
      const bool is_scalar = operand.type.is_integer() && !operand.type.is_vector();
      built_in_.push_back(is_immediate ||
                          (is_plain_constant(operand) && (constants == all || (constants == scalars && is_scalar))));
    }
    probe_ = processor.compile(module_text(*in.step.caller, declaration));
    if (probe_) return;
  }
  unsupported(name + ", which does not compile alone");
}

std::string ProbedCall::module_text(const Function& caller, const std::string& declaration) const {
  std::string text = declaration + "define void @probe(i8* %operands, i8* %results) nounwind";
  for (const Attribute& attribute : caller.attributes) {
    if (attribute.kind == Attr::target_cpu || attribute.kind == Attr::target_features)
      text += fmt::format(" {}{}", attribute.key.text(), attribute.argument.text());
  }
  text += " {\n";
  std::vector<std::string> arguments;
  for (const Part& part : operands_) {
    const size_t index = arguments.size();
    Value argument = call_.operands[index];
    argument.attributes.clear();
    if (!built_in_[index]) {
      const std::string name = fmt::format("a{}", index), held = in_memory(part.type).text();
      const bool of_bits = part.type.bits == 1;
      text += address_lines(name, "operands", part.offset, part.type);
      text += fmt::format("  %{0} = load volatile {1}, {1}* %{0}.at, align 16\n", name, held);
      if (of_bits) text += fmt::format("  %{0}.bits = trunc {1} %{0} to {2}\n", name, held, part.type.text());
      argument = Value::local(part.type, Name(fmt::format("%{}{}", name, of_bits ? ".bits" : "")));
    }
    arguments.push_back(argument.text());
  }
  const std::string whole = call_.type.text();
  text += fmt::format("  %r = call {} {}({})\n", whole, call_.callee.text(), fmt::join(arguments, ", "));
  for (size_t index = 0; index < results_.size(); ++index) {
    const Type type = results_[index].type;
    const std::string name = fmt::format("r{}", index), held = in_memory(type).text();
    const bool is_member = call_.type.kind == Type::Kind::structure;
    if (is_member) text += fmt::format("  %{} = extractvalue {} %r, {}\n", name, whole, index);
    text += fmt::format("  %{}.held = {} {} %{} to {}\n", name, type.bits == 1 ? "zext" : "bitcast", type.text(),
                        is_member ? name : "r", held);
    text += address_lines(name, "results", results_[index].offset, type);
    text += fmt::format("  store {1} %{0}.held, {1}* %{0}.at, align 16\n", name, held);
  }
  return text + "  ret void\n}\n";
}

Lanes ProbedCall::run(std::span<const Lanes> operands) const {
  std::string bytes(operands_.empty() ? 0 : operands_.back().end(), '\0');
  for (size_t index = 0; index < operands_.size(); ++index) {
    const Part& part = operands_[index];
    for (size_t lane = 0; lane < part.cells; ++lane)
      std::memcpy(&bytes[part.offset + lane * part.lane_bytes()], &operands[index].at(lane).bits, part.lane_bytes());
  }
  const std::vector<std::string> answers = probe_(bytes, results_.back().end());
  if (answers.empty()) unsupported(fmt::format("{}, which this CPU and qemu lack", operation_name(call_)));
  Lanes result;
  for (const Part& part : results_) {
    for (size_t at = part.offset; at < part.end(); at += part.lane_bytes()) {
      const auto lane_of = [&](const std::string& answer) {
        Bits bits = 0;
        std::memcpy(&bits, &answer.at(at), part.lane_bytes());
        return truncate(bits, part.type.bits);
      };
      const Bits bits = lane_of(answers[0]);
      const bool agree =
          std::ranges::all_of(answers, [&](const std::string& answer) { return lane_of(answer) == bits; });
      result.push_back(agree ? Cell{bits} : Cell::undef(part.type.bits));
    }
  }
  return result;
}

}  // namespace convfuzz::ir::machine
