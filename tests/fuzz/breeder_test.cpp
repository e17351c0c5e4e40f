#include "fuzz/breeder.hpp"

#include <gmock/gmock.h>

namespace convfuzz {
namespace {

Plan plan_of_shard(int shard, int shards) {
  Plan plan;
  plan.toolchains.emplace_back().major = 22;
  plan.targets = parse_targets("");
  plan.shard = shard;
  plan.shards = shards;
  return plan;
}

TEST(Breeder, FreshCasesShareAConfigurationForAShortWhile) {
  const Plan plan = plan_of_shard(0, 1);
  Breeder breeder(plan);
  Case last = breeder.next({}, {});
  int changes = 0;
  for (int i = 0; i < 100; ++i) {
    const Case subject = breeder.next({}, {});
    EXPECT_NE(subject, last);
    changes += subject.configuration.llc_arguments() == last.configuration.llc_arguments() ? 0 : 1;
    last = subject;
  }
  EXPECT_THAT(changes, testing::AllOf(testing::Ge(20), testing::Le(25)));
}

TEST(Breeder, EveryCaseIsValidAndHasASeedOfItsShard) {
  const Plan plan = plan_of_shard(2, 3);
  Breeder breeder(plan);
  std::string parent;
  for (int i = 0; i < 100; ++i) {
    const Case subject = breeder.next(parent, parent);
    EXPECT_FALSE(refusal(subject));
    EXPECT_EQ(subject.seed % 3, 2);
    parent = encode(subject);
  }
}

}  // namespace
}  // namespace convfuzz
