// The IR that makes calls and compares their results.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "ir/calls/harness.hpp"
#include "ir/calls/replay.hpp"
#include "ir/cut/interface.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::ir {
namespace {

size_t lane_bytes(Type lane) { return static_cast<size_t>(lane.bits) / 8; }

/// An array of numbers where that is readable, and a string where it would be long.
Value as_data(std::string_view bytes, Type lane) {
  constexpr size_t most_numbers = 256;
  const size_t size = lane_bytes(lane), count = bytes.size() / size;
  const Value string =
      Value::of_text(Type::array(std::ssize(bytes), Type::integer(8)), Value::Kind::bytes, std::string(bytes));
  if (count > (size == 1 ? 32 : most_numbers)) return string;
  std::vector<Bits> numbers;
  for (size_t at = 0; at < bytes.size(); at += size) {
    Bits& bits = numbers.emplace_back();
    for (size_t byte = size; byte-- > 0;) bits = bits << 8 | static_cast<unsigned char>(bytes[at + byte]);
    if (std::isnan(to_double(bits, lane))) return string;
  }
  return Value::numbers(Type::array(static_cast<int64_t>(count), lane), std::move(numbers));
}

class MainWriter {
 public:
  void write(const Function& kernel, const Call& call, Layout layout) {
    Instruction invocation{.op = Op::call,
                           .type = kernel.type,
                           .callee = kernel.name,
                           .result_attributes = how_passed(kernel.result_attributes),
                           .attributes = {Attribute("noinline")}};
    const auto by_pointer = [&](size_t index) {
      return index >= kernel.parameters.size() ||
             (kernel.parameters[index].type.is_pointer() && !call[index].holds_pointer);
    };
    std::vector<Value> starts;
    for (size_t index = 0; index < call.size() - (kernel.type.is_void() ? 0 : 1); ++index) {
      starts.push_back(define_data("data", call[index].bytes, call[index]));
      if (layout == Layout::guarded && by_pointer(index)) starts.back() = guard(starts.back(), call[index]);
    }
    for (size_t index = 0; index < starts.size(); ++index) {
      for (const auto& [at, slot, offset] : call[index].links)
        add({.op = Op::store,
             .operands = {moved(starts[slot], offset), cast(moved(starts[index], at), Type::pointer_to(bytes_))},
             .flags = kVolatile,
             .alignment = 1});
    }
    for (size_t index = 0; index < kernel.parameters.size(); ++index) {
      const Type type = kernel.parameters[index].type;
      const Value address = moved(starts[index], call[index].offset);
      invocation.operands.push_back(!by_pointer(index) ? load(address, type, call[index])
                                    : type.is_opaque() ? address
                                                       : cast(address, type));
      invocation.operands.back().attributes = how_passed(kernel.parameters[index].attributes);
    }
    Value result = add(std::move(invocation));
    if (!kernel.type.is_void()) {
      starts.push_back(define_data("result", call.back().bytes, call.back()));
      if (held_as(result.type) != result.type) result = add({{}, Op::zext, held_as(result.type), {result}});
      add({.op = Op::store,
           .operands = {result, cast(starts.back(), address_of(result.type))},
           .flags = kVolatile,
           .alignment = call.back().alignment});
    }
    for (size_t index = 0; index < call.size(); ++index) compare(starts[index], call[index]);
  }

  /// Makes a function of what has been written since the last.
  void finish(Name name, const Function* kernel, bool is_local) {
    Function function{name, Type::integer(32),
                      {},   {{Name("%entry"), std::exchange(body_, {})}},
                      {},   {Attribute("noinline"), Attribute("optnone")}};
    if (is_local) function.result_attributes = {Attribute("internal")};
    function.blocks[0].instructions.push_back(make_return(status_.value_or(Value::zero(function.type))));
    status_.reset();
    // The CPU and its features decide in which registers vectors are passed, so both sides must have the same. But a
    // caller in SME's streaming mode would need run-time support that few C libraries have.
    for (const Attribute& attribute : kernel != nullptr ? kernel->attributes : Attributes()) {
      if (attribute.kind >= Attr::target_cpu && attribute.kind <= Attr::vscale_range)
        function.attributes.push_back(attribute);
    }
    module_.functions.push_back(std::move(function));
  }

