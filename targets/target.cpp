#include "targets/target.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "targets/flags.hpp"
#include "targets/versions.hpp"

namespace convfuzz {
namespace {

// How often each choice is made, in percent.
constexpr int kOddFeatures = 25, kForeignCpu = 20, kFeatureRemoved = 40, kOtherSystem = 6;
constexpr int kOptStage = 10, kVectorCombineAlone = 30, kGlobalIsel = 50, kPic = 15, kCodeModel = 6;

struct Family {
  std::string_view name;
  Arch arch;
  std::string_view feature;
  std::string_view typical_cpu;
};

// A CPU belongs to the last family of its architecture whose feature it has.
constexpr Family kFamilies[] = {
    {"x86", Arch::x86, ""},
    {"x86-sse", Arch::x86, "sse2", "x86-64"},
    {"x86-avx", Arch::x86, "avx", "sandybridge"},
    {"x86-avx2", Arch::x86, "avx2", "haswell"},
    {"x86-avxvnni", Arch::x86, "avxvnni", "alderlake"},
    {"x86-avx512", Arch::x86, "avx512f", "skylake-avx512"},
    {"aarch64", Arch::aarch64, ""},
    {"aarch64-neon", Arch::aarch64, "neon", "cortex-a72"},
    {"aarch64-dotprod", Arch::aarch64, "dotprod", "cortex-a55"},
    {"aarch64-i8mm", Arch::aarch64, "i8mm", "apple-m2"},
    {"aarch64-sve", Arch::aarch64, "sve", "neoverse-v1"},
    {"aarch64-sve2", Arch::aarch64, "sve2", "neoverse-n2"},
};

std::string_view family_of(const Configuration& configuration) {
  const auto enabled = enabled_features(configuration);
  std::string_view best;
  for (const Family& family : kFamilies) {
    if (enabled.contains(family.feature)) best = family.feature;
  }
  return best;
}

std::string draw_cpu(const Target& target, int version, Random& random) {
  std::vector<Cpu> family;
  for (const Cpu& cpu : known_cpus()) {
    if (covers(target, {.triple = default_triple(cpu.arch), .cpu = std::string(cpu.name)})) family.push_back(cpu);
  }
  // A family that this version lacks altogether keeps its oldest CPU, so the toolchain says "unsupported".
  version = std::max(version, std::ranges::min(family, {}, &Cpu::since).since);
  return std::string(
      random.weighted(family, [&](const Cpu& cpu) { return cpu.since <= version ? cpu.weight : 0; }).name);
}

/// The feature sets that no CPU has, but that a target string or a run-time dispatcher can ask for.
void make_odd(Configuration& configuration, int version, Random& random) {
  const Arch arch = configuration.arch();
  // A back end that stops at an unknown CPU name has no bug in that.
  if (architecture(arch).survives_unknown_cpu && random.percent(kForeignCpu)) {
    const auto other = std::ranges::find_if(architectures(), [&](const Architecture& row) { return row.id != arch; });
    configuration.cpu = draw_cpu({.arch = other->id}, version, random);
    return;
  }
  for (int changes = random.between(1, 3); changes > 0; --changes) {
    const auto enabled = enabled_features(configuration);
    const bool remove = random.percent(kFeatureRemoved);
    std::vector<std::string_view> choices;
    for (const Feature& feature : known_features()) {
      // The ABI needs the baseline floating-point registers.
      if (feature.arch != arch || feature.since > version || feature.implies.empty()) continue;
      if (enabled.contains(feature.name) == remove) choices.push_back(feature.name);
    }
    if (choices.empty()) continue;
    const std::string_view feature = random.pick(choices);
    const auto names_it = [&](const std::string& entry) { return entry.substr(1) == feature; };
    if (std::ranges::any_of(configuration.features, names_it)) continue;
    configuration.features.push_back(fmt::format("{}{}", remove ? '-' : '+', feature));
    // From LLVM 18 to 21, AVX-512 added to a named CPU comes without its 512-bit registers, which is not supported.
    if (!enabled.contains("avx512f") && has_feature(configuration, "avx512f")) configuration.cpu = "x86-64";
  }
}

/// These change how constants and library functions are reached, and so which loads can be folded.
void draw_addressing(Configuration& configuration, int version, Random& random) {
  const Architecture& arch = architecture(configuration.arch());
  if (configuration.triple != default_triple(arch.id)) return;
  const bool has_model = version >= kCodeModelsSince && random.percent(kCodeModel);
  if (has_model) configuration.flags.push_back(fmt::format("-code-model={}", random.pick(split(arch.code_models))));
  if (random.percent(kPic) && (!has_model || arch.has_pic_in_every_model))
    configuration.flags.emplace_back("-relocation-model=pic");
}

}  // namespace

Configuration parse_tvm_target(std::string_view text) {
  const std::vector<std::string> words = split(text);
  if (words.empty() || words[0] != "llvm") throw InputError(fmt::format("'{}' is not an LLVM target", text));
  Configuration configuration{.triple = "", .level = 3, .flags = tvm_flags()};
  for (std::string word : words) {
    if (word.starts_with("--")) word.erase(0, 1);
    if (word.starts_with("-target=")) word.replace(0, 7, "-mtriple");
    if (word.starts_with("-opt-level=")) word.replace(0, 11, "-O");
    for (const char* known : {"-mtriple=", "-mcpu=", "-mattr=", "-O"}) {
      if (word.starts_with(known)) configuration.apply({word});
    }
  }
  // TVM compiles for the host when no triple is named; a log says more through its CPU than this host does.
  if (configuration.triple.empty()) {
    const auto cpu = std::ranges::find(known_cpus(), configuration.cpu, &Cpu::name);
    configuration.triple =
        default_triple(cpu != known_cpus().end() && cpu->name != "generic" ? cpu->arch : host_arch());
  }
  configuration.arch();
  return configuration;
}

std::vector<Target> parse_targets(const std::string& list) {
  std::vector<std::string> names;
  for (const std::string& piece : split(list, ",")) {
    // A comma inside a TVM target string separates features.
    if (!names.empty() && (piece.starts_with('+') || piece.starts_with('-'))) {
      names.back() += "," + piece;
    } else {
      names.push_back(piece);
    }
  }
  if (names.empty()) std::ranges::transform(architectures(), std::back_inserter(names), &Architecture::name);
  std::vector<Target> targets;
  for (const std::string& wanted : names) {
    if (wanted.starts_with("llvm")) {
      const Configuration fixed = parse_tvm_target(wanted);
      targets.push_back({.arch = fixed.arch(), .fixed = fixed});
      continue;
    }
    const auto* family = std::ranges::find(kFamilies, lower(wanted), &Family::name);
    if (family == std::end(kFamilies)) {
      std::string known;
      for (const Family& other : kFamilies) known += fmt::format("{}, ", other.name);
      throw InputError(fmt::format("unknown target '{}': use {}or a TVM target string", wanted, known));
    }
    targets.push_back({.arch = family->arch, .feature = std::string(family->feature)});
  }
  return targets;
}

bool covers(const Target& target, const Configuration& configuration) {
  if (configuration.arch() != target.arch) return false;
  if (has(configuration.flags, "-global-isel") && !target.global_isel) return false;
  if (target.is_exact && (configuration.level != target.fixed->level || configuration.opt != target.fixed->opt))
    return false;
  if (target.fixed) return configuration.cpu == target.fixed->cpu && configuration.features == target.fixed->features;
  return target.feature.empty() || family_of(configuration) == target.feature;
}

std::string typical_cpu(const Target& target) {
  return std::string(std::ranges::find(kFamilies, target.feature, &Family::feature)->typical_cpu);
}

std::vector<std::pair<std::string, Target>> cpu_families() {
  std::vector<std::pair<std::string, Target>> all;
  for (const Family& family : kFamilies) {
    if (!family.feature.empty()) all.emplace_back(family.name, Target{family.arch, std::string(family.feature)});
  }
  return all;
}

Configuration draw_configuration(const Target& target, int version, Random& random) {
  if (target.is_exact) return *target.fixed;
  Configuration configuration{.triple = default_triple(target.arch)};
  if (target.fixed) {
    configuration = *target.fixed;
  } else {
    configuration.cpu = draw_cpu(target, version, random);
    if (target.feature.empty() && random.percent(kOddFeatures)) {
      make_odd(configuration, version, random);
    } else if (target.feature.empty() && random.percent(kOtherSystem) && !has_scalable_vectors(configuration)) {
      // Their frames and calling conventions differ from Linux's. Such kernels are compiled only.
      const char* system = random.pick({"apple-macosx", "pc-windows-msvc"});
      configuration.triple = fmt::format("{}-{}", architecture(target.arch).gnu_name, system);
    }
    draw_addressing(configuration, version, random);
  }
  configuration.level = random.pick({0, 0, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3});
  if (random.percent(kOptStage))
    configuration.opt = {version >= kNamedPassesSince && random.percent(kVectorCombineAlone) ? "-passes=vector-combine"
                                                                                             : "-O3"};
  if (has_scalable_vectors(configuration)) configuration.set_vscale(random.pick({1, 2, 2, 4}));
  if (target.global_isel && random.percent(kGlobalIsel)) configuration.flags.emplace_back("-global-isel");
  if (target.verify_machine_code) configuration.flags.emplace_back("-verify-machineinstrs");
  return configuration;
}

}  // namespace convfuzz
