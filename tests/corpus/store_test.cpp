#include "corpus/store/store.hpp"

#include "corpus/store/archive.hpp"
#include "corpus/store/merge.hpp"
#include "corpus/store/own_files.hpp"
#include "tests/common.hpp"

namespace convfuzz {
namespace {

struct MadeUp {
  std::string message;
  std::string body;
  std::string version = "14";
};

Kernel kernel_with(const std::string& body) { return {"define void @f(i32 %a) {\n" + body + "\n  ret void\n}\n"}; }

std::pair<Finding, Archive::Place> file(Archive& archive, const MadeUp& made) {
  const Kernel kernel = kernel_with(made.body);
  Finding finding{.title = made.message,
                  .signature = {Signature::Kind::crash, made.message},
                  .versions = {{made.version, Verdict::crash}},
                  .instructions = kernel.ir.facts().instructions};
  const Archive::Place place =
      archive.file(finding, cause_of(kernel, finding.signature), {{"repro.ll", as_lit_test(kernel)}});
  return {finding, place};
}

Store store_with(const fs::path& root, const std::vector<MadeUp>& all, int shard) {
  Store store = Store::create(root);
  Archive archive(root);
  for (const MadeUp& made : all) file(archive, made);
  store.save({.id = fmt::format("run{}", shard), .shard = shard, .shards = 4, .tally = {.cases = 10}});
  return store;
}

const std::string kSum = "  %b = add i32 %a, %a";
const std::string kProduct = "  %b = mul i32 %a, %a";
const std::string kQuotient = "  %b = sdiv i32 7, %a";

Files snapshot(const fs::path& root) {
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(root)] = read_file(entry);
  }
  return files;
}

TEST(Store, OpensFormatOne) {
  const Store store = Store::open(test::data("store-format-1"));
  ASSERT_EQ(store.findings().size(), 1);
  const Finding finding = store.findings().front();
  const Json stored = Json::parse(read_file(finding.folder / "finding.json")), again = to_record(finding);
  for (const auto& [key, value] : again.items()) EXPECT_EQ(value, stored.value(key, value)) << key;
  EXPECT_EQ(cause_of(finding).former_id, finding.id);
  ASSERT_EQ(store.runs().size(), 1);
  EXPECT_GT(store.runs().front().tally.cases, 0);
  EXPECT_TRUE(Store::get(list_folder(store.corpus()).at(0)));
}

TEST(Store, PassesOverDamageAndMendsIt) {
  const Scratch scratch;
  const Store store = store_with(scratch / "s", {{"a", kSum}, {"b", kSum}}, 0);
  const Finding finding = store.findings().front();
  EXPECT_FALSE(store.add(finding, {{"repro.ll", "; IR"}}));
  write_file(store.folder(finding.id) / "finding.json", "{\"format\": 1, \"ti");
  testing::internal::CaptureStderr();
  EXPECT_EQ(store.findings().size(), 1);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr(finding.id));
  EXPECT_EQ(store.damaged().size(), 1);
  EXPECT_TRUE(store.add(finding, {{"repro.ll", "; IR"}}));
  EXPECT_EQ(store.findings().size(), 2);
}

