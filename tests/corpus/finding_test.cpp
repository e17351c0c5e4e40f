#include "corpus/store/finding.hpp"

#include <gmock/gmock.h>

namespace convfuzz {
namespace {

TEST(Finding, BeganInAVersionOnlyIfTheOneBeforeIsRight) {
  using enum Verdict;
  const auto began = [](const VersionTable& versions) { return Finding{.versions = versions}.regressed_in(); };
  EXPECT_EQ(began({{"14", ok}, {"16", unsupported}, {"19", wrong}, {"21", wrong}, {"22", ok}}), "19");
  EXPECT_EQ(began({{"14", unsupported}, {"22", wrong}}), "");
  EXPECT_EQ(began({{"14", ok}, {"19", crash}, {"22", wrong}}), "");
  EXPECT_EQ(began({{"14", fatal}, {"19", ok}, {"21", slow}, {"22", hang}}), "21");
}

TEST(Finding, HarmOrdersThem) {
  using enum Verdict;
  const std::vector<std::string> real{"haswell"}, none;
  std::vector<Finding> all{
      {.id = "fixed", .verdict = wrong, .cpus = real, .fixed = true},
      {.id = "odd", .verdict = wrong, .cpus = none},
      {.id = "crash", .verdict = crash, .cpus = real},
      {.id = "old", .verdict = wrong, .versions = {{"19", wrong}, {"22", wrong}}, .cpus = real},
      {.id = "regression", .verdict = wrong, .versions = {{"19", ok}, {"22", wrong}}, .cpus = real}};
  sort_by_harm(all);
  std::string order;
  for (const Finding& finding : all) order += finding.id + " ";
  EXPECT_EQ(order, "regression old crash odd fixed ");
}

}  // namespace
}  // namespace convfuzz
