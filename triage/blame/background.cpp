#include "triage/blame/background.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "generator/tiles/tile.hpp"
#include "toolchains/coverage/library_cache.hpp"

namespace convfuzz {
namespace {

constexpr uint32_t kCompiles = 40, kEnough = 16;
constexpr int kTilesOfOne = 4;

/// Each address is followed by its count.
std::vector<uint32_t> count_blocks(Tracer& tracer, Arch arch, Limits limits) {
  std::map<uint32_t, uint32_t> counts;
  Random random(1);
  tracer.start_afresh({"define void @f() {\n  ret void\n}\n", {.triple = default_triple(arch)}}, limits);
  for (uint32_t compile = 0; compile < kCompiles; ++compile) {
    const tile::Dialect dialect = tile::draw_dialect({.arch = arch}, tracer.toolchain().major, random);
    ir::Module module;
    for (int index = 0; index < kTilesOfOne; ++index)
      tile::emit(tile::draw(dialect, random), dialect, ir::Name(fmt::format("@f{}", index)), module);
    const Trace trace = tracer.trace({ir::Code(module), dialect.configuration}, limits);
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
  const std::vector<uint32_t> flat =
      cached_numbers(tracer.toolchain(), fmt::format("usual-1-{}", name(arch)),
                     [&] { return count_blocks(tracer, arch, limits); });
  std::unordered_map<uint32_t, double> shares(flat.size());
  for (size_t at = 0; at + 1 < flat.size(); at += 2) shares[flat[at]] = static_cast<double>(flat[at + 1]) / kEnough;
  return shares;
}

}  // namespace convfuzz
