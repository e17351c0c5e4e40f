// Calls of functions that are written for the purpose, under any convention.
#include "generator/scalar/program.hpp"

namespace convfuzz::scalar {
namespace {

struct Convention {
  int weight;
  std::string_view name;
  int since_on_x86;
  int since_on_aarch64;
};
constexpr int kNever = INT32_MAX;
constexpr Convention kConventions[] = {
    {40, "", 0, 0},
    {20, "fastcc", 0, 0},
    {12, "coldcc", 0, kNever},
    {10, "preserve_mostcc", 17, 17},
    {6, "preserve_allcc", 17, 17},
    {10, "aarch64_vector_pcs", kNever, 8},
};

ir::Attributes draw_convention(const Dialect& dialect, Dice random) {
  const std::string_view name = random
                                    .weighted(kConventions,
                                              [&](const Convention& row) {
                                                const int since = dialect.configuration.arch() == Arch::x86
                                                                      ? row.since_on_x86
                                                                      : row.since_on_aarch64;
                                                return since <= dialect.version ? row.weight : 0;
                                              })
                                    .name;
  return name.empty() ? ir::Attributes() : ir::Attributes{ir::Attribute(name)};
}

/// A value of that type to which every one of `parameters` makes a difference.
Value mix(Writer& helper, const std::vector<Value>& parameters, Type type) {
  Value sum = number(type, helper.random.between(1, 3));
  for (Value term : parameters) {
    if (term.type != type && term.type.is_vector())
      term = helper.add(
          {{}, extractelement, term.type.element(), {term, tile::word(helper.random.between(0, term.type.lanes - 1))}});
    // A float may not fit an integer, and its bits always do.
    if (term.type.is_float() && type.is_integer())
      term = helper.add({{}, bitcast, Type::integer(term.type.bits), {term}});
    term = helper.convert(term, type.element(), helper.random.coin());
    if (term.type != type)
      term = helper.add(
          {{}, insertelement, type, {Value::zero(type), term, tile::word(helper.random.between(0, type.lanes - 1))}});
    sum = helper.apply(type.is_float() ? fsub : sub, {term, sum});
  }
  return sum;
}

}  // namespace

void Program::call() {
  const auto any_type = [&] { return k.random.percent(chance::kVectorInCall) ? draw_vector() : draw_type(); };
  Writer helper(k.module, k.dialect, k.random, "helper" + std::to_string(helpers_++));
  ir::Instruction site{.op = Op::call, .result_attributes = draw_convention(k.dialect, k.random)};
  std::vector<Value> parameters;
  const Type usual = any_type();
  for (int count = k.random.pick({1, 2, 2, 3, 5, 9, 12}); count > 0; --count) {
    const Type type = k.random.coin() ? usual : any_type();
    Value argument = k.random.percent(chance::kConstantArgument) ? k.invariant(type) : leaf(type);
    if (type.is_integer() && !type.is_vector() && type.bits < 32 && k.random.coin())
      argument.attributes.emplace_back(k.random.pick({"signext", "zeroext"}));
    parameters.push_back(helper.parameter(type, argument.attributes));
    site.operands.push_back(std::move(argument));
  }
  std::vector<Type> fields;
  for (int count = k.random.pick({1, 1, 1, 1, 2, 3, 5}); count > 0; --count)
    fields.push_back(k.random.coin() ? usual : any_type());
  Value result = fields.size() == 1 ? mix(helper, parameters, fields[0]) : Value::zero(Type::structure(fields));
  for (int at = 0; fields.size() > 1 && at < std::ssize(fields); ++at)
    result = helper.add({{}, insertvalue, result.type, {result, mix(helper, parameters, fields[at]), tile::word(at)}});
  ir::Function& made = helper.finish(result);
  made.result_attributes = site.result_attributes;
  made.attributes = {ir::Attribute("noinline"), ir::Attribute("nounwind")};

  site.type = made.type;
  site.callee = made.name;
  if (k.random.percent(chance::kTailCall)) site.flags = ir::kTail;
  const Value returned = k.add(std::move(site));
  if (fields.size() == 1) return note(returned);
  for (int at = 0; at < std::ssize(fields); ++at)
    note(k.add({{}, extractvalue, fields[at], {returned, tile::word(at)}}));
}

}  // namespace convfuzz::scalar