  void check(Name callee, std::vector<Value> arguments = {}) {
    const Value differs =
        add({.op = Op::call, .type = Type::integer(32), .operands = std::move(arguments), .callee = callee});
    status_ = status_ ? add({{}, Op::or_, differs.type, {*status_, differs}}) : differs;
  }

  std::string text() const {
    return module_.text()
        .append(compares_ ? compare_function() : "")
        .append(masks_ ? masked_compare_function() : "")
        .append(guards_ ? guard_function() : "");
  }

 private:
  static Value size(size_t number) { return Value::number(Type::integer(64), number); }

  /// No version reads "ptr*".
  static Type address_of(Type type) { return type.is_opaque() ? type.element() : Type::pointer_to(type); }

  Value add(Instruction instruction) {
    if (!instruction.type.is_void()) instruction.name = Name(fmt::format("%t{}", values_++));
    return body_.emplace_back(std::move(instruction)).result();
  }

  Value cast(const Value& pointer, Type type) {
    if (pointer.type == type) return pointer;
    if (pointer.is_local()) return add({{}, Op::bitcast, type, {pointer}});
    const bool is_cast = pointer.kind == Value::Kind::expression;
    return Value::expression({{}, Op::bitcast, type, {is_cast ? pointer.contents->expression->operands[0] : pointer}});
  }

  Value moved(const Value& start, size_t offset) {
    if (offset == 0) return start;
    return add(
        {.op = Op::getelementptr, .type = bytes_, .operands = {start, size(offset)}, .subject = Type::integer(8)});
  }

  Value guard(const Value& start, const Slot& slot) {
    guards_ = true;
    return add({.op = Op::call, .type = bytes_, .operands = {start, size(slot.bytes.size())}, .callee = guard_name()});
  }

  Value load(const Value& address, Type type, const Slot& slot) {
    const Value held = add({.op = Op::load,
                            .type = held_as(type),
                            .operands = {cast(address, address_of(held_as(type)))},
                            .flags = kVolatile,
                            .alignment = slot.alignment});
    return held.type == type ? held : add({{}, Op::trunc, type, {held}});
  }

  /// Gives its address, as an `i8*`.
  Value define_data(std::string_view role, std::string_view bytes, const Slot& slot) {
    const Name name(fmt::format("@{}{}{}", kHarnessPrefix, role, counts_[role]++));
    module_.variables.push_back({name, as_data(bytes, slot.lane), {Attribute("internal")}, false, slot.alignment});
    return cast(Value::global(Type::pointer_to(module_.variables.back().initial.type), name), bytes_);
  }

  void compare(const Value& start, const Slot& slot) {
    if (slot.expected.empty()) return;
    const Value expected = define_data("expected", slot.expected, slot), length = size(slot.expected.size());
    (slot.checked.empty() ? compares_ : masks_) = true;
    if (!slot.checked.empty())
      return check(Name("@harness.differs.where"), {start, expected, define_data("checked", slot.checked, {}), length});
    check(Name("@harness.differs"), {start, expected, length, size(0), Value::number(Type::integer(8), 0)});
  }

  const Type bytes_ = Type::pointer_to(Type::integer(8));
  bool compares_ = false;
  bool masks_ = false;
  bool guards_ = false;
  int values_ = 0;
  std::unordered_map<std::string_view, int> counts_;
  Module module_;
  std::vector<Instruction> body_;
  std::optional<Value> status_;
};

}  // namespace

std::string emit_calls(const Function& kernel, std::span<const Call> calls, Layout layout) {
  MainWriter writer;
  for (const Call& call : calls) writer.write(kernel, call, layout);
  writer.finish(Name("@main"), &kernel, false);
  return writer.text();
}

std::string emit_invocations(std::span<const Invocation> all) {
  MainWriter writer;
  std::vector<Name> names;
  for (const auto& [kernel, call, layout] : all) {
    writer.write(*kernel, call, layout);
    writer.finish(names.emplace_back(fmt::format("@{}call{}", kHarnessPrefix, names.size())), kernel, true);
  }
  for (const Name name : names) writer.check(name);
  writer.finish(Name("@main"), nullptr, false);
  return writer.text();
}

}  // namespace convfuzz::ir
