#include "corpus/store/merge.hpp"

#include "cli/command.hpp"
#include "cli/summary.hpp"

namespace convfuzz::cli {

ExitCode merge(const Options& options) {
  std::vector<Store> stores;
  stores.reserve(options.inputs.size());
  for (const std::string& root : options.inputs) stores.push_back(Store::open(root));
  const Store out = Store::create(options.out);
  convfuzz::merge(stores, out);
  ExitCode code = show_store(out, options.json, "");
  for (const Store& store : stores) code = code == kClean ? unless_damaged(store) : code;
  return code;
}

}  // namespace convfuzz::cli
