#include "ir/whole/noise.hpp"

#include <cmath>

#include "ir/edit/edit.hpp"
#include "ir/model/arithmetic.hpp"
#include "ir/whole/hooks.hpp"
#include "ir/whole/stubs.hpp"

namespace convfuzz::ir {
namespace {

constexpr Flags kRoundingLicences = kReassociate | kContract | kReciprocal | kApproximate;
constexpr double kEstimateError = 0x1p-13;

/// Relative to the value. For float that is 128 roundings.
double rounding_error(Type type) {
  switch (type.kind) {
    case Type::Kind::half: return 0x1p-9;
    case Type::Kind::bfloat: return 0x1p-6;
    case Type::Kind::single: return 0x1p-17;
    default: return 0x1p-44;
  }
}

Flags licence_of(const Attribute& attribute) {
  if (!attribute.is_on()) return 0;
  switch (attribute.kind) {
    case Attr::unsafe_math: return kFastMath;
    case Attr::approximate:
    case Attr::estimates: return kApproximate | kReciprocal;
    case Attr::no_nans: return kNoNans;
    case Attr::no_infinities: return kNoInfinities;
    default: return 0;
  }
}

/// Emits the noise of one instruction.
struct NoiseWriter {
  Insertion& out;

  static bool fits(Type type) {
    constexpr int widest_vscale = 16;
    return type.is_numeric() &&
           std::max(type.lanes, 1) * (type.scalable ? widest_vscale : 1) * std::max(type.bits, 32) <=
               8 * static_cast<int>(hooks::kNoiseBytes);
  }

  Value constant(Type type, Bits bits) const {
    if (!type.scalable) return Value::number(type, bits);
    const Value first =
        out.add({{},
                 Op::insertelement,
                 type,
                 {Value::undef(type), Value::number(type.element(), bits), Value::zero(Type::integer(32))}});
    return out.add(
        {{}, Op::shufflevector, type, {first, Value::undef(type), Value::zero(type.with_element(Type::integer(32)))}});
  }
  Value real(Type type, double number) const { return constant(type, from_double(number, type.element())); }

  Value load_noise(Type type, bool as_floats) const {
    const Value address = out.add(Type::integer(64), fmt::format("call i64 @{}(i64 {:d})", CONVFUZZ_NOISE, as_floats));
    return out.add({.op = Op::load,
                    .type = type,
                    .operands = {out.cast(Op::inttoptr, address, Type::pointer_to(type))},
                    .alignment = 1});
  }

  Value shaken(const Value& value, double error) const {
    if (!value.type.is_float() || !fits(value.type)) return value;
    const Type wide = value.type.with_element(value.type.bits == 64 ? Type::f64() : Type::f32());
    const Value change = out.binary(
        Op::fmul, out.cast(Op::fpext, load_noise(wide.with_element(Type::f32()), true), wide), real(wide, error));
    const Value factor = out.binary(Op::fadd, change, real(wide, 1));
    return out.cast(Op::fptrunc, out.binary(Op::fmul, out.cast(Op::fpext, value, wide), factor), value.type);
  }

  Value either(const std::optional<Value>& a, const Value& b) const { return a ? out.binary(Op::or_, *a, b) : b; }

  std::optional<Value> wraps(const Instruction& source, const Value& result, Op extension) const {
    const Value &a = source.operands[0], &b = source.operands.back();
    if (source.op == Op::trunc) return out.compare(Predicate::ne, out.cast(extension, result, a.type), a);
    if (source.op == Op::shl)
      return out.compare(Predicate::ne, out.binary(extension == Op::sext ? Op::ashr : Op::lshr, result, b), a);
    if (!is_binary(source.op) || result.type.bits > 64) return std::nullopt;
    const Type wide = result.type.with_element(Type::integer(2 * result.type.bits));
    const Value first = out.cast(extension, a, wide),
                exact = out.binary(source.op, first, out.cast(extension, b, wide));
    return out.compare(Predicate::ne, exact, out.cast(extension, result, wide));
  }

