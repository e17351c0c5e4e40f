#include "gate/review.hpp"

#include "corpus/store/store.hpp"
#include "kernel/lit.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/compile/stock.hpp"

namespace convfuzz {

std::vector<Growth> find_growth(const fs::path& folder, const Toolchain& from, const Toolchain& to, Limits limits) {
  constexpr size_t most = 3;
  std::vector<Kernel> kernels;
  for (const fs::path& file : list_folder(folder)) {
    if (auto kernel = Store::get(file)) kernels.push_back(std::move(*kernel));
  }
  std::ranges::stable_sort(kernels, {}, [](const Kernel& kernel) { return kernel.ir.facts().instructions; });
  std::vector<Growth> grown;
  for (const Kernel& kernel : kernels) {
    const auto size_by = [&](const Toolchain& toolchain) {
      return read_code(compile_stock(toolchain, {kernel, Emit::object}, limits).output).size;
    };
    const Growth growth{as_lit_test(kernel), size_by(from), size_by(to)};
    if (growth.before > 0 && growth.after > growth.before) grown.push_back(growth);
    if (grown.size() == most) break;
  }
  return grown;
}

}  // namespace convfuzz
