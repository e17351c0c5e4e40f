#include "triage/blame/background.hpp"

#include <fmt/format.h>

#include <ranges>
#include <unordered_set>

#include "generator/source.hpp"
#include "toolchains/coverage/library_cache.hpp"

namespace convfuzz {
namespace {

constexpr uint32_t kCompiles = 60, kEnough = 16;
constexpr size_t kPartsOfOne = 3;

/// Each address is followed by its count.
std::vector<uint32_t> count_blocks(Tracer& tracer, Arch arch, Limits limits) {
  std::map<uint32_t, uint32_t> counts;
  Random random(1);
  const SourceSetup setup{.targets = {{.arch = arch}}, .versions = {tracer.toolchain().major}};
  std::vector<std::unique_ptr<Source>> sources;
  for (const char* name : {"tiles", "loops", "tiles", "lanes", "scalar"})
    sources.push_back(choose_sources(name, setup).front()->make(setup));
  tracer.start_afresh({"define void @f() {\n  ret void\n}\n", {.triple = default_triple(arch)}}, limits);
  for (uint32_t compile = 0; compile < kCompiles; ++compile) {
    const Batch batch = sources[compile % sources.size()]->draw({random, {.is_ordinary = true}});
    std::vector<const Part*> parts;
    std::vector<size_t> chosen;
    for (const Draft& draft : batch.drafts | std::views::take(kPartsOfOne)) {
      chosen.push_back(parts.size());
      parts.push_back(draft.part.get());
    }
    if (parts.empty()) continue;
    const Trace trace = tracer.trace({Pack(parts, chosen, 1).code(), batch.configurations.front()}, limits);
    std::vector<uint32_t> settled;
    for (const uint32_t block : std::unordered_set(trace.blocks.begin(), trace.blocks.end())) {
      if (trace.outcome.verdict == Verdict::ok && ++counts[block] == kEnough) settled.push_back(block);
    }
    tracer.leave_out(settled);
  }
  std::vector<uint32_t> flat;
  for (const auto& [block, count] : counts) flat.insert(flat.end(), {block, count});
  return flat;
}

}  // namespace

std::unordered_map<uint32_t, double> usual_blocks(Tracer& tracer, Arch arch, Limits limits) {
  const std::vector<uint32_t> flat = cached_numbers(tracer.toolchain(), fmt::format("usual-2-{}", name(arch)),
                                                    [&] { return count_blocks(tracer, arch, limits); });
  std::unordered_map<uint32_t, double> shares(flat.size());
  for (size_t at = 0; at + 1 < flat.size(); at += 2) shares[flat[at]] = static_cast<double>(flat[at + 1]) / kEnough;
  return shares;
}

}  // namespace convfuzz
