#include "fuzz/corpus_coverage.hpp"

#include <unordered_set>

#include "corpus/store/store.hpp"
#include "toolchains/examine/warm_tools.hpp"

namespace convfuzz {

CorpusCoverage measure_corpus(const std::vector<fs::path>& files, const Toolchain& toolchain, Limits limits,
                              const std::function<void(size_t)>& on_progress) {
  const Coverage coverage(toolchain);
  CorpusCoverage measured;
  WarmTools tools;
  tools.cover(toolchain.llc, coverage.files());
  for (size_t done = 0; done < files.size(); on_progress(++done)) {
    const auto kernel = Store::get(files[done]);
    if (!kernel || !WarmCompiler::suits(toolchain, {*kernel})) continue;
    const Outcome outcome =
        tools.compile(toolchain, {*kernel, Emit::object}, limits.at_most(slow_threshold(kernel->ir.text())));
    measured.compiled += outcome.verdict == Verdict::unsupported ? 0 : 1;
  }
  if (measured.compiled == 0) return measured;

  const FunctionTable table(toolchain);
  const std::vector<uint32_t> addresses = coverage.addresses();
  const std::string seen = coverage.seen().content();
  std::unordered_set<uint32_t> entered;
  for (size_t block = 0; block < seen.size(); ++block) {
    if (seen[block] != 0) entered.insert(table.start_of(addresses[block]));
  }
  std::unordered_set<uint32_t> listed = entered;
  for (const auto& [from, to] : find_transfers(images_of(toolchain))) {
    if (entered.contains(table.start_of(from))) listed.insert(table.start_of(to));
  }
  std::map<std::string, CorpusCoverage::Function> by_name;
  for (const uint32_t function : listed) {
    const std::string name = table.name(function);
    size_t block = std::ranges::lower_bound(addresses, function) - addresses.begin();
    for (; block < seen.size() && table.start_of(addresses[block]) == function; ++block) {
      CorpusCoverage::Function& entry = by_name.try_emplace(name, CorpusCoverage::Function{name}).first->second;
      ++entry.blocks;
      entry.reached += seen[block] != 0 ? 1 : 0;
    }
  }
  for (auto& [name, function] : by_name) {
    measured.reached += function.reached;
    if (!name.empty()) measured.functions.push_back(std::move(function));
  }
  std::ranges::stable_sort(measured.functions, {},
                           [](const CorpusCoverage::Function& function) { return function.reached - function.blocks; });
  return measured;
}

}  // namespace convfuzz
