#include "toolchains/batch/declared.hpp"

#include "support/text.hpp"
#include "toolchains/batch/executor.hpp"
#include "toolchains/intrinsics/processor.hpp"
#include "toolchains/process/process.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz {
namespace {

constexpr Limits kLimits{10, size_t{1} << 30};

class LibraryIntrinsics : public DeclaredIntrinsics {
 public:
  explicit LibraryIntrinsics(Toolchain toolchain) : toolchain_(std::move(toolchain)) {}

  std::vector<std::string> pure_names(Arch arch) override {
    return split(ask("list", arch == Arch::x86 ? "llvm.x86." : "llvm.aarch64."), "\n");
  }

  std::vector<ir::Function> declarations(const std::string& name) override {
    const auto [entry, is_new] = declarations_.try_emplace(name);
    if (is_new) entry->second = ir::parse_module(ask("declare", name)).functions;
    return entry->second;
  }

  std::shared_ptr<ir::Processor> processor(const Configuration& configuration) override {
    const Launcher where = launcher(Kernel{ir::Code(std::string()), configuration});
    return where.failure ? nullptr : make_processor(configuration, {where.words}, {toolchain_});
  }

  bool is_right(const Part& part, const Configuration& configuration) override {
    const Outcome outcome = Executor(tools_, toolchain_, kLimits).run(std::array{&part}, configuration).front().outcome;
    return outcome.executed() && !outcome.failed();
  }

 private:
  /// What the program has printed counts even if it dies, as it may on types that an intrinsic was not made for.
  std::string ask(const std::string& question, const std::string& subject) const {
    if (toolchain_.library.empty()) return {};
    return run({{own_file("convfuzz-declarer"), toolchain_.library, question, subject}}, "", kLimits).output;
  }

  Toolchain toolchain_;
  WarmTools tools_;
  std::map<std::string, std::vector<ir::Function>> declarations_;
};

}  // namespace

std::shared_ptr<DeclaredIntrinsics> intrinsics_of(const Toolchain& toolchain) {
  return std::make_shared<LibraryIntrinsics>(toolchain);
}

}  // namespace convfuzz
