#include "generator/cases/formula.hpp"

#include "support/random.hpp"

// Stored cases name a formula by its number, so the order of the draws here is part of the case format.
namespace convfuzz::gen {
namespace {

class Formula {
 public:
  Formula(Expr x, Expr y, int number) : random_(number), values_{y, x} {}

  Expr build() {
    const Expr x = values_.back();
    for (int steps = random_.pick({1, 2, 2, 3, 3, 4, 5}); steps > 0; --steps) {
      const Expr last = values_.back();
      values_.push_back(last.is_float() ? float_step(last) : integer_step(with_any_sign(last)));
    }
    return converted(values_.back(), x.type);
  }

 private:
  Expr with_any_sign(Expr x) { return random_.percent(30) ? x.as(!x.with_sign) : x; }

  Expr converted(Expr x, Type type) {
    if (type.is_float()) return x.to_float(type);
    if (!x.is_float()) return with_any_sign(x).resized(type.bits);
    const bool with_sign = random_.percent(65);
    return apply(with_sign ? Op::fptosi_sat : Op::fptoui_sat, {x}, type).as(with_sign);
  }

  /// Instruction selection looks for powers of two, their neighbours, and masks of whole bytes.
  Expr constant(Expr like) {
    if (like.is_float()) return like.real(random_.pick({0.0, 0.0, 1.0, -1.0, 2.0, 0.5, -0.5, 3.0, 4.0, 127.0, -128.0}));
    const int bit = random_.percent(50) ? random_.pick({0, 1, 7, 8, 15, 16, 31, 32, 63}) : random_.between(0, 63);
    const Bits power = Bits{1} << (bit % like.bits());
    const Bits any = random_.next();
    const Bits bits = random_.pick({power, power, power - 1, power - 1, power + 1, -power, ~power, Bits{0}, any % 16,
                                    any, Bits{0xff} << (bit % like.bits() / 8 * 8)});
    return like.number(static_cast<int64_t>(bits));
  }

  /// A constant or an earlier value, in the type of `like`.
  Expr other(Expr like) {
    if (random_.percent(35)) return constant(like);
    return converted(values_[random_.below(values_.size() - 1)], like.type).as(like.with_sign);
  }

  Expr binary(std::initializer_list<Operation> choices, Expr x) {
    const Operation operation = random_.pick(choices);
    const Expr y = other(x);
    return random_.percent(75) ? apply(operation, {x, y}) : apply(operation, {y, x});
  }

  Expr comparison(Expr x) {
    if (x.is_float()) {
      return binary(
          {Predicate::oeq, Predicate::ogt, Predicate::oge, Predicate::olt, Predicate::ole, Predicate::one,
           Predicate::ueq, Predicate::fugt, Predicate::fuge, Predicate::fult, Predicate::fule, Predicate::une},
          x);
    }
    return binary({Predicate::eq, Predicate::eq, Predicate::ne, Predicate::slt, Predicate::sle, Predicate::sgt,
                   Predicate::sge, Predicate::ult, Predicate::ule, Predicate::ugt, Predicate::uge},
                  x);
  }

  Expr condition(Expr x) {
    const Expr first = comparison(x);
    if (random_.percent(75)) return first;
    const Expr second = comparison(random_.pick(values_));
    return apply(random_.pick({Op::and_, Op::or_, Op::xor_}), {first, second});
  }

  Expr choice(Expr x) {
    const Expr flag = condition(x);
    if (random_.percent(30)) return converted(flag.as(random_.percent(50)), x.type);
    const Expr taken = random_.percent(60) ? x : other(x);
    const Expr otherwise = other(x);
    return random_.percent(50) ? select(flag, taken, otherwise) : select(flag, otherwise, taken);
  }