TEST(Store, RemovesOnlyWhatItWrote) {
  const Scratch scratch;
  const Store store = Store::create(scratch.path());
  const fs::path own = Store::put(store.corpus(), kernel_with(kSum)), draft = temporary_sibling(own);
  const fs::path changed = Store::put(store.corpus(), kernel_with(kProduct));
  const std::array mine{changed, store.corpus() / "mine.ll", store.root() / ".tmp-notes"};
  for (const fs::path& file : {mine[0], mine[1], mine[2], draft}) {
    write_file(file, "mine");
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  for (const fs::path& file : list_folder(store.corpus())) remove_own_file(file);
  store.sweep();
  EXPECT_FALSE(fs::exists(own) || fs::exists(draft));
  for (const fs::path& file : mine) EXPECT_TRUE(fs::exists(file)) << file;
}

TEST(Merge, KeepsWhatTheUserPutBesideAFindingThatMoves) {
  const Scratch scratch;
  const Store out = store_with(scratch / "out", {{"one", kSum}}, 0);
  // With no finding to be joined to, it becomes one itself.
  const fs::path renamed = out.root() / "joined" / out.findings().at(0).id;
  fs::create_directories(renamed.parent_path());
  fs::rename(out.findings().at(0).folder, renamed);
  write_file(renamed / "notes/why.txt", "mine");
  merge({}, out);
  EXPECT_FALSE(fs::exists(renamed));
  EXPECT_THAT(snapshot(out.root()), testing::Contains(testing::Pair(testing::EndsWith("notes/why.txt"), "mine")));
}

TEST(Store, RefusesALaterFormat) {
  const Scratch scratch;
  write_file(scratch / "store.json", "{\"format\": 2}");
  EXPECT_THROW(Store::open(scratch.path()), InputError);
}

TEST(Archive, KeepsOneReproducerForEachPatternUpToItsCap) {
  using Place = Archive::Place;
  const Scratch scratch;
  Archive archive(scratch / "store");
  const auto [first, place] = file(archive, {"a", kSum});
  EXPECT_EQ(place, Place::new_finding);
  EXPECT_EQ(file(archive, {"a", "  %b = sub i32 %a, 1"}).second, Place::none);
  EXPECT_EQ(file(archive, {"a", kProduct}).first.joined_to, first.id);
  EXPECT_EQ(file(archive, {"a", kQuotient}).second, Place::new_finding);
  const std::array<std::string_view, 5> steps{"and", "shl", "mul", "icmp eq", "add"};
  for (unsigned subset = 1; subset < 32; ++subset) {
    std::string body;
    for (size_t i = 0; i < steps.size(); ++i)
      body += (subset >> i & 1) != 0 ? fmt::format("  %v{} = {} i32 %a, 1\n", i, steps[i]) : "";
    file(archive, {"a", body});
  }
  const Overview overview(Store::open(scratch / "store"));
  EXPECT_EQ(overview.findings.size(), 2);
  EXPECT_EQ(overview.joined.at(first.id).size(), Archive::kMostJoined);
}

TEST(Merge, KeepsTwoBugsThatHaveOneId) {
  const Scratch scratch;
  const std::vector stores{Store::open(test::data("faults/same_id/a")), Store::open(test::data("faults/same_id/b"))};
  const Store out = Store::create(scratch / "out");
  for (int turn = 0; turn < 2; ++turn) merge(stores, out);
  std::set<std::string> kept;
  for (const Finding& finding : out.findings()) kept.insert(read_file(finding.folder / "repro.ll"));
  EXPECT_EQ(out.reproducers().size(), 2);
  for (const Store& store : stores)
    EXPECT_THAT(kept, testing::Contains(read_file(store.findings().front().folder / "repro.ll")));
  EXPECT_TRUE(fs::exists(out.folder(stores[0].findings().front().id)));
}

TEST(Merge, IgnoresOrderGroupingAndRepetition) {
  const Scratch scratch;
  const std::vector stores{store_with(scratch / "a", {{"a", kSum + "\n  %c = add i32 %b, %a"}, {"b", kSum}}, 0),
                           store_with(scratch / "b", {{"a", kSum, "19"}}, 1),
                           store_with(scratch / "c", {{"b", kProduct}}, 3)};
  const Store at_once = Store::create(scratch / "at once");
  merge(stores, at_once);
  const Store stepwise = Store::create(scratch / "stepwise");
  for (const size_t i : {0, 2, 1, 0}) merge({&stores[i], 1}, stepwise);
  EXPECT_EQ(snapshot(at_once.root()), snapshot(stepwise.root()));

  EXPECT_EQ(at_once.findings().size(), 2);
  EXPECT_EQ(at_once.reproducers().size(), 3);
  const Finding joined = read_finding(at_once.folder(stores[1].findings().front().id));
  EXPECT_EQ(joined.instructions, 2);
  EXPECT_EQ(joined.versions.size(), 2);
  EXPECT_EQ(Overview(stepwise).total(stepwise.runs()).cases, 30);
  EXPECT_THAT(missing_shards(at_once.runs()), testing::ElementsAre("2/4"));
}

}  // namespace
}  // namespace convfuzz
