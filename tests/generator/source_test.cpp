#include "generator/source.hpp"

#include <gmock/gmock.h>

#include "generator/cases/generator.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

std::vector<std::string_view> names_chosen(std::string_view list, const SourceSetup& setup) {
  std::vector<std::string_view> names;
  for (const SourceKind* kind : choose_sources(list, setup)) names.push_back(kind->name);
  return names;
}

/// One target that the user has a file for, with an intrinsic that the tables lack, and one that has none.
SourceSetup setup_with_a_file() {
  const Configuration own{.triple = "aarch64-linux-gnu", .features = {"+sha3"}};
  return {.targets = {{.arch = Arch::aarch64, .fixed = own, .is_exact = true},
                      {.arch = Arch::x86},
                      {.arch = Arch::aarch64}},
          .versions = {22},
          .files = {{0, R"(define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
  %c = and <4 x i32> %a, %b
  %r = call <4 x i32> @llvm.aarch64.neon.smaxp.v4i32(<4 x i32> %c, <4 x i32> %b)
  %s = add <4 x i32> %r, %a
  ret <4 x i32> %s
}
declare <4 x i32> @llvm.aarch64.neon.smaxp.v4i32(<4 x i32>, <4 x i32>)
)"}}};
}

TEST(Sources, AreChosenByNameOrByWhatThereIs) {
  using testing::ElementsAre;
  EXPECT_THAT(names_chosen("", {}), ElementsAre("cases", "loops", "lanes", "scalar", "tiles", "intrinsics", "sweep"));
  EXPECT_THAT(names_chosen("", setup_with_a_file()), ElementsAre("files", "tiles"));
  EXPECT_THAT(names_chosen(" Tiles,cases,tiles", {}), ElementsAre("cases", "tiles"));
  EXPECT_THROW(names_chosen("tiles,tile", {}), InputError);
}

TEST(Sources, EachDrawsKernelsAndMutatesItsOwn) {
  const SourceSetup setup = setup_with_a_file();
  for (const SourceKind& kind : source_kinds()) {
    if (kind.mutants == 0) continue;
    Random random(1);
    const std::unique_ptr<Source> source = kind.make(setup);
    Batch fresh = source->draw(random);
    while (!fresh.drafts.at(0).as_parent) fresh = source->draw(random);
    ASSERT_GE(fresh.drafts.size(), 2) << kind.name;
    const Batch mutants = source->mutate(fresh.drafts[0].as_parent(), fresh.drafts[1].as_parent(), random);
    std::set<std::string> texts;
    for (const Draft& draft : mutants.drafts) {
      EXPECT_NE(draft.whole.has_value(), draft.part != nullptr) << kind.name;
      texts.insert(draft.as_parent());
    }
    EXPECT_GT(texts.size(), mutants.drafts.size() / 2) << kind.name;
  }
}

TEST(Sources, PiecesOfAKernelHaveNothingNewerThanTheirVersion) {
  const Kernel kernel{R"(define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
  %c = icmp samesign slt <4 x i32> %a, %b
  %r = select <4 x i1> %c, <4 x i32> %a, <4 x i32> %b
  ret <4 x i32> %r
})",
                      {.triple = "aarch64-linux-gnu"}};
  for (const int version : {17, 22}) {
    const SourceSetup setup{.targets = {{.arch = Arch::aarch64}}, .versions = {version}};
    Random random(1);
    const Batch batch = choose_sources("tiles", setup)[0]->make(setup)->cut_up(kernel, random);
    const auto has_flag = [](const Draft& draft) { return contains(draft.part->module.text(), "samesign"); };
    ASSERT_FALSE(batch.drafts.empty());
    EXPECT_EQ(std::ranges::any_of(batch.drafts, has_flag), version == 22);
  }
}

