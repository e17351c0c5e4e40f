#include "generator/formula.hpp"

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
    return apply(with_sign ? "fptosi.sat" : "fptoui.sat", {x}, type).as(with_sign);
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

  Expr binary(std::initializer_list<std::string_view> names, Expr x) {
    const std::string_view name = random_.pick(names);
    const Expr y = other(x);
    return random_.percent(75) ? apply(name, {x, y}) : apply(name, {y, x});
  }

  Expr comparison(Expr x) {
    if (x.is_float()) {
      return binary({"fcmp oeq", "fcmp ogt", "fcmp oge", "fcmp olt", "fcmp ole", "fcmp one", "fcmp ueq", "fcmp ugt",
                     "fcmp uge", "fcmp ult", "fcmp ule", "fcmp une"},
                    x);
    }
    return binary({"icmp eq", "icmp eq", "icmp ne", "icmp slt", "icmp sle", "icmp sgt", "icmp sge", "icmp ult",
                   "icmp ule", "icmp ugt", "icmp uge"},
                  x);
  }

  Expr condition(Expr x) {
    const Expr first = comparison(x);
    if (random_.percent(75)) return first;
    const Expr second = comparison(random_.pick(values_));
    return apply(random_.pick({"and", "or", "xor"}), {first, second});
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
    if (random_.percent(85)) return apply(random_.pick({"shl", "shl", "lshr", "lshr", "ashr", "ashr"}), {x, by});
    const Expr low = random_.percent(50) ? x : other(x);
    return apply(random_.pick({"fshl", "fshr"}), {x, low, by});
  }

  Expr bit_step(Expr x) {
    const std::string_view name = random_.pick({"abs", "abs", "abs", "ctlz", "cttz", "ctpop", "bitreverse", "bswap"});
    if (name == "bswap" && x.bits() % 16 != 0) return x ^ x.number(-1);
    return ir::find_operation(name)->operands == 1 ? apply(name, {x}) : apply(name, {x, x.resized(1).number(0)});
  }

  Expr integer_step(Expr x) {
    const int kind = random_.between(0, 99);
    if (kind < 20) return binary({"add", "add", "sub", "sub", "mul", "mul"}, x);
    if (kind < 32) return binary({"and", "and", "or", "xor"}, x);
    if (kind < 42) return binary({"smin", "smax", "umin", "umax"}, x);
    if (kind < 47) return binary({"sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "scmp", "ucmp"}, x);
    if (kind < 61) return shift(x);
    if (kind < 73) return choice(x);
    if (kind < 78) return bit_step(x);
    if (kind < 90) return x.resized(random_.pick({8, 16, 16, 32, 32, 64}));
    if (kind < 94) return x.resized(random_.pick({2, 3, 4, 5, 6, 7, 10, 12, 24, 48}));
    if (kind < 97) return x.to_float(random_.pick({Type::f32(), Type::f32(), Type::f64()}));
    const int64_t divisor = Range{1, x.as(true).range().high}.clamp(random_.pick({2, 3, 4, 5, 6, 7, 9, 10, 127, 255}));
    const bool negative = divisor > 1 && random_.percent(20);
    return apply(random_.pick({"sdiv", "udiv", "srem", "urem"}), {x, x.number(negative ? -divisor : divisor)});
  }

  Expr float_step(Expr x) {
    // The sign of a zero sum is left open, and adding +0 settles it before it can show.
    const auto settled = [](Expr value) { return apply("fadd", {value, value.real(0)}); };
    const int kind = random_.between(0, 99);
    if (kind < 20) return binary({"fadd", "fsub", "fmul"}, x);
    if (kind < 32) return binary({"minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"}, x);
    if (kind < 44) return apply(random_.pick({"fneg", "fabs"}), {x});
    if (kind < 52) return apply(random_.pick({"ftrunc", "floor", "ceil", "round", "roundeven", "rint"}), {x});
    if (kind < 67) return choice(x);
    if (kind < 73) return apply("copysign", {x, settled(other(x))});
    if (kind < 80) return x.to_float(random_.pick({Type::f32(), Type::f64()}));
    if (kind < 88) return converted(x, Type::integer(random_.pick({8, 16, 32, 32, 64})));
    if (kind < 92) return apply("bitcast", {settled(x)}, Type::integer(x.bits()));
    if (kind < 94) return apply("sqrt", {apply("fabs", {x.bits() == 16 ? x * x : x})});
    const Expr factor = other(x);
    return apply("fma", {x, factor, other(x)});
  }

  Random random_;
  std::vector<Expr> values_;  ///< The newest is last.
};

}  // namespace

Expr formula(Expr x, Expr y, const Fused& fused) { return Formula(x, y, fused.form).build(); }

}  // namespace convfuzz::gen
