#include "generator/sweep/operations.hpp"

#include "generator/tiles/vocabulary.hpp"
#include "support/text.hpp"

namespace convfuzz::sweep {
namespace {

using namespace tile;
using Form = Operation::Form;

constexpr Type kLanes[] = {kBit,        Type::integer(8), Type::integer(16), kWord,      kOffset, Type::integer(128),
                           Type::f16(), Type::bf16(),     Type::f32(),       Type::f64()};

bool is_of_floats(Op op) {
  return (op >= fadd && op <= frem) || op == fcmp || op == fneg || (op >= fptrunc && op <= fptoui) ||
         (op >= fptosi_sat && op <= pow) || (op >= reduce_fadd && op <= reduce_fmaximum);
}

/// A second operand with which the operation is defined.
Value second_operand(TileBuilder& b, Op op, Type type, bool is_constant) {
  const bool shifts = is_shift(op) || op == sshl_sat || op == ushl_sat;
  if (is_constant) {
    const Bits number = draw_number(type.element(), b.random);
    return b.uniform(type, shifts ? number % type.bits : divides_integers(op) ? std::max<Bits>(number, 3) : number);
  }
  Value any = b.input(type);
  if (shifts) return b.call(and_, type, {any, b.uniform(type, type.bits - 1)});
  return divides_integers(op) ? b.call(or_, type, {b.call(lshr, type, {any, b.uniform(type, 1)}), b.uniform(type, 1)})
                              : any;
}

Value move_lanes(TileBuilder& b, Op op, const Value& x) {
  const Value index = word(b.random.between(0, x.type.lanes - 1));
  if (op == extractelement) return b.add({{}, op, x.type.element(), {x, index}});
  if (op == insertelement) return b.add({{}, op, x.type, {x, b.input(x.type.element()), index}});
  std::vector<int> mask(x.type.lanes);
  for (int lane = 0; lane < x.type.lanes; ++lane)
    mask[lane] = op == vector_reverse ? x.type.lanes - 1 - lane
                 : op == interleave2  ? lane / 2 + lane % 2 * x.type.lanes
                                      : 2 * lane;
  return op == vector_reverse ? b.shuffle(x, mask) : b.shuffle(x, b.input(x.type), mask);
}

}  // namespace

bool Operation::takes(Type type) const {
  const Op op = operation.op;
  if (form == Form::lanes || form == Form::choice) return type.is_vector() || form == Form::choice;
  if (form == Form::masked) return type.is_vector() && type.bits >= 8 && type.bits <= 64;
  if (type.is_float() != is_of_floats(op) || (form == Form::reduction && !type.is_vector())) return false;
  if (form == Form::conversion) {
    const bool saturates = op == fptosi_sat || op == fptoui_sat;
    const bool is_signed = op == sext || op == sitofp || op == fptosi;
    return type.element() != lane && !stopover(type.element(), lane) && lane.bits * type.lanes <= 1024 &&
           (saturates ? lane.is_integer() : op == conversion(type.element(), lane, is_signed));
  }
  if (type.bits == 1) return has(std::array{and_, or_, xor_, reduce_and, reduce_or, reduce_xor}, op);
  return op == bswap ? type.bits >= 16 : type.bits <= 64 || (!divides_integers(op) && form != Form::overflow);
}

Type Operation::result(Type type) const {
  if (form == Form::conversion) return type.with_element(lane);
  if (form == Form::reduction || operation.op == extractelement) return type.element();
  return form == Form::overflow || is_comparison(operation.op) ? type.with_element(kBit) : type;
}

Value Operation::write(TileBuilder& b, const Value& x) const {
  const Op op = operation.op;
  const auto step = [&](std::vector<Value> operands) {
    return b.add({.op = op, .type = result(x.type), .operands = std::move(operands), .predicate = operation.predicate});
  };
  switch (form) {
    case Form::single: return ends_in_immediate(op) ? step({x, Value::zero(kBit)}) : step({x});
    case Form::pair:
    case Form::with_constant: return step({x, second_operand(b, op, x.type, form == Form::with_constant)});
    case Form::triple: return step({x, b.input(x.type), b.input(x.type)});
    case Form::conversion: return step({x});
    case Form::reduction:
      return op == reduce_fadd || op == reduce_fmul ? step({b.input(x.type.element()), x}) : step({x});
    case Form::choice: return step({b.input(x.type.with_element(kBit)), x, b.input(x.type)});
    case Form::lanes: return move_lanes(b, op, x);
    case Form::masked: {
      const Value place = b.place(x.type), mask = b.input(x.type.with_element(kBit));
      if (op == masked_load) return step({place, word(1), mask, x});
      b.call(op, Type::none(), {x, place, word(1), mask});
      return b.load(x.type, place);
    }
    case Form::overflow: break;
  }
  const Value both = b.call(op, Type::structure({x.type, result(x.type)}), {x, b.input(x.type)});
  b.output(b.add({{}, extractvalue, x.type, {both, word(0)}}));
  return b.add({{}, extractvalue, result(x.type), {both, word(1)}});
}

std::span<const Operation> all_operations() {
  static const std::vector<Operation> all = [] {
    std::vector<Operation> rows;
    const auto list = [&](Form form, std::initializer_list<Op> ops) {
      for (const Op op : ops) rows.push_back({form, op});
    };
    list(Form::single, {abs, ctpop, ctlz, cttz, bswap, bitreverse, fneg, fabs, sqrt, floor, ceil, ftrunc, round,
                        roundeven, rint, nearbyint});
    list(Form::pair,
         {add,  sub,  mul,  and_,   or_,    xor_,     shl,      lshr,       ashr,       sdiv,     udiv,     srem,
          urem, smin, smax, umin,   umax,   sadd_sat, uadd_sat, ssub_sat,   usub_sat,   sshl_sat, ushl_sat, fadd,
          fsub, fmul, fdiv, minnum, maxnum, minimum,  maximum,  minimumnum, maximumnum, copysign});
    list(Form::with_constant,
         {add, mul, and_, or_, shl, lshr, ashr, sdiv, udiv, srem, urem, smin, umax, fmul, fdiv, maxnum});
    for (int test = static_cast<int>(Predicate::oeq); test <= static_cast<int>(Predicate::sle); ++test) {
      if (static_cast<Predicate>(test) != Predicate::always) rows.push_back({Form::pair, static_cast<Predicate>(test)});
    }
    list(Form::triple, {fshl, fshr, fma, fmuladd});
    list(Form::overflow, {sadd_overflow, uadd_overflow, ssub_overflow, usub_overflow, smul_overflow, umul_overflow});
    for (const Type lane : kLanes) {
      for (const Op op : {trunc, zext, sext, fptrunc, fpext, fptosi, fptoui, sitofp, uitofp, fptosi_sat, fptoui_sat})
        rows.push_back({Form::conversion, op, lane});
    }
    for (int op = static_cast<int>(reduce_add); op <= static_cast<int>(reduce_fmaximum); ++op)
      rows.push_back({Form::reduction, static_cast<Op>(op)});
    list(Form::choice, {select});
    list(Form::lanes, {extractelement, insertelement, vector_reverse, interleave2, deinterleave2});
    list(Form::masked, {masked_load, masked_store});
    return rows;
  }();
  return all;
}

std::span<const Type> ordinary_types() {
  static const std::vector<Type> all = [] {
    std::vector<Type> types;
    for (const Type lane : kLanes) {
      types.push_back(lane);
      for (int lanes = 2; lanes <= 64 && lanes * lane.bits <= 512; lanes *= 2) types.push_back(lane.with_lanes(lanes));
    }
    return types;
  }();
  return all;
}

}  // namespace convfuzz::sweep
