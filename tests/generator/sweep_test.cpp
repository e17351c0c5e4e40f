#include "generator/sweep/sweep.hpp"

#include <gmock/gmock.h>

#include "kernel/ordinary.hpp"

namespace convfuzz {
namespace {

TEST(Sweep, JobsShareOutWhatTheStoreHasNotHad) {
  SourceSetup setup{.targets = parse_targets("x86-avx2,aarch64-neon"), .versions = {22}, .jobs = 2};
  const auto first_chunks = [&](int job) {
    setup.job = job;
    const std::unique_ptr<Source> source = choose_sources("sweep", setup)[0]->make(setup);
    Random random(1);
    Chunks chunks;
    while (chunks.size() < 4) {
      const Batch batch = source->draw(random);
      EXPECT_THAT(batch.configurations.at(0).cpu, testing::AnyOf("haswell", "cortex-a72"));
      EXPECT_EQ(batch.drafts.size(), 64);
      for (const Draft& draft : batch.drafts) EXPECT_TRUE(is_ordinary(draft.part->module)) << draft.as_parent();
      chunks.insert(batch.chunk.value());
    }
    return chunks;
  };
  for (const size_t round : {1, 2}) {
    Chunks both = first_chunks(0);
    both.merge(first_chunks(1));
    setup.swept.merge(both);
    EXPECT_EQ(setup.swept.size(), 8 * round);
  }
  for (const sweep::Progress& family : sweep::progress_of(setup.swept))
    EXPECT_EQ(family.singles_done, family.cpu == "haswell" || family.cpu == "cortex-a72" ? 8 * 64 : 0) << family.family;
}

TEST(Sweep, GoesFirstInAGateAndEndsWhenAllIsDone) {
  SourceSetup setup{.targets = parse_targets(""), .versions = {22}, .sweeps_first = true};
  const auto share = [&] { return choose_sources("sweep", setup)[0]->make(setup)->fixed_share(); };
  EXPECT_EQ(share(), 0.5);
  for (int64_t chunk = 0; chunk < 2000; ++chunk) setup.swept.insert(chunk);
  EXPECT_EQ(share(), std::nullopt);
  for (int64_t chunk = 0; chunk < 100'000; ++chunk) setup.swept.insert(setup.swept.end(), chunk);
  EXPECT_EQ(share(), 0);
  for (const sweep::Progress& family : sweep::progress_of(setup.swept))
    EXPECT_TRUE(family.singles_done == family.singles && family.pairs_done == family.pairs) << family.family;
}

}  // namespace
}  // namespace convfuzz
