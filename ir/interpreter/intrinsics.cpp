// The target-independent intrinsics that work across lanes.
#include <array>
#include <cmath>

#include "ir/interpreter/machine.hpp"
#include "support/random.hpp"

namespace convfuzz::ir::machine {
namespace {

Cell combine(const Inputs& in, Op op, Type type, Flags flags, Cell a, Cell b) {
  return apply_to_lane(*find_arithmetic(op), type, type, flags, std::array{a, b}, in.machine.keeps_history());
}

/// The history of floats makes a sum open that another order could change.
template <Op Combine>
Lanes run_reduce(const Inputs& in) {
  Lanes terms = in[0];
  if (in.size() > 1) terms.insert(terms.end(), in[1].begin(), in[1].end());
  Cell total = with_fast_math(terms.at(0), in.result().lane, in.step.flags);
  for (size_t at = 1; at < terms.size(); ++at)
    total = combine(in, Combine, in.result().lane, in.step.flags, total, terms[at]);
  return {total};
}

/// Only the sum of the lanes is specified, and each execution may spread it in its own way. The first two ways are
/// those of real instructions, the third mixes them, and the others also move arbitrary shares between the lanes.
Lanes run_partial_reduce(const Inputs& in) {
  const Type type = in.result().lane;
  const auto add = [&](Cell& sum, Cell term) { sum = combine(in, Op::add, type, 0, sum, term); };
  Lanes result = in[0];
  if (result.empty() || in[1].size() % result.size() != 0 || !type.is_integer())
    unsupported("a malformed partial reduction");
  if (in.step.has_open_lanes && result.size() > 1) undefined("a use of single lanes of a partial reduction");
  const size_t way = result.size() == 1 ? 0 : in.machine.choices.choose(Choices::Subject::partial_reduction, 5);
  // No two executions of a run have spent the same.
  Random random(in.machine.spent());
  const bool by_neighbours = way == 1 || (way == 2 && random.percent(50));
  for (size_t lane = 0; lane < in[1].size(); ++lane)
    add(result[by_neighbours ? lane / (in[1].size() / result.size()) : lane % result.size()], in[1][lane]);
  if (way < 3) return result;
  Cell total;
  for (const Cell cell : result) add(total, cell);
  if (!total.known()) return Lanes(result.size(), total);
  // The shares of the two ways differ in every bit.
  for (size_t lane = 1; lane < result.size(); ++lane) {
    const Bits share = truncate(way == 3 ? random.next() : ~random.next(), type.bits);
    add(result[lane], {share});
    add(result[0], {truncate(-share, type.bits)});
  }
  return result;
}

Lanes run_cttz_elts(const Inputs& in) {
  const auto first = std::ranges::find_if(in[0], [](Cell cell) { return !cell.known() || cell.bits != 0; });
  const auto count = static_cast<Bits>(first - in[0].begin());
  const bool fits = in[0].size() == truncate(in[0].size(), in.result().lane.bits);
  if (!fits || std::ranges::any_of(in[0], [](Cell cell) { return cell.poison; })) return {kPoison};
  return {(first == in[0].end() ? in.number(1) == 0 : first->known()) ? Cell{count} : kPoison};
}

template <class Function>
Lanes each_lane(const Inputs& in, Function lane_at) {
  Lanes result(in.result().cells);
  for (size_t lane = 0; lane < result.size(); ++lane) result[lane] = lane_at(lane);
  return result;
}

Lanes run_lane_mask(const Inputs& in) {
  const Cell base = in[0].at(0), limit = in[1].at(0);
  // A limit of zero gives no lane. Only LLVM 22 says so, but earlier vectorizers rely on it.
  if (!base.known() || !limit.known()) return Lanes(in.result().cells, kPoison);
  // Whether the count wraps differs between versions.
  if (truncate(base.bits + in.result().cells - 1, in.shape(0).lane.bits) < base.bits)
    return Lanes(in.result().cells, kPoison);
  return each_lane(in, [&](size_t lane) { return Cell{base.bits < limit.bits && lane < limit.bits - base.bits}; });
}

Lanes run_interleave(const Inputs& in) {
  return each_lane(in, [&](size_t lane) { return in[lane % std::max<size_t>(in.size(), 1)].at(lane / in.size()); });
}

Lanes run_deinterleave(const Inputs& in) {
  const size_t lanes = in.result().member(0).shape->cells, ways = in.result().members;
  if (lanes == 0) unsupported("a malformed deinterleave");
  return each_lane(in, [&](size_t lane) { return in[0].at(lane % lanes * ways + lane / lanes); });
}

/// The index of a scalable part is scaled by vscale too.
size_t part_start(const Inputs& in, size_t index, Type part) {
  return in.number(index) * static_cast<size_t>(part.scalable ? in.machine.vscale() : 1);
}

Lanes run_vector_extract(const Inputs& in) {
  const size_t start = part_start(in, 1, in.step.source->type);
  if (start + in.result().cells > in[0].size()) return Lanes(in.result().cells, kPoison);
  return each_lane(in, [&](size_t lane) { return in[0].at(start + lane); });
}

Lanes run_vector_insert(const Inputs& in) {
  const size_t start = part_start(in, 2, in.step.source->operands.at(1).type);
  if (start + in[1].size() > in[0].size()) return Lanes(in.result().cells, kPoison);
  return each_lane(in, [&](size_t lane) { return lane - start < in[1].size() ? in[1][lane - start] : in[0].at(lane); });
}

Lanes run_splice(const Inputs& in) {
  const size_t lanes = in[0].size();
  const int64_t offset = to_signed(in.number(2), 32);
  const size_t start = static_cast<size_t>(offset) + (offset < 0 ? lanes : 0);
  if (start >= lanes) return Lanes(lanes, kPoison);
  return each_lane(in, [&](size_t lane) { return in[(start + lane) / lanes].at((start + lane) % lanes); });
}

Lanes run_compress(const Inputs& in) {
  Lanes result = in[2];
  size_t next = 0;
  for (size_t lane = 0; lane < in[0].size(); ++lane) {
    if (!in[1].at(lane).known()) undefined("an undefined lane in a mask");
    if (in[1][lane].bits != 0) result.at(next++) = in[0][lane];
  }
  return result;
}

/// The lanes of the wrapped result, then those of the flag. The flag is set where promising no wrap gives poison.
template <Op Plain, Flag Promise>
Lanes run_with_overflow(const Inputs& in) {
  const size_t lanes = in[0].size();
  return each_lane(in, [&](size_t lane) {
    const Cell a = in[0].at(lane < lanes ? lane : lane - lanes), b = in[1].at(lane % lanes);
    if (!a.known() || !b.known()) return kPoison;
    const Cell result = combine(in, Plain, in.shape(0).lane, lane < lanes ? 0U : Promise, a, b);
    return lane < lanes ? result : Cell{result.poison};
  });
}

constexpr HandlerOf<Op> kIntrinsics[] = {
    {Op::reduce_add, run_reduce<Op::add>},
    {Op::reduce_mul, run_reduce<Op::mul>},
    {Op::reduce_and, run_reduce<Op::and_>},
    {Op::reduce_or, run_reduce<Op::or_>},
    {Op::reduce_xor, run_reduce<Op::xor_>},
    {Op::reduce_smin, run_reduce<Op::smin>},
    {Op::reduce_smax, run_reduce<Op::smax>},
    {Op::reduce_umin, run_reduce<Op::umin>},
    {Op::reduce_umax, run_reduce<Op::umax>},
    {Op::reduce_fadd, run_reduce<Op::fadd>},
    {Op::reduce_fmul, run_reduce<Op::fmul>},
    {Op::reduce_fmin, run_reduce<Op::minnum>},
    {Op::reduce_fmax, run_reduce<Op::maxnum>},
    {Op::reduce_fminimum, run_reduce<Op::minimum>},
    {Op::reduce_fmaximum, run_reduce<Op::maximum>},
    {Op::sadd_overflow, run_with_overflow<Op::add, kNoSignedWrap>},
    {Op::uadd_overflow, run_with_overflow<Op::add, kNoUnsignedWrap>},
    {Op::ssub_overflow, run_with_overflow<Op::sub, kNoSignedWrap>},
    {Op::usub_overflow, run_with_overflow<Op::sub, kNoUnsignedWrap>},
    {Op::smul_overflow, run_with_overflow<Op::mul, kNoSignedWrap>},
    {Op::umul_overflow, run_with_overflow<Op::mul, kNoUnsignedWrap>},
    {Op::interleave2, run_interleave},
    {Op::interleave3, run_interleave},
    {Op::interleave4, run_interleave},
    {Op::deinterleave2, run_deinterleave},
    {Op::deinterleave3, run_deinterleave},
    {Op::deinterleave4, run_deinterleave},
    {Op::cttz_elts, run_cttz_elts},
    {Op::vscale,
     [](const Inputs& in) {
       const auto vscale = static_cast<Bits>(in.machine.vscale());
       return Lanes{vscale == truncate(vscale, in.result().lane.bits) ? Cell{vscale} : kPoison};
     }},
    {Op::stepvector,
     [](const Inputs& in) {
       return each_lane(
           in, [&](size_t lane) { return lane == truncate(lane, in.result().lane.bits) ? Cell{lane} : kPoison; });
     }},
    {Op::lane_mask, run_lane_mask},
    {Op::partial_reduce_add, run_partial_reduce},
    {Op::vector_extract, run_vector_extract},
    {Op::vector_insert, run_vector_insert},
    {Op::vector_splice, run_splice},
    {Op::vector_compress, run_compress},
    {Op::vector_reverse, [](const Inputs& in) { return Lanes(in[0].rbegin(), in[0].rend()); }},
    {Op::expect, [](const Inputs& in) { return in[0]; }},
    {Op::prefetch, [](const Inputs&) { return Lanes(); }},
    {Op::assume,
     [](const Inputs& in) {
       if (in.number(0) == 0) undefined("a false assumption");
       if (in.size() == 3) in.machine.memory.claim_alignment({in.number(1)}, in.number(2));
       return Lanes();
     }},
};

}  // namespace

Handler find_intrinsic(Op op) { return find_handler(kIntrinsics, op); }

}  // namespace convfuzz::ir::machine