  /// The lanes of the result that are poison or undef because of this very instruction.
  std::optional<Value> spoiled(const Instruction& source, const Value& result, Flags flags) const {
    const Op op = source.op;
    const std::vector<Value>& operands = source.operands;
    std::optional<Value> bad;
    for (const auto& [flag, extension] : {std::pair(kNoSignedWrap, Op::sext), std::pair(kNoUnsignedWrap, Op::zext)}) {
      if (const auto wrapped = (flags & flag) != 0 ? wraps(source, result, extension) : std::nullopt)
        bad = either(bad, *wrapped);
    }
    if (is_shift(op) && operands[1].is_local())
      bad = either(bad, out.compare(Predicate::uge, operands[1], constant(result.type, result.type.bits)));
    if ((flags & kExact) != 0)
      bad = either(bad, out.compare(Predicate::ne, out.binary(is_shift(op) ? Op::shl : Op::mul, result, operands[1]),
                                    operands[0]));
    if ((flags & kDisjoint) != 0)
      bad = either(
          bad, out.compare(Predicate::ne, out.binary(Op::and_, operands[0], operands[1]), Value::zero(result.type)));
    if ((flags & kNonNegative) != 0)
      bad = either(bad, out.compare(Predicate::slt, operands[0], Value::zero(operands[0].type)));
    if (op == Op::fptosi || op == Op::fptoui) {
      const double top = std::ldexp(1, result.type.bits - (op == Op::fptosi ? 1 : 0));
      bad = out.compare(Predicate::fuge, operands[0], real(operands[0].type, top));
      bad = either(bad, out.compare(op == Op::fptosi ? Predicate::olt : Predicate::ole, operands[0],
                                    real(operands[0].type, op == Op::fptosi ? -top : -1)));
    }
    std::vector<Value> floats{result};
    if (op != Op::select) floats.insert(floats.end(), operands.begin(), operands.end());
    for (const Value& value : (flags & (kNoNans | kNoInfinities)) != 0 ? floats : std::vector<Value>()) {
      if (!value.type.is_float() || value.type.lanes != result.type.lanes || !value.is_local()) continue;
      const Value tested = (flags & kNoInfinities) != 0 ? out.binary(Op::fsub, value, value) : value;
      bad = either(bad, out.compare(Predicate::uno, tested, tested));
    }
    const auto picks = op == Op::shufflevector && !result.type.scalable ? operands[2].lanes() : std::nullopt;
    if (picks && std::ranges::any_of(*picks, &Value::is_undefined)) {
      std::vector<Bits> open;
      for (const Value& pick : *picks) open.push_back(pick.is_undefined() ? 1 : 0);
      bad = Value::numbers(result.type.with_element(Type::integer(1)), std::move(open));
    }
    return bad;
  }
};

}  // namespace

NoiseMaker::NoiseMaker(const Module& module, const Function& function, const Environment& environment)
    : flags_(environment.flags) {
  for (const Attribute& attribute : function.attributes) flags_ |= licence_of(attribute);
  if (may_reorder_floats(module, function, environment)) flags_ |= kReassociate;
}

NoiseMaker::Freedom NoiseMaker::freedom_of(const Instruction& instruction) const {
  if (instruction.verbatim || !instruction.type.is_float()) return Freedom::none;
  const Op op = instruction.op;
  const Flags flags = instruction.flags | flags_;
  const bool is_function = (op >= Op::exp && op <= Op::pow) || op == Op::unknown_intrinsic ||
                           (op == Op::call && is_harmless_library_function(instruction.callee));
  const bool divides = op == Op::fdiv || op == Op::frem || op == Op::sqrt;
  const bool sums = op == Op::fadd || op == Op::fsub || op == Op::fma || op == Op::fmuladd || op == Op::reduce_fadd;
  const bool multiplies = op == Op::fmul || op == Op::reduce_fmul;
  const bool is_rough = (flags & (kApproximate | kReciprocal)) != 0 ||
                        std::ranges::count(instruction.metadata, Annotation::fpmath, &Attachment::kind) > 0;
  if ((divides || is_function) && is_rough) return Freedom::estimate;
  if (sums && (flags & kReassociate) != 0) return Freedom::operands;
  // Some versions keep 16-bit floats in wider registers between operations.
  if (is_function || ((sums || multiplies || divides) && ((flags & kReassociate) != 0 || instruction.type.bits == 16)))
    return Freedom::result;
  if (op == Op::fptrunc && instruction.type.kind == Type::Kind::bfloat) return Freedom::result;
  if (op == Op::fmuladd || (op == Op::fma && (flags & kContract) != 0)) return Freedom::product;
  return multiplies && (flags & kContract) != 0 ? Freedom::result : Freedom::none;
}

void NoiseMaker::add(const Instruction& instruction, Insertion& out) const {
  const NoiseWriter writer{out};
  Instruction copy = instruction;
  const Freedom freedom = freedom_of(instruction);
  for (size_t at = 0; at < copy.operands.size() && !copy.verbatim; ++at) {
    Value& operand = copy.operands[at];
    const bool is_mask = copy.op == Op::shufflevector && at == 2;
    if (operand.is_undefined() && NoiseWriter::fits(operand.type) && !is_mask)
      operand = writer.load_noise(operand.type, false);
    if (freedom == Freedom::operands || (freedom == Freedom::product && at == 0))
      operand = writer.shaken(operand, rounding_error(operand.type));
  }
  if (copy.verbatim || is_terminator(copy.op) || !copy.name || !NoiseWriter::fits(copy.type))
    return out.instructions.push_back(std::move(copy));
  const bool has_floats = copy.type.is_float() || copy.op == Op::fcmp;
  const Flags flags =
      std::exchange(copy.flags, copy.flags & kVolatile) | (has_floats && copy.op != Op::load ? flags_ : 0);
  Value result = out.add(copy);
  const std::optional<Value> spoiled = writer.spoiled(copy, result, flags);
  if (freedom == Freedom::result || freedom == Freedom::estimate)
    result =
        writer.shaken(result, std::max(rounding_error(result.type), freedom == Freedom::estimate ? kEstimateError : 0));
  if (spoiled) out.add({{}, Op::select, result.type, {*spoiled, writer.load_noise(result.type, false), result}});
  out.instructions.back().name = instruction.name;
}

bool may_round_otherwise(const Module& module, const Environment& environment) {
  bool found = false;
  for (const Function& function : module.functions) {
    if (!function.is_defined()) continue;
    const NoiseMaker maker(module, function, environment);
    for_each_instruction(
        function, [&](const Instruction& instruction) { found = found || maker.may_round_otherwise(instruction); });
  }
  return found;
}

void round_strictly(Module& module, Environment& environment) {
  environment.flags &= ~kRoundingLicences;
  for (Function& function : module.functions)
    drop_attributes(function.attributes, {Attr::unsafe_math, Attr::approximate, Attr::estimates});
  for_each_instruction(module, [](Instruction& instruction) {
    instruction.flags &= ~kRoundingLicences;
    if (instruction.op == Op::fmuladd) instruction.op = Op::fma;
    std::erase_if(instruction.metadata, [](const Attachment& attachment) {
      return attachment.kind == Annotation::fpmath || attachment.kind == Annotation::loop;
    });
  });
}

}  // namespace convfuzz::ir
