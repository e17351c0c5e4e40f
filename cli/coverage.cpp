#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "corpus/store/store.hpp"
#include "fuzz/corpus_coverage.hpp"
#include "support/error.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::cli {

ExitCode coverage(const Options& options) {
  const Store store = Store::open(options.inputs.at(0));
  const Toolchain chosen = choose_toolchains(options.llvm).back();
  if (chosen.is_opaque()) throw MachineError(fmt::format("LLVM {} cannot be measured: {}", chosen.label, kWhyOpaque));
  const Toolchain toolchain = with_symbols(chosen).value_or(chosen);
  StatusLine status;
  const std::vector<fs::path> files = list_folder(store.corpus());
  const CorpusCoverage measured = measure_corpus(files, toolchain, options.limits, [&](size_t done) {
    status.show(fmt::format("compiled {} of {} kernels", done, files.size()));
  });
  if (measured.reached == 0)
    throw MachineError("nothing could be measured: the corpus is empty, or breakpoints do not work here");
  status.announce(fmt::format("{} of {} kernels reach {} blocks of LLVM {}", measured.compiled, files.size(),
                              measured.reached, toolchain.version));
  std::vector<std::vector<std::string>> rows{{"UNREACHED", "BLOCKS", "FUNCTION"}};
  Json functions = Json::array();
  for (const auto& [name, blocks, reached] : measured.functions) {
    rows.push_back({std::to_string(blocks - reached), std::to_string(blocks), name});
    functions.push_back({{"name", name}, {"blocks", blocks}, {"reached", reached}, {"unreached", blocks - reached}});
  }
  options.json ? print_json({{"llvm", toolchain.version},
                             {"kernels", measured.compiled},
                             {"blocks", measured.reached},
                             {"functions", functions}})
               : print_table(rows);
  return kClean;
}

}  // namespace convfuzz::cli