TEST(Sources, AUsersIntrinsicStaysOnTheConfigurationThatHasIt) {
  SourceSetup setup = setup_with_a_file();
  // Any target may then get relatives of the file.
  for (const size_t target : {1, 2}) setup.files.push_back({target, setup.files[0].ir});
  Random random(1);
  const std::unique_ptr<Source> source = choose_sources("files", setup)[0]->make(setup);
  std::string parent;
  int seen = 0;
  for (int turn = 0; turn < 60; ++turn) {
    const Batch batch = parent.empty() || turn % 2 == 0 ? source->draw(random) : source->mutate(parent, parent, random);
    for (const Draft& draft : batch.drafts) {
      if (draft.whole) {
        EXPECT_EQ(draft.whole->configuration, setup.targets[0].fixed);
      }
      if (draft.whole || !contains(draft.part->module.text(), "neon.smaxp")) continue;
      ++seen;
      parent = draft.as_parent();
      EXPECT_EQ(batch.configurations.front(), setup.targets[0].fixed);
      EXPECT_FALSE(draft.is_portable);
    }
  }
  EXPECT_GT(seen, 20);
}

/// Declares one intrinsic, and notes whether a source has gone on to try it.
struct OneIntrinsic : DeclaredIntrinsics {
  std::vector<std::string> pure_names(Arch /*arch*/) override { return {"llvm.x86.avx512.vpdpwssds.512"}; }
  std::vector<ir::Function> declarations(const std::string& /*name*/) override {
    return ir::parse_module(forms).functions;
  }
  std::shared_ptr<ir::Processor> processor(const Configuration& /*configuration*/) override {
    is_tried = true;
    return nullptr;
  }
  bool is_right(const Part& /*part*/, const Configuration& /*configuration*/) override { return false; }

  std::string forms;
  bool is_tried = false;
};

bool is_any_tried(const std::string& forms) {
  const auto declared = std::make_shared<OneIntrinsic>();
  declared->forms = forms;
  const SourceSetup setup{.targets = parse_targets("x86-avx512"), .versions = {22}, .intrinsics = declared};
  Random random(1);
  for (int turn = 0; turn < 10; ++turn) choose_sources("intrinsics", setup)[0]->make(setup)->draw(Dice(random));
  return declared->is_tried;
}

TEST(Sources, AnIntrinsicIsDrawnInOneFormOnly) {
  const std::string start = "declare <16 x i32> @llvm.x86.avx512.vpdpwssds.512(<16 x i32>, ";
  EXPECT_TRUE(is_any_tried(start + "<16 x i32>, <16 x i32>)\n"));
  EXPECT_FALSE(is_any_tried(start + "<32 x i16>, <32 x i16>)\n"));
}

// No tile has an x86_fp80, so only the vector form can be tried.
TEST(Sources, AnIntrinsicThatCanGiveAScalarIsNotDrawnAsAVector) {
  const std::string vector = "declare <4 x i32> @llvm.x86.sum.v4i32.i32(i32)\n";
  EXPECT_FALSE(is_any_tried(vector + "declare x86_fp80 @llvm.x86.sum.f80.i32(i32)\n"));
  EXPECT_TRUE(is_any_tried(vector + "declare x86_fp80 @llvm.x86.sum.f80.i64(i64)\n"));
}

TEST(Sources, EveryCaseIsValidAndHasASeedOfItsShard) {
  const SourceSetup setup{.targets = parse_targets(""), .versions = {22}, .shard = 2, .shards = 3};
  Random random(1);
  const std::unique_ptr<Source> source = choose_sources("cases", setup)[0]->make(setup);
  Batch batch = source->draw(random);
  for (int turn = 0; turn < 20; ++turn) {
    for (const Draft& draft : batch.drafts) {
      EXPECT_FALSE(refusal(*draft.whole->source));
      EXPECT_EQ(draft.whole->source->seed % 3, 2);
    }
    batch = source->mutate(batch.drafts[0].as_parent(), batch.drafts[1].as_parent(), random);
  }
}

}  // namespace
}  // namespace convfuzz
