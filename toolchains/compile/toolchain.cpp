#include "toolchains/compile/toolchain.hpp"

#include <mutex>
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "targets/features.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Toolchain::Backend, cpus, features)

namespace {

/// LLVM gives attributes to the intrinsics that it knows, or upgrades them away.
bool knows_declaration(const Toolchain& toolchain, std::string_view declaration) {
  const Exit printed = run({{toolchain.tool("opt"), "-S"}}, declaration);
  return !printed.succeeded() || !contains(printed.output, "\ndeclare ") || contains(printed.output, "\nattributes #");
}

/// The same for many at the cost of one. False also when it cannot tell.
bool knows_all(const Toolchain& toolchain, std::string_view declarations) {
  const Exit printed = run({{toolchain.tool("opt"), "-S"}}, declarations);
  const auto is_bare = [](std::string_view line) { return line.starts_with("declare ") && !contains(line, ") #"); };
  return printed.succeeded() && std::ranges::none_of(lines(printed.output), is_bare);
}

/// Some versions leave the other names of a CPU, such as `apple-m1`, out of their list.
bool takes_cpu(const Toolchain& toolchain, const Configuration& configuration) {
  if (const Cpu* cpu = find_cpu(configuration.arch(), configuration.cpu);
      cpu != nullptr && cpu->since > toolchain.major)
    return false;
  static std::mutex mutex;
  static std::map<std::string, bool> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] =
      known.try_emplace(fmt::format("{} {} {}", toolchain.llc.string(), configuration.triple, configuration.cpu));
  if (is_new) {
    const Exit exit = run({{toolchain.llc, "-mtriple=" + configuration.triple, "-mcpu=" + configuration.cpu}},
                          "define void @f() {\n  ret void\n}\n");
    entry->second = exit.succeeded() && !contains(exit.log, "not a recognized processor");
  }
  return entry->second;
}

}  // namespace

fs::path Toolchain::tool(const std::string& name) const {
  const auto beside = [&](const fs::path& own) {
    return own.parent_path() / (name + own.filename().string().substr(3));
  };
  if (fs::exists(beside(llc))) return beside(llc);
  const auto wrapped = std::ranges::find_if(files, [&](const fs::path& file) {
    return file.filename().string().starts_with("llc") && fs::exists(beside(file));
  });
  return beside(wrapped == files.end() ? llc : fs::path(*wrapped));
}

std::optional<std::string> Toolchain::lacks(const Configuration& configuration) const {
  const auto backend = backends.find(configuration.arch());
  if (backend == backends.end()) return fmt::format("the {} back end", name(configuration.arch()));
  const auto& [cpus, features] = backend->second;
  // Another architecture's name is a mistake that every version treats alike, not something that a later one learns.
  const bool mistaken = architecture(configuration.arch()).survives_unknown_cpu && has_foreign_cpu(configuration);
  const std::string& cpu = configuration.cpu;
  if (!cpu.empty() && cpu != "native" && !mistaken && !cpus.empty() && !cpus.contains(cpu) &&
      !takes_cpu(*this, configuration))
    return "the CPU " + cpu;
  for (const std::string& feature : configuration.features) {
    if (feature.starts_with('+') && !features.empty() && !features.contains(feature.substr(1))) {
      return "the feature " + feature;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Toolchain::unknown_intrinsic(const ir::Facts& facts) const {
  static std::mutex mutex;
  static std::map<std::string, bool> known;
  if (!fs::exists(tool("opt"))) return std::nullopt;
  const std::scoped_lock lock(mutex);
  std::string unasked;
  for (const auto& [name, declaration] : facts.intrinsics) {
    if (!known.contains(llc.string().append(name))) unasked += declaration + "\n";
  }
  const bool are_known = unasked.empty() || knows_all(*this, unasked);
  for (const auto& [name, declaration] : facts.intrinsics) {
    // A version knows an intrinsic for all types or for none.
    const std::string key = llc.string().append(name);
    if (!known.contains(key)) known.emplace(key, are_known || knows_declaration(*this, declaration));
    if (!known[key]) return std::string(name);
  }
  return std::nullopt;
}

void to_json(nlohmann::json& json, const Toolchain& toolchain) {
  json = {{"llc", toolchain.llc},
          {"version", toolchain.version},
          {"label", toolchain.label},
          {"major", toolchain.major},
          {"assertions", toolchain.assertions},
          {"library", toolchain.library},
          {"backends", toolchain.backends},
          {"files", toolchain.files},
          {"build", toolchain.build},
          {"is_forkable", toolchain.is_forkable},
          {"images", toolchain.images}};
}

void from_json(const nlohmann::json& json, Toolchain& toolchain) {
  toolchain = {json.at("llc").get<std::string>(),
               json.at("version"),
               json.at("label"),
               json.at("major"),
               json.at("assertions"),
               json.at("library").get<std::string>(),
               json.at("backends"),
               json.at("files"),
               json.at("build"),
               json.at("is_forkable"),
               json.at("images")};
}

}  // namespace convfuzz
