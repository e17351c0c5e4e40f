#include "toolchains/calls/subject.hpp"

#include "ir/whole/noise.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz {

CallSubject::CallSubject(const Kernel& own)
    : kernel{own.ir, own.configuration},
      environment(environment_of(kernel)),
      callable(make_callable(ir::parse_module(kernel.ir.text()), environment)),
      flow(callable.module),
      may_round_otherwise(ir::may_round_otherwise(callable.module, environment)),
      strict_environment_(environment) {
  if (may_round_otherwise) round_strictly(strict_ = callable.module, strict_environment_);
}

ir::Judgment CallSubject::judge(size_t entry, const ir::CallMemory& memory, size_t work) const {
  const ir::Name name = callable.entries.at(entry).name;
  ir::Judgment judgment = judge_call(callable.module, name, memory, environment, work);
  if (!judgment.is_undefined() || !may_round_otherwise) return judgment;
  ir::Judgment strict = judge_call(strict_, name, memory, strict_environment_, work);
  strict.end.work += judgment.end.work;
  for (std::string& known : strict.known) std::ranges::fill(known, '\0');
  return strict;
}

size_t MadeCall::bytes() const {
  size_t all = 0;
  for (const ir::CallObject& object : memory) all += object.before.size();
  return all;
}

}  // namespace convfuzz
