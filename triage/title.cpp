#include "triage/title.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "ir/edit/edit.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr size_t kLongestSymptom = 60;

/// Cut at the end of a word, if it has to be.
std::string clipped(std::string_view text, size_t longest) {
  if (text.size() <= longest) return std::string(text);
  const size_t space = text.rfind(' ', longest - 3);
  return fmt::format("{}...",
                     text.substr(0, space == std::string_view::npos || space < longest / 2 ? longest - 3 : space));
}

std::string symptom_of(const Kernel& reproducer, const Outcome& failure, bool is_in_opt) {
  if (failure.signature().is_telling()) {
    std::string message = boost::erase_all_copy(failure.summary(), "llvm::");
    message.erase(std::min(message.find(". "), message.find_last_not_of(".! ") + 1));
    if (failure.verdict == Verdict::crash) boost::replace_first(message, "segmentation fault", "crash");
    // A failed assertion is named by its condition, and the operations give way to that.
    return clipped(message, message.starts_with("failed assertion") ? kLongestTitle - 10 : kLongestSymptom);
  }
  const std::vector<std::string>& opt = reproducer.configuration.opt;
  const std::string stage = !is_in_opt ? ""
                            : opt[0].starts_with("-passes=")
                                ? " in " + clipped(opt[0].substr(8, opt[0].find('<') - 8), 24)
                                : " in opt";
  switch (failure.verdict) {
    case Verdict::wrong: return (failure.proven ? "wrong code" : "unproven wrong code") + stage;
    case Verdict::hang: return "hang" + stage;
    case Verdict::slow: return "slow compile" + stage;
    default: return "out of memory" + stage;
  }
}

/// What the kernel works on.
struct Subject {
  std::vector<std::string> operations;  ///< Intrinsics first.
  std::optional<ir::Type> type;         ///< The most unusual.
};

Subject subject_of(const Kernel& reproducer) {
  using enum ir::Op;
  Subject subject;
  const auto oddness = [](ir::Type type) {
    const bool is_odd = type.is_float() ? type.bits == 16 : !has(std::array{1, 8, 16, 32, 64}, type.bits);
    return std::tuple(type.is_vector(), is_odd, type.bits * std::max(type.lanes, 1));
  };
  const ir::Module kernel = ir::without_harness(ir::parse_module(reproducer.ir.text()));
  ir::for_each_instruction(kernel, [&](const ir::Instruction& step) {
    const bool is_on_address = step.type.is_pointer() || step.op == br || step.op == alloca;
    for (const ir::Type type : {step.type, step.operands.empty() ? step.type : step.operands[0].type}) {
      if (type.is_numeric() && !is_on_address && (!subject.type || oddness(type) > oddness(*subject.type)))
        subject.type = type;
    }
    if (is_on_address || has(std::array{load, store, ret, phi, call}, step.op)) return;
    std::string name(ir::operation_name(step));
    for (const char* part : {"llvm.", "experimental."}) boost::erase_first(name, part);
    if (!has(subject.operations, name))
      subject.operations.insert(is_intrinsic(step.op) ? subject.operations.begin() : subject.operations.end(), name);
  });
  const ir::Facts& facts = reproducer.ir.facts();
  if (facts.convention) subject.operations = {fmt::format("a {} call", facts.convention.text())};
  if (subject.operations.empty())
    subject.operations = {facts.nontemporal ? "a nontemporal load or store" : "a load or store"};
  return subject;
}

std::string needs_of(const Kernel& reproducer) {
  const Configuration target = reproducer.targets().front();
  std::vector<std::string> needs;
  if (target.features.size() <= 3) needs = target.features;
  if (!target.cpu.empty()) needs.insert(needs.begin(), target.cpu);
  if (reproducer.ir.facts().streaming) needs.emplace_back("streaming mode");
  if (target.level < 2) needs.push_back(fmt::format("-O{}", target.level));
  return needs.empty() ? "" : fmt::format(" with {}", fmt::join(needs, " "));
}

}  // namespace

std::string title_of(const Kernel& reproducer, const Outcome& failure, bool is_in_opt) {
  constexpr size_t most_operations = 5;
  const std::string start =
      fmt::format("{}: {}", name(reproducer.configuration.arch()), symptom_of(reproducer, failure, is_in_opt));
  const auto [operations, type] = subject_of(reproducer);
  const std::string of_type = type ? " of " + type->text() : "";
  for (const std::string& end : {of_type + needs_of(reproducer), of_type, std::string()}) {
    for (size_t count = std::min(operations.size(), most_operations); count > 0; --count) {
      std::string title = fmt::format("{} on {}{}", start, fmt::join(std::span(operations).first(count), ", "), end);
      if (title.size() <= kLongestTitle) return title;
    }
  }
  return start;
}

}  // namespace convfuzz
