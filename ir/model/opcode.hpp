#pragma once
#include <cstdint>
#include <span>
#include <string_view>

namespace convfuzz::ir {

/// What an instruction does. A call of an intrinsic has the intrinsic's own.
// clang-format off
enum class Op : uint8_t {
  add, sub, mul, and_, or_, xor_, shl, lshr, ashr, sdiv, udiv, srem, urem, fadd, fsub, fmul, fdiv, frem,
  trunc, zext, sext, fptrunc, fpext, fptosi, fptoui, sitofp, uitofp, bitcast, ptrtoint, inttoptr, ptrtoaddr,
  addrspacecast,
  icmp, fcmp, fneg, select, freeze, phi, load, store, alloca, getelementptr,
  extractelement, insertelement, shufflevector, extractvalue, insertvalue,
  atomicrmw, cmpxchg, fence, variadic_argument, landingpad, catchpad, cleanuppad, debug_record, unknown,
  br, switch_, ret, unreachable, resume, indirectbr, callbr, catchswitch, catchret, cleanupret,
  invoke, call,
  // Intrinsics, from here on.
  smin, smax, umin, umax, abs, scmp, ucmp, sadd_sat, uadd_sat, ssub_sat, usub_sat, sshl_sat, ushl_sat,
  smul_fix, umul_fix, smul_fix_sat, umul_fix_sat, ctpop, ctlz, cttz, bswap, bitreverse, fshl, fshr,
  fptosi_sat, fptoui_sat, lrint, llrint, lround, llround, fma, fmuladd,
  minnum, maxnum, minimum, maximum, minimumnum, maximumnum, fabs, copysign, sqrt,
  floor, ceil, ftrunc, round, roundeven, rint, nearbyint, exp, exp2, log, log2, log10, sin, cos, tanh, pow,
  sadd_overflow, uadd_overflow, ssub_overflow, usub_overflow, smul_overflow, umul_overflow,
  reduce_add, reduce_mul, reduce_and, reduce_or, reduce_xor, reduce_smin, reduce_smax, reduce_umin, reduce_umax,
  reduce_fadd, reduce_fmul, reduce_fmin, reduce_fmax, reduce_fminimum, reduce_fmaximum, partial_reduce_add,
  vscale, stepvector, lane_mask, cttz_elts, vector_extract, vector_insert, vector_splice, vector_compress,
  vector_reverse, interleave2, interleave3, interleave4, deinterleave2, deinterleave3, deinterleave4,
  masked_load, masked_store, masked_gather, masked_scatter, expandload, compressstore,
  memcpy, memmove, memset, lifetime_start, lifetime_end, prefetch, expect, assume, scope_declaration, trap,
  debug_value, debug_declare, debug_label, debug_assign,
  target_intrinsic, unknown_intrinsic,
};

/// Those of floats have LLVM's own numbers: 1 for equal, 2 for greater, 4 for less and 8 for unordered.
enum class Predicate : uint8_t {
  never, oeq, ogt, oge, olt, ole, one, ord, uno, ueq, fugt, fuge, fult, fule, une, always,
  eq, ne, ugt, uge, ult, ule, sgt, sge, slt, sle,
  none,
};
// clang-format on

enum Flag : uint32_t {
  kNoUnsignedWrap = 1U << 0,
  kNoSignedWrap = 1U << 1,
  kExact = 1U << 2,
  kDisjoint = 1U << 3,
  kNonNegative = 1U << 4,
  kSameSign = 1U << 5,
  kInBounds = 1U << 6,
  kNoSignedOffsetWrap = 1U << 7,
  kReassociate = 1U << 8,
  kNoNans = 1U << 9,
  kNoInfinities = 1U << 10,
  kNoSignedZeros = 1U << 11,
  kReciprocal = 1U << 12,
  kContract = 1U << 13,
  kApproximate = 1U << 14,
  kVolatile = 1U << 15,
  kTail = 1U << 16,
  kMustTail = 1U << 17,
  kNoTail = 1U << 18,
  kFlushesSubnormals = 1U << 19,  ///< No instruction spells it: it comes from an attribute or from a flag of llc.
};
using Flags = uint32_t;
constexpr Flags kFastMath =
    kReassociate | kNoNans | kNoInfinities | kNoSignedZeros | kReciprocal | kContract | kApproximate;

struct OpInfo {
  Op op;
  std::string_view spelling;  ///< That of an intrinsic is the oldest, without "llvm.". Later versions upgrade it.
  /// The types in an intrinsic's name: 'r' for the result's, a digit for an argument's, and 'l' for the last one's.
  std::string_view overloads;
  std::string_view newer_spelling;
};

std::span<const OpInfo> all_ops();
const OpInfo& info(Op op);

constexpr bool is_binary(Op op) { return op <= Op::frem; }
constexpr bool is_cast(Op op) { return op >= Op::trunc && op <= Op::addrspacecast; }
constexpr bool is_comparison(Op op) { return op == Op::icmp || op == Op::fcmp; }
constexpr bool is_terminator(Op op) { return op >= Op::br && op <= Op::invoke; }
constexpr bool is_call(Op op) { return op >= Op::invoke; }
constexpr bool is_intrinsic(Op op) { return op > Op::call; }
constexpr bool is_pad(Op op) { return op >= Op::landingpad && op <= Op::cleanuppad; }
constexpr bool is_shift(Op op) { return op >= Op::shl && op <= Op::ashr; }
constexpr bool divides_integers(Op op) { return op >= Op::sdiv && op <= Op::urem; }
constexpr bool is_debug_info(Op op) {
  return op == Op::debug_record || (op >= Op::debug_value && op <= Op::debug_assign);
}
/// Whether its last operand is a constant scalar, whatever the others are.
constexpr bool ends_in_immediate(Op op) {
  return op == Op::abs || op == Op::ctlz || op == Op::cttz || (op >= Op::smul_fix && op <= Op::umul_fix_sat);
}

/// An opcode, with its predicate if it is a comparison.
struct Operation {
  Op op = Op::unknown;
  Predicate predicate = Predicate::none;

  constexpr Operation() = default;
  constexpr Operation(Op plain, Predicate of_comparison = Predicate::none) : op(plain), predicate(of_comparison) {}
  constexpr Operation(Predicate test) : op(test < Predicate::eq ? Op::fcmp : Op::icmp), predicate(test) {}
  bool operator==(const Operation&) const = default;
};

}  // namespace convfuzz::ir
