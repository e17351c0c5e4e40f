#include "bench/plants/garden.hpp"

#include <fstream>
#include <numeric>
#include <regex>
#include <sstream>

#include "support/text.hpp"
#include "toolchains/binary/decoder.hpp"
#include "toolchains/binary/referents.hpp"

namespace convfuzz::bench {
namespace {

constexpr Limits kLimits{0.5};
constexpr std::pair<const char*, const char*> kParts[] = {
    {"selection",
     "^(DAGCombiner::|llvm::(X86|AArch64)?TargetLowering::(Lower|lower|Perform|Simplify|expand)|"
     "(combine|perform|lower|Lower|match|try|fold)[A-Z][^:]*$)"},
    {"machine",
     "(X86|AArch64)InstrInfo::(optimize|fold|commute|convert|analyzeCompare)|Peephole.*::|AArch64LoadStoreOpt::|"
     "^X86(Fixup|Optimize|Cmov).*::|^AArch64Condition.*::|^Machine(Sink|CSE|CopyProp|LICM|Combiner).*::|^"
     "CodeGenPrepare::"},
    {"vectorizers",
     "LoopVectoriz.*::|VPlanTransforms::|VPRecipeBuilder::|RecurrenceDescriptor::|MemoryDepChecker::|slpvectorizer::|"
     "SLPVectorizerPass::|HorizontalReduction::|VectorCombine::"}};

/// The offset and the length of each.
std::vector<std::pair<size_t, size_t>> guards_in(const Elf& elf, const Elf64_Sym& function) {
  const Elf64_Shdr extent = extent_of(elf, function);
  std::map<int64_t, std::vector<std::pair<size_t, size_t>>> by_target;
  sweep(elf, extent, [&](size_t at, const Decoded& decoded) {
    if (decoded.conditional)
      by_target[static_cast<int64_t>(at) + decoded.target.value_or(0)].emplace_back(extent.sh_offset + at,
                                                                                    decoded.length);
  });
  std::vector<std::pair<size_t, size_t>> guards;
  for (const auto& [target, jumps] : by_target) {
    if (jumps.size() > 2) guards.insert(guards.end(), jumps.begin(), jumps.end());
  }
  return guards;
}

}  // namespace

std::vector<Plant> draw_plants(const Toolchain& toolchain, size_t count, Random& random) {
  const FunctionTable table(toolchain);
  const std::vector<CodeFile> images = images_of(toolchain);
  const Referents referents(images.front().elf);
  std::vector<std::string> names;
  for (const Referents::Function& function : referents.functions())
    names.push_back(table.name(function.symbol.st_value));
  std::vector<Plant> drawn;
  for (const auto& [part, pattern] : kParts) {
    const std::regex wanted(pattern);
    std::vector<Plant> all;
    for (size_t at = 0; at < names.size(); ++at) {
      if (names[at].find_first_of("< ") != std::string::npos || !std::regex_search(names[at], wanted)) continue;
      for (const auto& [offset, length] : guards_in(images.front().elf, referents.functions()[at].symbol))
        all.push_back({offset, length, part, names[at]});
    }
    random.shuffle(all);
    all.resize(std::min(all.size(), count / std::size(kParts)));
    std::ranges::move(all, std::back_inserter(drawn));
  }
  random.shuffle(drawn);
  return drawn;
}

std::vector<Plant> read_plants(const fs::path& file) {
  std::vector<Plant> plants;
  const std::string text = read_file(file);
  for (const std::string_view line : lines(text)) {
    Plant plant;
    if (std::istringstream(std::string(line)) >> plant.offset >> plant.length >> plant.part >> plant.function)
      plants.push_back(plant);
  }
  return plants;
}

Garden::Garden(Toolchain original, const fs::path& copy)
    : original_(std::move(original)), planted_(original_), bytes_(read_file(original_.library)) {
  const fs::path prefix = original_.llc.parent_path().parent_path();
  if (!fs::exists(copy)) fs::copy(prefix, copy, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  planted_.llc = copy / original_.llc.lexically_relative(prefix);
  planted_.library = copy / fs::relative(original_.library, prefix);
  planted_.images = {planted_.library};
  std::ofstream(planted_.library, std::ios::binary) << bytes_;
}

void Garden::plant(std::span<const Plant> plants) {
  tools_.emplace();
  std::fstream file(planted_.library, std::ios::binary | std::ios::in | std::ios::out);
  const auto write = [&](size_t offset, std::string_view bytes) {
    file.seekp(static_cast<std::streamoff>(offset)) << bytes;
  };
  for (const Plant& plant : present_) write(plant.offset, std::string_view(bytes_).substr(plant.offset, plant.length));
  for (const Plant& plant : plants) write(plant.offset, std::string(plant.length, '\x90'));
  present_.assign(plants.begin(), plants.end());
}

bool Garden::fails_without_plants(const Kernel& kernel) {
  return original_tools_.screen(original_, kernel, kLimits).failed();
}

bool Garden::fails_with(std::span<const Plant> plants, const Kernel& kernel) {
  plant(plants);
  return tools().screen(planted_, kernel, kLimits).failed();
}

size_t Garden::last_needed(std::span<const Plant> plants, const Kernel& kernel) {
  size_t passing = 0, failing = plants.size();
  while (failing - passing > 1) {
    const size_t middle = std::midpoint(passing, failing);
    (fails_with(plants.first(middle), kernel) ? failing : passing) = middle;
  }
  return passing;
}

}  // namespace convfuzz::bench
