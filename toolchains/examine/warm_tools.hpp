#pragma once
#include "toolchains/coverage/tracer.hpp"
#include "toolchains/run/runner.hpp"

namespace convfuzz {

/// The warm workers and runners of one thread, started as they are needed. Its results are quick, but only
/// suspicions: see `confirm`.
class WarmTools {
 public:
  /// Workers for the toolchain with this `llc` will plant breakpoints.
  void cover(const fs::path& llc, CoverageFiles files) { coverage_[llc] = std::move(files); }

  Outcome compile(const Toolchain& toolchain, const Job& job, Limits limits);
  /// Makes the kernel's call of what was compiled from it. See Runner for the `outputs`.
  Execution execute(std::string_view object, const Kernel& kernel, const Launcher& where, Limits limits,
                    std::string* outputs = nullptr);
  /// Compiles, and runs the result when the kernel has a harness. The last two are as a Job has them.
  Outcome screen(const Toolchain& toolchain, const Kernel& kernel, Limits limits, const std::string& option = "",
                 const std::string& disabled = "");
  /// The seconds that its call takes. Nothing unless this machine's own CPU can run it.
  std::optional<double> time(std::string_view object, const Kernel& kernel, Limits limits);

  /// The breakpoints that have fired in its workers for the toolchain, since the last call.
  std::vector<uint32_t> take_hits(const Toolchain& toolchain);
  /// For a toolchain that is not opaque. It lasts until one for another toolchain is asked for.
  Tracer& tracer(const Toolchain& toolchain);

 private:
  WarmCompiler& compiler_for(const Toolchain& toolchain);

  std::unique_ptr<Tracer> tracer_;
  std::map<fs::path, CoverageFiles> coverage_;
  std::map<fs::path, WarmCompiler> compilers_;
  std::map<std::pair<Arch, std::vector<std::string>>, Runner> runners_;
};

}  // namespace convfuzz
