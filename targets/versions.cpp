#include "targets/versions.hpp"

#include <map>
#include <stdexcept>
#include <string>

#include "support/text.hpp"
#include "targets/intrinsics.hpp"

namespace convfuzz {
namespace {

struct Arrival {
  int since;
  std::string_view names;
};

// The generic intrinsics. Each has its oldest spelling, which later versions upgrade as they read it.
constexpr Arrival kArrivals[] = {
    {6, "ctpop ctlz bswap bitreverse fabs fma fmuladd minnum maxnum floor ceil round rint nearbyint"},
    {6, "cttz sqrt copysign trunc prefetch"},
    {6, "masked.load masked.store masked.gather masked.scatter"},
    {8, "sadd.sat uadd.sat ssub.sat usub.sat fshl fshr"},
    {10, "smul.fix umul.fix smul.fix.sat umul.fix.sat"},
    {10, "masked.expandload masked.compressstore"},
    {11, "vscale roundeven"},
    {12, "smin smax umin umax abs sshl.sat ushl.sat get.active.lane.mask"},
    {12, "vector.reduce.add vector.reduce.fadd vector.reduce.fmax vector.reduce.fmin"},
    {12, "vector.reduce.or vector.reduce.and vector.reduce.xor vector.reduce.mul vector.reduce.fmul"},
    {10,
     "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow "
     "umul.with.overflow"},
    {14, "experimental.vector.splice"},
    {18, "experimental.cttz.elts"},
    {12, "vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin"},
    {14, "experimental.vector.reverse experimental.vector.extract experimental.vector.insert"},
    {13, "fptosi.sat fptoui.sat experimental.stepvector"},
    // x86 could not select these before.
    {17, "minimum maximum vector.reduce.fminimum vector.reduce.fmaximum"},
    {17, "experimental.vector.interleave2 experimental.vector.deinterleave2"},
    {18, "lrint"},
    {19, "experimental.vector.partial.reduce.add experimental.vector.compress scmp ucmp"},
    {20, "minimumnum maximumnum"},
    {21, "vector.interleave3 vector.interleave4"},
};

std::optional<int> look_up_since(std::string_view name) {
  static const auto versions = [] {
    std::map<std::string, int, std::less<>> result;
    for (const Arrival& arrival : kArrivals) {
      for (const std::string& each : split(arrival.names)) result[each] = arrival.since;
    }
    return result;
  }();
  const auto found = versions.find(name);
  return found == versions.end() ? std::nullopt : std::optional(found->second);
}

int intrinsic_since(std::string_view name) {
  if (const auto since = look_up_since(name)) return *since;
  throw std::logic_error("no version is known for llvm." + std::string(name));
}

}  // namespace

int first_llvm(ir::Op op) { return ir::is_intrinsic(op) ? intrinsic_since(ir::info(op).spelling) : kOldestLlvm; }

std::optional<int> known_first_llvm(ir::Op op) {
  if (ir::is_intrinsic(op)) return look_up_since(ir::info(op).spelling);
  return op == ir::Op::freeze ? 10 : op == ir::Op::fneg ? 8 : kOldestLlvm;
}

int first_llvm(const ir::Instruction& instruction) {
  if (instruction.op != ir::Op::target_intrinsic) return first_llvm(instruction.op);
  if (const TargetIntrinsic* intrinsic = find_intrinsic(instruction.callee)) return intrinsic->since;
  throw std::logic_error("no version is known for " + std::string(instruction.callee.text()));
}

int first_llvm(ir::Type type) {
  // Scalable vectors parse from 9, but most operations on them could not be selected.
  const int own = type.scalable ? 14 : type.kind == ir::Type::Kind::bfloat ? 11 : kOldestLlvm;
  return type.members().empty() ? own : std::max(own, first_llvm(type.members().front()));
}

int first_llvm(ir::Attr attribute) {
  return attribute == ir::Attr::streaming_compatible ? 19 : attribute == ir::Attr::vscale_range ? 13 : kOldestLlvm;
}

}  // namespace convfuzz
