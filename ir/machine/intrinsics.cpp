// The target-independent intrinsics that work across lanes.
#include <array>
#include <cmath>

#include "ir/machine/machine.hpp"

namespace convfuzz::ir::machine {
namespace {

Cell combine(std::string_view name, Type type, unsigned flags, Cell a, Cell b) {
  const Operation* operation = find_operation(name);
  if (operation == nullptr || operation->operands != 2) unsupported("a reduction by " + std::string(name));
  return apply_to_lane(*operation, type, type, flags, std::array{a, b});
}

/// A sum is the same in every order when the sum of all its magnitudes is exact at every step.
bool is_exact_in_any_order(const Value& terms, Type type) {
  Cell total;
  for (Cell term : terms) {
    term.bits = truncate(term.bits, type.bits - 1);
    total = combine("fadd", type, kRewritable, total, term);
  }
  return total.known();
}

Value run_reduce(const Inputs& in) {
  std::string_view name = std::string_view(in.step.name).substr(in.step.name.rfind('.') + 1);
  if (name == "fmax" || name == "fmin") name = name == "fmax" ? "maxnum" : "minnum";
  if (name == "fmaximum" || name == "fminimum") name.remove_prefix(1);
  Value terms = in[0];
  if (in.size() > 1) terms.insert(terms.end(), in[1].begin(), in[1].end());
  const Type type = in.result().lane;
  if (name == "fadd" && (in.step.flags & kRewritable) != 0 && !is_exact_in_any_order(terms, type)) {
    return {Cell::undef(type.bits)};
  }
  Cell total = terms.at(0);
  for (size_t at = 1; at < terms.size(); ++at) total = combine(name, type, in.step.flags, total, terms[at]);
  return {total};
}

/// Only the sum of the lanes is specified. The contrary choice differs from the usual one whatever the inputs are.
Value run_partial_reduce(const Inputs& in) {
  const Type type = in.result().lane;
  const auto add = [&](Cell& sum, Cell term) { sum = combine("add", type, 0, sum, term); };
  Value result = in[0];
  if (result.empty()) unsupported("a malformed partial reduction");
  for (size_t lane = 0; lane < in[1].size(); ++lane) add(result[lane % result.size()], in[1][lane]);
  if (!in.machine.choose_freely() || result.size() == 1) return result;
  Value moved(result.size());
  for (const Cell cell : result) add(moved.back(), cell);
  const Bits share = truncate(result.front().bits + 1, type.bits);
  add(moved.front(), {share});
  add(moved.back(), {truncate(-share, type.bits)});
  return moved;
}

template <class Function>
Value each_lane(const Inputs& in, Function lane_at) {
  Value result(in.result().cells);
  for (size_t lane = 0; lane < result.size(); ++lane) result[lane] = lane_at(lane);
  return result;
}

Value run_lane_mask(const Inputs& in) {
  const Cell base = in[0].at(0), limit = in[1].at(0);
  // Up to LLVM 21, a limit of zero gives poison.
  if (!base.known() || !limit.known() || limit.bits == 0) return Value(in.result().cells, kPoison);
  return each_lane(in, [&](size_t lane) { return Cell{base.bits < limit.bits && lane < limit.bits - base.bits}; });
}

Value run_interleave(const Inputs& in) {
  return each_lane(in, [&](size_t lane) { return in[lane % std::max<size_t>(in.size(), 1)].at(lane / in.size()); });
}

Value run_deinterleave(const Inputs& in) {
  const size_t lanes = in.result().member(0).shape->cells, ways = in.result().members;
  if (lanes == 0) unsupported("a malformed deinterleave");
  return each_lane(in, [&](size_t lane) { return in[0].at(lane % lanes * ways + lane / lanes); });
}

/// The index of a scalable part is scaled by vscale too.
size_t part_start(const Inputs& in, size_t index, std::string_view part_type) {
  const auto part = vector_type(part_type);
  return in.number(index) * static_cast<size_t>(part && part->scalable ? in.machine.vscale() : 1);
}

Value run_vector_extract(const Inputs& in) {
  const size_t start = part_start(in, 1, in.step.source->type);
  if (start + in.result().cells > in[0].size()) return Value(in.result().cells, kPoison);
  return each_lane(in, [&](size_t lane) { return in[0].at(start + lane); });
}

Value run_vector_insert(const Inputs& in) {
  const size_t start = part_start(in, 2, in.step.source->operands.at(2).type);
  if (start + in[1].size() > in[0].size()) return Value(in.result().cells, kPoison);
  return each_lane(in, [&](size_t lane) { return lane - start < in[1].size() ? in[1][lane - start] : in[0].at(lane); });
}

Value run_splice(const Inputs& in) {
  const size_t lanes = in[0].size();
  const int64_t offset = to_signed(in.number(2), 32);
  const size_t start = static_cast<size_t>(offset) + (offset < 0 ? lanes : 0);
  if (start >= lanes) return Value(lanes, kPoison);
  return each_lane(in, [&](size_t lane) { return in[(start + lane) / lanes].at((start + lane) % lanes); });
}

Value run_compress(const Inputs& in) {
  Value result = in[2];
  size_t next = 0;
  for (size_t lane = 0; lane < in[0].size(); ++lane) {
    if (!in[1].at(lane).known()) undefined("an undefined lane in a mask");
    if (in[1][lane].bits != 0) result.at(next++) = in[0][lane];
  }
  return result;
}

/// The lanes of the wrapped result, then those of the flag. The flag is set where promising no wrap gives poison.
Value run_with_overflow(const Inputs& in) {
  const std::string name = in.step.name.substr(1, 3);
  const size_t lanes = in[0].size();
  const Flag promise = in.step.name[0] == 's' ? kNoSignedWrap : kNoUnsignedWrap;
  return each_lane(in, [&](size_t lane) {
    const Cell a = in[0].at(lane < lanes ? lane : lane - lanes), b = in[1].at(lane % lanes);
    if (!a.known() || !b.known()) return kPoison;
    const Cell result = combine(name, in.shape(0).lane, lane < lanes ? 0U : promise, a, b);
    return lane < lanes ? result : Cell{result.poison};
  });
}

constexpr NamedHandler kIntrinsics[] = {
    {"vscale", [](const Inputs& in) { return Value{{static_cast<Bits>(in.machine.vscale())}}; }},
    {"stepvector",
     [](const Inputs& in) {
       return each_lane(
           in, [&](size_t lane) { return lane == truncate(lane, in.result().lane.bits) ? Cell{lane} : kPoison; });
     }},
    {"get.active.lane.mask", run_lane_mask},
    {"vector.partial.reduce.add", run_partial_reduce},
    {"vector.extract", run_vector_extract},
    {"vector.insert", run_vector_insert},
    {"vector.splice", run_splice},
    {"vector.compress", run_compress},
    {"vector.reverse", [](const Inputs& in) { return Value(in[0].rbegin(), in[0].rend()); }},
    {"expect", [](const Inputs& in) { return in[0]; }},
    {"prefetch", [](const Inputs&) { return Value(); }},
    {"assume",
     [](const Inputs& in) {
       if (in.number(0) == 0) undefined("a false assumption");
       return Value();
     }},
};

}  // namespace

Handler find_intrinsic(std::string_view name) {
  if (name.starts_with("vector.reduce.")) return run_reduce;
  if (name.starts_with("vector.interleave")) return run_interleave;
  if (name.starts_with("vector.deinterleave")) return run_deinterleave;
  if (name.ends_with(".with.overflow")) return run_with_overflow;
  return find_handler(kIntrinsics, name);
}

}  // namespace convfuzz::ir::machine
