#include "minimizer/script_oracle.hpp"

#include <fmt/format.h>

#include "support/interrupt.hpp"

namespace convfuzz {

ScriptOracle::ScriptOracle(ThreadPool& pool, const fs::path& script, const Toolchain& verifier, Limits limits)
    : pool_(pool), script_(fs::absolute(script)), verifier_(verifier), limits_(limits) {}

std::optional<size_t> ScriptOracle::first_failing(std::span<const ir::Code> modules) {
  std::vector<char> interesting(modules.size());
  pool_.for_each(modules.size(), [&](size_t i, WarmTools&) {
    if (!run({{verifier_.tool("opt"), "-disable-output"}}, modules[i].text(), limits_).succeeded()) return;
    const fs::path file = scratch_ / fmt::format("candidate-{}.ll", i);
    write_file(file, modules[i].text());
    interesting[i] = static_cast<char>(run({{script_, file}}, {}, limits_).succeeded());
  });
  attempts_ += static_cast<int>(modules.size());
  const size_t first = std::ranges::find(interesting, 1) - interesting.begin();
  if (first == modules.size()) return std::nullopt;
  if (on_progress) on_progress(modules[first]);
  return first;
}

bool ScriptOracle::exhausted() const { return should_stop(); }

}  // namespace convfuzz