  Expr shift(Expr x) {
    const int bits = x.bits();
    const int count = random_.percent(50) ? random_.pick({1, bits / 2, bits - 1}) : random_.between(1, bits - 1);
    const Expr by = random_.percent(75) ? x.number(count) : [&] {
      const Expr any = other(x);
      return any & x.number(bits - 1);
    }();
    if (random_.percent(85))
      return apply(random_.pick({Op::shl, Op::shl, Op::lshr, Op::lshr, Op::ashr, Op::ashr}), {x, by});
    const Expr low = random_.percent(50) ? x : other(x);
    return apply(random_.pick({Op::fshl, Op::fshr}), {x, low, by});
  }

  Expr bit_step(Expr x) {
    const Op op = random_.pick({Op::abs, Op::abs, Op::abs, Op::ctlz, Op::cttz, Op::ctpop, Op::bitreverse, Op::bswap});
    if (op == Op::bswap && x.bits() % 16 != 0) return x ^ x.number(-1);
    return ir::ends_in_immediate(op) ? apply(op, {x, x.resized(1).number(0)}) : apply(op, {x});
  }

  Expr integer_step(Expr x) {
    const int kind = random_.between(0, 99);
    if (kind < 20) return binary({Op::add, Op::add, Op::sub, Op::sub, Op::mul, Op::mul}, x);
    if (kind < 32) return binary({Op::and_, Op::and_, Op::or_, Op::xor_}, x);
    if (kind < 42) return binary({Op::smin, Op::smax, Op::umin, Op::umax}, x);
    if (kind < 47) return binary({Op::sadd_sat, Op::uadd_sat, Op::ssub_sat, Op::usub_sat, Op::scmp, Op::ucmp}, x);
    if (kind < 61) return shift(x);
    if (kind < 73) return choice(x);
    if (kind < 78) return bit_step(x);
    if (kind < 90) return x.resized(random_.pick({8, 16, 16, 32, 32, 64}));
    if (kind < 94) return x.resized(random_.pick({2, 3, 4, 5, 6, 7, 10, 12, 24, 48}));
    if (kind < 97) return x.to_float(random_.pick({Type::f32(), Type::f32(), Type::f64()}));
    const int64_t divisor = Range{1, x.as(true).range().high}.clamp(random_.pick({2, 3, 4, 5, 6, 7, 9, 10, 127, 255}));
    const bool negative = divisor > 1 && random_.percent(20);
    return apply(random_.pick({Op::sdiv, Op::udiv, Op::srem, Op::urem}), {x, x.number(negative ? -divisor : divisor)});
  }

  Expr float_step(Expr x) {
    // The sign of a zero sum is left open, and adding +0 settles it before it can show.
    const auto settled = [](Expr value) { return apply(Op::fadd, {value, value.real(0)}); };
    const int kind = random_.between(0, 99);
    if (kind < 20) return binary({Op::fadd, Op::fsub, Op::fmul}, x);
    if (kind < 32) return binary({Op::minnum, Op::maxnum, Op::minimum, Op::maximum, Op::minimumnum, Op::maximumnum}, x);
    if (kind < 44) return apply(random_.pick({Op::fneg, Op::fabs}), {x});
    if (kind < 52)
      return apply(random_.pick({Op::ftrunc, Op::floor, Op::ceil, Op::round, Op::roundeven, Op::rint}), {x});
    if (kind < 67) return choice(x);
    if (kind < 73) return apply(Op::copysign, {x, settled(other(x))});
    if (kind < 80) return x.to_float(random_.pick({Type::f32(), Type::f64()}));
    if (kind < 88) return converted(x, Type::integer(random_.pick({8, 16, 32, 32, 64})));
    if (kind < 92) return apply(Op::bitcast, {settled(x)}, Type::integer(x.bits()));
    if (kind < 94) return apply(Op::sqrt, {apply(Op::fabs, {x.bits() == 16 ? x * x : x})});
    const Expr factor = other(x);
    return apply(Op::fma, {x, factor, other(x)});
  }

  Random random_;
  std::vector<Expr> values_;  ///< The newest is last.
};

}  // namespace

Expr formula(Expr x, Expr y, const Fused& fused) { return Formula(x, y, fused.form).build(); }

}  // namespace convfuzz::gen
