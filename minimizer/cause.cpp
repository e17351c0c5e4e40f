#include "minimizer/cause.hpp"

#include <fmt/format.h>

#include "ir/summary.hpp"
#include "minimizer/pattern.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

/// Operations that nearly every reproducer has, and that say nothing about the bug.
constexpr std::array kScaffolding{"load", "store", "ret", "br", "phi", "getelementptr", "alloca", "call"};

/// A back end handles each group in one place, so one bug shows with any of its members.
constexpr std::pair<std::string_view, std::string_view> kFamilies[] = {
    {"ext", "sext zext"},
    {"add", "add sub"},
    {"logic", "and or xor"},
    {"shift", "shl lshr ashr"},
    {"minmax", "llvm.smin llvm.smax llvm.umin llvm.umax"},
    {"fminmax", "llvm.minnum llvm.maxnum llvm.minimum llvm.maximum llvm.minimumnum llvm.maximumnum"},
    {"llvm.experimental.vector.partial.reduce.add", "llvm.vector.partial.reduce.add"},
    {"reduce.minmax",
     "llvm.vector.reduce.smin llvm.vector.reduce.smax llvm.vector.reduce.umin llvm.vector.reduce.umax"},
    {"reduce.fminmax", "llvm.vector.reduce.fmin llvm.vector.reduce.fmax"},
    {"cmp3", "llvm.scmp llvm.ucmp"},
    {"sat", "llvm.sadd.sat llvm.uadd.sat llvm.ssub.sat llvm.usub.sat"},
    {"div", "sdiv udiv srem urem"},
    {"fptoi", "fptosi fptoui"},
    {"fptoi.sat", "llvm.fptosi.sat llvm.fptoui.sat"},
    {"itofp", "sitofp uitofp"},
    {"farith", "fadd fsub fmul"},
    {"cmp", "icmp fcmp"},
    {"shuffle", "shufflevector insertelement extractelement"},
};

std::vector<std::string> telling_operations(std::string_view ir) {
  std::vector<std::string> operations = ir::operations(ir);
  const bool value_cast = std::ranges::any_of(lines(ir.substr(0, ir.find("@main("))), [](std::string_view line) {
    return contains(line, "= bitcast ") && !contains(line, "*");
  });
  std::erase_if(operations, [&](const std::string& operation) {
    return has(kScaffolding, operation) || (operation == "bitcast" && !value_cast);
  });
  return operations;
}

}  // namespace

Cause cause_of(const Subject& reproducer, const std::string& signature, int major) {
  Cause cause{.arch = reproducer.configuration.arch(), .signature = signature, .setting = setting_of(reproducer)};
  std::set<std::string> operations;
  for (const std::string& operation : telling_operations(reproducer.ir)) {
    const auto* family =
        std::ranges::find_if(kFamilies, [&](const auto& row) { return has(split(row.second), operation); });
    operations.emplace(family == std::end(kFamilies) ? std::string_view(operation) : family->first);
  }
  cause.patterns = patterns_of(reproducer, cause, {operations.begin(), operations.end()}, major);
  if (Cause::is_telling(signature)) return cause;
  if (contains(reproducer.ir, "aarch64_pstate_sm")) operations.emplace("streaming");
  cause.operations.assign(operations.begin(), operations.end());
  return cause;
}

std::string title_of(const Subject& reproducer, const Outcome& failure) {
  const char* arch = name(reproducer.configuration.arch());
  if (Cause::is_telling(failure.signature())) return fmt::format("{}: {}", arch, failure.summary());
  std::vector<std::string> operations = telling_operations(reproducer.ir);
  if (operations.empty()) operations = {"a load or store"};
  operations.resize(std::min<size_t>(operations.size(), 6));
  const char* what = failure.verdict == Verdict::wrong  ? "wrong code"
                     : failure.verdict == Verdict::hang ? "hang"
                     : failure.verdict == Verdict::slow ? "slow compile"
                                                        : "out of memory";
  return fmt::format("{}: {}{} on {}", arch, what, failure.in_opt ? " in opt" : "", fmt::join(operations, ", "));
}

}  // namespace convfuzz
