#include "corpus/shipped.hpp"

#include "kernel/lit.hpp"
#include "targets/features.hpp"
#include "toolchains/process/process.hpp"

namespace convfuzz {

std::optional<Kernel> ShippedBug::moved_to(const Target& target) const {
  if (target.arch != kernel.configuration.arch()) return std::nullopt;
  if (target.fixed) {
    const std::string& cpu = target.fixed->cpu;
    const bool fits_any = !kernel.ir.facts().scalable && !kernel.ir.facts().streaming;
    std::optional<Kernel> moved =
        fits_any && find_cpu(target.arch, cpu) == nullptr ? kernel.moved_to(cpu) : kernel.on_cpu(cpu);
    if (moved) moved->configuration.features = target.fixed->features;
    return moved;
  }
  for (const std::string& cpu : cpus) {
    if (auto moved = kernel.on_cpu(cpu); moved && covers(target, moved->configuration)) return moved;
  }
  // Its intrinsics may be more than that CPU has.
  return kernel.ir.facts().has_target_intrinsics ? std::nullopt : kernel.on_cpu(typical_cpu(target));
}

const std::vector<ShippedBug>& shipped_bugs() {
  static const std::vector<ShippedBug> all = [] {
    std::vector<ShippedBug> bugs;
    const Json ledger = read_versioned(own_file("corpus/ledger.json"), 1);
    for (const Json& entry : ledger.at("bugs")) {
      const fs::path file = own_file("corpus/regressions") / entry.at("file").get<std::string>();
      const ir::Code code(read_text(file));
      Kernel kernel{code, read_run_lines(code, file).runs.front().configuration};
      if (code.facts().has_main) kernel.harness = call_of_main();
      bugs.push_back({file, kernel, signature_from(entry.at("signature")), entry.value("url", ""), entry.at("cpus")});
      if (entry.contains("suspect") && entry["suspect"].is_string()) bugs.back().suspect = entry["suspect"];
      for (const auto& [version, verdict] : entry.at("versions").items()) {
        if (verdict != name(Verdict::ok) && verdict != name(Verdict::unsupported))
          bugs.back().fails_on.insert(std::stoi(version));
        if (verdict == name(Verdict::hang)) bugs.back().hangs_on.insert(std::stoi(version));
      }
    }
    return bugs;
  }();
  return all;
}

const ShippedBug* shipped_bug_in(const fs::path& file) {
  const auto bug = std::ranges::find(shipped_bugs(), file, &ShippedBug::file);
  return bug == shipped_bugs().end() ? nullptr : &*bug;
}

}  // namespace convfuzz
