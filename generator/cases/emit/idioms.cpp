#include "generator/cases/emit/idioms.hpp"

#include <fmt/format.h>

#include "support/text.hpp"
#include "targets/intrinsics.hpp"

namespace convfuzz::gen {
namespace {

using V = const Value&;

/// Member `k` of each group.
Value member(Context& c, const Grid& grid, V vector, int k) {
  return grid.dot == 1 ? vector : c.slice(vector, k, grid.lanes, grid.dot);
}

/// Takes the factors apart, then multiplies.
Value by_multiply_add(Products& p, const Idiom&, const Grid& grid, V sum, V input, V weight) {
  // Integer products meet each other before the accumulator, which is the shape that pmaddwd is matched from.
  const bool apart = grid.dot > 1 && !sum.type.is_float();
  Value total = apart ? p.c.number(sum.type, 0) : sum;
  for (int k = 0; k < grid.dot; ++k) {
    const Value a = member(p.c, grid, input, k);
    total = p.multiply_add(total, a, member(p.c, grid, weight, k));
  }
  return apart ? p.add(sum, total) : total;
}

/// Multiplies, then takes the products apart.
Value by_shuffle(Products& p, const Idiom&, const Grid& grid, V sum, V input, V weight) {
  const Value products = p.multiply(input, weight);
  Value total = member(p.c, grid, products, 0);
  for (int k = 1; k < grid.dot; ++k) total = p.add(total, member(p.c, grid, products, k));
  return p.add(sum, total);
}

/// Adds neighbours while it can, widening first: the shape of saddlp, addp and phadd.
Value by_pairs(Products& p, const Idiom&, const Grid& grid, V sum, V input, V weight) {
  Value products = p.multiply_narrow(input, weight);
  Grid rest = grid;
  for (; rest.dot % 2 == 0; rest.dot /= 2) {
    const Value even = p.widen(p.c.slice(products, 0, rest.count() / 2, 2));
    products = p.add(even, p.widen(p.c.slice(products, 1, rest.count() / 2, 2)));
  }
  Value total = sum;
  for (int k = 0; k < rest.dot; ++k) total = p.add(total, p.widen(member(p.c, rest, products, k)));
  return total;
}

Value by_reduce(Products& p, const Idiom&, const Grid& grid, V sum, V input, V weight) {
  const Value products = p.multiply(input, weight);
  Value sums = p.c.number(products.type.with_lanes(grid.lanes), 0);
  for (int lane = 0; lane < grid.lanes; ++lane) {
    const Value group = p.c.slice(products, lane * grid.dot, grid.dot);
    sums = p.c.insert(sums, p.horizontal(group, Schedule::Horizontal::intrinsic), lane);
  }
  return p.add(sum, sums);
}

Value by_partial_reduce(Products& p, const Idiom&, const Grid&, V sum, V input, V weight) {
  const Value products = p.widen(p.multiply_narrow(input, weight));
  return p.c.call(Op::partial_reduce_add, sum.type, {sum, products});
}

/// The shape that pmaddubsw is matched from. The pairs are known not to saturate.
Value by_saturating_pairs(Products& p, const Idiom&, const Grid& grid, V sum, V input, V weight) {
  Context& c = p.c;
  const Value a = p.centre(input, p.arithmetic.input, Type::integer(8));
  const Value b = p.centre(weight, p.arithmetic.weight, Type::integer(8));
  const auto product = [&](int k) {
    return c.apply(Op::mul, {c.resize(member(c, grid, a, k), Type::integer(32), false),
                             c.resize(member(c, grid, b, k), Type::integer(32), true)});
  };
  Value pairs = c.apply(Op::add, {product(0), product(1)});
  for (const auto& [inside, bound] : {std::pair{Predicate::sgt, INT16_MIN}, {Predicate::slt, INT16_MAX}}) {
    const Value edge = c.number(pairs.type, bound);
    pairs = c.apply(Op::select, {c.apply(inside, {pairs, edge}), pairs, edge});
  }
  return p.add(sum, c.resize(c.resize(pairs, Type::integer(16), true), sum.type.element(), true));
}

/// Gives an instruction its own number of lanes at a time, padded with zeros.
template <Value (*kInstruction)(Products&, const Idiom&, V, V, V)>
Value in_pieces(Products& p, const Idiom& idiom, const Grid& grid, V sum, V input, V weight) {
  Context& c = p.c;
  const Value a = p.centre(input, p.arithmetic.input, type_of(idiom.input));
  const Value b = p.centre(weight, p.arithmetic.weight, type_of(idiom.weight));
  Builder::Values pieces;
  for (int first = 0; first < grid.lanes; first += idiom.lanes) {
    const Value sum_piece = c.slice(sum, first, idiom.lanes);
    const Value a_piece = c.slice(a, first * grid.dot, idiom.lanes * grid.dot);
    const Value b_piece = c.slice(b, first * grid.dot, idiom.lanes * grid.dot);
    pieces.push_back(kInstruction(p, idiom, sum_piece, a_piece, b_piece));
  }
  return c.slice(c.concatenate(pieces), 0, grid.lanes);
}

Value call_idiom(Products& p, const Idiom& idiom, Type type, const Builder::Values& arguments) {
  return p.c.call(idiom.intrinsic, idiom.suffix, type, arguments);
}

Value accumulating(Products& p, const Idiom& idiom, V sum, V a, V b) {
  return call_idiom(p, idiom, sum.type, {sum, a, b});
}

/// x86 declares the factors as vectors of i32.
Value accumulating_words(Products& p, const Idiom& idiom, V sum, V a, V b) {
  const Type words = sum.type.with_element(Type::integer(32));
  return call_idiom(p, idiom, sum.type, {sum, p.c.bitcast(a, words), p.c.bitcast(b, words)});
}

Value pmaddwd(Products& p, const Idiom& idiom, V sum, V a, V b) {
  return p.add(sum, call_idiom(p, idiom, sum.type, {a, b}));
}

Value pmaddubsw(Products& p, const Idiom& idiom, V sum, V a, V b) {
  const Value pairs = call_idiom(p, idiom, Type::integer(16).with_lanes(a.type.lanes / 2), {a, b});
  const char* second = idiom.lanes == 16  ? "x86.avx512.pmaddw.d.512"
                       : idiom.lanes == 8 ? "x86.avx2.pmadd.wd"
                                          : "x86.sse2.pmadd.wd";
  return p.add(sum, p.c.call(second, "", sum.type, {pairs, p.c.number(pairs.type, 1)}));
}

Value multiply_long(Products& p, const Idiom& idiom, V sum, V a, V b) {
  const Value products = call_idiom(p, idiom, Type::integer(16).with_lanes(8), {a, b});
  const char* pairwise = is_signed(idiom.input) ? "aarch64.neon.saddlp" : "aarch64.neon.uaddlp";
  return p.add(sum, p.c.call(pairwise, "v4i32.v8i16", sum.type, {products}));
}

/// The instruction multiplies 2x8 by 8x2; the two sums that are wanted lie on the diagonal.
Value matrix_multiply(Products& p, const Idiom& idiom, V sum, V a, V b) {
  const Value square = p.c.shuffle(sum, {0, 0, 1, 1});
  return p.c.shuffle(call_idiom(p, idiom, square.type, {square, a, b}), {0, 3});
}

Value fmlal(Products& p, const Idiom& idiom, V sum, V a, V b) {
  const std::vector<int> unzip{0, 2, 4, 6, 1, 3, 5, 7};
  const Value x = p.c.shuffle(a, unzip);
  const Value y = p.c.shuffle(b, unzip);
  return p.c.call("aarch64.neon.fmlal2", "v4f32.v8f16", sum.type, {call_idiom(p, idiom, sum.type, {sum, x, y}), x, y});
}

using enum Element;
constexpr Idiom::Step kAccumulating = in_pieces<accumulating>;
constexpr Idiom::Step kWords = in_pieces<accumulating_words>;
constexpr Idiom::Step kMatrix = in_pieces<matrix_multiply>;

// Within a name, wider rows come first.
constexpr Idiom kIdioms[] = {
    {"multiply_add", by_multiply_add},
    {"shuffle", by_shuffle},
    {"pairwise", by_pairs},
    {"reduce", by_reduce},
    {"partial_reduce", by_partial_reduce},
    {"saturating_pairs", by_saturating_pairs, 2, true, u8, i8, i32},
    {"saturating_pairs", by_saturating_pairs, 2, true, u8, i8, i16},
    {"pmaddwd", in_pieces<pmaddwd>, 2, true, i16, i16, i32, 16, "x86.avx512.pmaddw.d.512"},
    {"pmaddwd", in_pieces<pmaddwd>, 2, true, i16, i16, i32, 8, "x86.avx2.pmadd.wd"},
    {"pmaddwd", in_pieces<pmaddwd>, 2, true, i16, i16, i32, 4, "x86.sse2.pmadd.wd"},
    {"pmaddubsw", in_pieces<pmaddubsw>, 4, true, u8, i8, i32, 16, "x86.avx512.pmaddubs.w.512"},
    {"pmaddubsw", in_pieces<pmaddubsw>, 4, true, u8, i8, i32, 8, "x86.avx2.pmadd.ub.sw"},
    {"pmaddubsw", in_pieces<pmaddubsw>, 4, true, u8, i8, i32, 4, "x86.ssse3.pmadd.ub.sw.128"},
    {"vpdpbusd", kWords, 4, true, u8, i8, i32, 16, "x86.avx512.vpdpbusd.512"},
    {"vpdpbusd", kWords, 4, true, u8, i8, i32, 8, "x86.avx512.vpdpbusd.256"},
    {"vpdpbusd", kWords, 4, true, u8, i8, i32, 4, "x86.avx512.vpdpbusd.128"},
    {"vpdpwssd", kWords, 2, true, i16, i16, i32, 16, "x86.avx512.vpdpwssd.512"},
    {"vpdpwssd", kWords, 2, true, i16, i16, i32, 8, "x86.avx512.vpdpwssd.256"},
    {"dpbf16ps", kWords, 2, true, bf16, bf16, f32, 16, "x86.avx512bf16.dpbf16ps.512"},
    {"smull", in_pieces<multiply_long>, 2, true, i8, i8, i32, 4, "aarch64.neon.smull", "v8i16"},
    {"umull", in_pieces<multiply_long>, 2, true, u8, u8, i32, 4, "aarch64.neon.umull", "v8i16"},
    {"sdot", kAccumulating, 4, true, i8, i8, i32, 4, "aarch64.neon.sdot", "v4i32.v16i8"},
    {"sdot", kAccumulating, 4, true, i8, i8, i32, 2, "aarch64.neon.sdot", "v2i32.v8i8"},
    {"sdot", kAccumulating, 4, true, i8, i8, i32, 4, "aarch64.sve.sdot", "nxv4i32", true},
    {"sdot", kAccumulating, 4, true, i16, i16, i64, 2, "aarch64.sve.sdot", "nxv2i64", true},
    {"udot", kAccumulating, 4, true, u8, u8, i32, 4, "aarch64.neon.udot", "v4i32.v16i8"},
    {"udot", kAccumulating, 4, true, u8, u8, i32, 4, "aarch64.sve.udot", "nxv4i32", true},
    {"usdot", kAccumulating, 4, true, u8, i8, i32, 4, "aarch64.neon.usdot", "v4i32.v16i8"},
    {"smmla", kMatrix, 8, true, i8, i8, i32, 2, "aarch64.neon.smmla", "v4i32.v16i8"},
    {"ummla", kMatrix, 8, true, u8, u8, i32, 2, "aarch64.neon.ummla", "v4i32.v16i8"},
    {"usmmla", kMatrix, 8, true, u8, i8, i32, 2, "aarch64.neon.usmmla", "v4i32.v16i8"},
    {"bfdot", kAccumulating, 2, true, bf16, bf16, f32, 4, "aarch64.neon.bfdot", "v4f32.v8bf16"},
    {"fmlal", in_pieces<fmlal>, 2, true, f16, f16, f32, 4, "aarch64.neon.fmlal", "v4f32.v8f16"},
};

bool factor_fits(const Factor& factor, Element element) {
  if (is_float(element) || is_float(factor.element)) return factor.element == element;
  return bits_of(factor.element) <= 32 && factor.centred().within(range_of(element));
}

/// Why the row does not fit, or nothing.
std::string_view misfit(const Idiom& idiom, const Case& subject, const Arithmetic& arithmetic) {
  const Schedule& s = subject.schedule;
  if (s.vector == Axis::none && &idiom != &kIdioms[0]) return "a vector axis";
  if (idiom.step == by_partial_reduce) {
    if (is_float(arithmetic.accumulator)) return "integers";
    if (!is_summed(s.vector)) return "a summed vector axis, since it may put a product in any lane";
  }
  if (!idiom.typed) return {};
  if (s.dot != idiom.dot) return "another \"dot\"";
  if (arithmetic.product != Workload::Product::multiply ||
      type_of(arithmetic.accumulator) != type_of(idiom.accumulator) || !factor_fits(arithmetic.input, idiom.input) ||
      !factor_fits(arithmetic.weight, idiom.weight)) {
    return "other types";
  }
  if ((idiom.name == "pmaddubsw" || idiom.name == "saturating_pairs") && !arithmetic.sum_fits(2, 16)) {
    return "seven-bit weights, or it would saturate";
  }
  if (s.scalable != idiom.scalable || (s.scalable && s.lanes != idiom.lanes)) return "other lanes";
  return is_available(idiom, subject.configuration) ? "" : "a CPU that has it, with no feature taken away";
}

}  // namespace

std::span<const Idiom> idioms() { return kIdioms; }

bool is_available(const Idiom& idiom, const Configuration& configuration) {
  if (idiom.intrinsic.empty()) return true;
  const ir::Name callee(fmt::format("@llvm.{}{}{}", idiom.intrinsic, idiom.suffix.empty() ? "" : ".", idiom.suffix));
  return CertainFeatures(configuration).allow(*find_intrinsic(callee));
}

const Idiom& choose_idiom(const Case& subject, const Arithmetic& arithmetic) {
  const Idiom* chosen = nullptr;
  std::string_view need;
  for (const Idiom& idiom : kIdioms) {
    if (idiom.name != subject.schedule.reduction) continue;
    if (const std::string_view cause = misfit(idiom, subject, arithmetic); !cause.empty()) {
      if (need.empty()) need = cause;
      continue;
    }
    chosen = &idiom;
    if (idiom.lanes <= subject.schedule.lanes) break;
  }
  if (chosen != nullptr) return *chosen;
  if (need.empty()) throw Refusal(fmt::format("no \"reduction\" is called \"{}\"", subject.schedule.reduction));
  throw Refusal(fmt::format("the \"reduction\" {} needs {}", subject.schedule.reduction, need));
}

}  // namespace convfuzz::gen
