// The triage queue, against a fake examiner and a fake clock.
#include "triage/queue/queue.hpp"

#include <fmt/ranges.h>

#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A failure is written as "MESSAGE LETTERS". The message may be `wrong` or `hang`. Each letter is an operation; the
/// capitals are those that the bug needs.
class FakeExaminer : public Examiner {
 public:
  Incident incident(const std::string& text) const {
    const std::vector<std::string> words = split(text);
    Incident made{{fmt::format("; failure {}\n", text)}, &toolchain};
    made.outcome.verdict = parse_verdict(words[0]).value_or(Verdict::fatal);
    made.outcome.symptom.message = words[0];
    for (const char letter : lower(words[1])) made.traits.exact.push_back(letter);
    std::ranges::sort(made.traits.exact);
    made.traits.operations = made.traits.exact;
    made.simpler = [] { return std::vector<Draft>(); };
    return made;
  }
  static std::string text_of(const Kernel& kernel) {
    const std::string& ir = kernel.ir.text();
    return std::string(trim(ir.substr(ir.find("failure ") + 8)));
  }

  std::optional<Incident> screen(const Kernel& kernel) override {
    return contains(kernel.ir.text(), "elsewhere") ? std::nullopt : std::optional(incident(text_of(kernel)));
  }
  bool fails_on_baseline(const Incident& failure) override { return text_of(failure.kernel).starts_with("old"); }
  std::optional<Incident> reduce(const Incident& failure, const std::function<bool(const Traits&)>&) override {
    clock += 0.1;
    ++reductions;
    std::vector<std::string> words = split(text_of(failure.kernel));
    std::erase_if(words[1], [](char letter) { return letter >= 'a'; });
    return incident(words[0] + " " + words[1]);
  }
  Conclusion investigate(const Incident& failure, int attempt) override {
    clock += 1;
    const std::string text = investigated.emplace_back(text_of(failure.kernel));
    if (text.starts_with("stubborn") && attempt == 0) return {Conclusion::Kind::put_off};
    if (text.starts_with("cursed")) throw std::runtime_error("out of memory");
    if (text.starts_with("artefact")) return {Conclusion::Kind::dismissed};
    if (text.starts_with("flaky")) return {Conclusion::Kind::doubtful};
    if (text.starts_with("again")) return {Conclusion::Kind::known, "again"};
    return {Conclusion::Kind::found, text};
  }

  Toolchain toolchain{.label = "22"};
  double clock = 0;
  int reductions = 0;
  std::vector<std::string> investigated;
};

class Triage : public testing::Test {
 protected:
  TriageQueue make_queue(TriageQueue::Options options = {}) {
    options.clock = [this] { return fake.clock; };
    return {store, fake, tally, std::move(options)};
  }
  static void drain(TriageQueue& queue) {
    while (queue.work()) {
    }
  }
  std::vector<std::string> waiting() const {
    std::vector<std::string> texts;
    for (const fs::path& file : list_folder(store.pending())) texts.push_back(FakeExaminer::text_of({read_file(file)}));
    std::ranges::sort(texts);
    return texts;
  }

  Scratch scratch;
  Store store = Store::create(scratch / "store");
  FakeExaminer fake;
  LiveTally tally;
};

TEST_F(Triage, DecidesWhatIsInvestigatedAndInWhichOrder) {
  struct Row {
    const char* name;
    std::vector<std::string> failures, investigated, left;
    bool is_gate = false;
  };
  const Row rows[] = {
      {"one bug in several kernels is investigated once", {"boom Ax", "boom Ay", "boom Az"}, {"boom A"}},
      {"one message may be two bugs", {"boom Ax", "boom By"}, {"boom A", "boom B"}},
      {"wrong code goes first, and a hang last", {"hang A", "boom A", "wrong A"}, {"wrong A", "boom A", "hang A"}},
      {"new operations go before variants", {"wrong A", "wrong AB", "wrong CDE"}, {"wrong A", "wrong CDE", "wrong AB"}},
      {"what resists is tried again later", {"stubborn A", "boom BC"}, {"stubborn A", "boom BC", "stubborn A"}},
      {"a hang that cannot end in time waits", {"hang A"}, {}, {"hang A"}},
      {"a campaign lets go of what does not come again", {"flaky A"}, {"flaky A"}},
      {"a gate does not", {"flaky A"}, {"flaky A"}, {"flaky A"}, true},
      {"a gate passes over what the old side has too", {"old A", "boom A"}, {"boom A"}, {}, true},
  };
  for (const Row& row : rows) {
    fs::remove_all(store.pending());
    fake = {};
    tally.change([](Tally& counts) { counts = {}; });
    const bool is_late = !row.left.empty() && !row.is_gate;
    TriageQueue queue = make_queue({.deadline = is_late ? 3.0 : 0, .timeout = 4, .is_gate = row.is_gate});
    for (const std::string& failure : row.failures) queue.add(fake.incident(failure));
    drain(queue);
    EXPECT_EQ(fake.investigated, row.investigated) << row.name;
    EXPECT_EQ(waiting(), row.left) << row.name;
    EXPECT_EQ(tally.snapshot().failures, std::ssize(row.failures)) << row.name;
  }
}

TEST_F(Triage, OrdinaryCodeGoesFirstAndNoSourceTakesAllTheTime) {
  TriageQueue queue = make_queue({.is_gate = true});
  const auto add = [&](const std::string& text, const char* source, std::vector<std::string> features) {
    Incident incident = fake.incident(text);
    incident.simpler = nullptr;
    incident.source = source;
    incident.kernel.configuration.features = std::move(features);
    queue.add(std::move(incident));
  };
  add("odd A", "tiles", {"-sse2"});
  add("first B", "tiles", {});
  add("second C", "tiles", {});
  add("large DEF", "loops", {});
  drain(queue);
  EXPECT_THAT(fake.investigated, ElementsAre("first B", "large DEF", "second C", "odd A"));
}

TEST_F(Triage, CountsRepeatsWithoutShrinkingMostOfThem) {
  TriageQueue queue = make_queue();
  for (int turn = 0; turn < 400; ++turn) {
    queue.add(fake.incident("boom Ax"));
    drain(queue);
    fake.clock += 10;
  }
  EXPECT_THAT(fake.investigated, ElementsAre("boom A"));
  EXPECT_EQ(tally.snapshot().hits.at("boom A"), 400);
  EXPECT_LT(fake.reductions, 60);
}

TEST_F(Triage, ANewBugDoesNotHideBehindAKnownOne) {
  TriageQueue queue = make_queue();
  queue.learn(
      {.id = "known", .signature = fake.incident("boom A").outcome.signature(), .versions = {{"22", Verdict::fatal}}},
      fake.incident("boom A").traits);
  for (int turn = 0; turn < 200; ++turn) {
    EXPECT_FALSE(queue.add(fake.incident(turn < 100 ? "boom Ax" : "boom aB")).is_news);
    drain(queue);
    fake.clock += 10;
  }
  EXPECT_THAT(fake.investigated, ElementsAre("boom B"));
}

TEST_F(Triage, WhatStockToolsHandleMakesNothingKnown) {
  TriageQueue queue = make_queue();
  queue.add(fake.incident("artefact Ax"));
  drain(queue);
  EXPECT_TRUE(queue.add(fake.incident("artefact Ay")).is_news);
}

TEST_F(Triage, KeepsToItsBudgetAndLeavesEveryNewSignatureToTheNextJob) {
  const auto message = [](int number) { return fmt::format("boom_{:c}{:c} A", 'g' + number / 20, 'g' + number % 20); };
  {
    TriageQueue queue = make_queue();
    double searched = 0;
    for (int number = 0; number < 300; ++number) {
      queue.add(fake.incident(message(number)));
      drain(queue);
      fake.clock += 2;
      searched += 2;
    }
    EXPECT_NEAR(1 - searched / fake.clock, 0.18, 0.01);
  }
  EXPECT_EQ(fake.investigated.size() + waiting().size(), 300);
  TriageQueue next = make_queue();
  next.look_at_store();
  fake.clock += 10'000;
  drain(next);
  EXPECT_EQ(std::set(fake.investigated.begin(), fake.investigated.end()).size(), 300);
  EXPECT_THAT(waiting(), IsEmpty());
}

TEST_F(Triage, NewWrongCodeDoesNotWaitForABudgetThatCrashesHaveSpent) {
  TriageQueue queue = make_queue();
  for (char letter = 'A'; letter <= 'Z'; ++letter) queue.add(fake.incident(fmt::format("boom_{0} {0}", letter)));
  drain(queue);
  ASSERT_THAT(waiting(), testing::Not(IsEmpty()));
  queue.add(fake.incident("wrong A"));
  drain(queue);
  EXPECT_THAT(fake.investigated, testing::Contains("wrong A"));
}

TEST_F(Triage, AMessageThatKeepsLeadingToAKnownFindingGoesLast) {
  TriageQueue queue = make_queue({.is_gate = true});
  for (const char* text : {"again A", "again B", "again C", "boom DEFGHIJKLM", "boom NOPQRSTUVW", "boom XYZ"}) {
    Incident incident = fake.incident(text);
    incident.simpler = nullptr;
    queue.add(std::move(incident));
  }
  drain(queue);
  EXPECT_THAT(std::vector(fake.investigated.begin() + 4, fake.investigated.end()), ElementsAre("again B", "again C"));
}

TEST_F(Triage, AnInvestigationThatEndsInAnErrorIsNotTriedAgainAndIsNotLost) {
  TriageQueue queue = make_queue({.is_gate = true});
  queue.add(fake.incident("cursed A"));
  queue.add(fake.incident("boom BCD"));
  EXPECT_THROW(drain(queue), std::runtime_error);
  drain(queue);
  EXPECT_THAT(fake.investigated, ElementsAre("cursed A", "boom BCD"));
  EXPECT_THAT(waiting(), ElementsAre("cursed A"));
}

TEST_F(Triage, BoundsWhatLooksAlikeButNotInAGate) {
  for (const bool is_gate : {false, true}) {
    fs::remove_all(store.pending());
    TriageQueue queue = make_queue({.is_gate = is_gate});
    for (int number = 0; number < 100; ++number) queue.add(fake.incident(fmt::format("boom A {}", number)));
    EXPECT_EQ(waiting().size(), is_gate ? 100 : 32);
  }
}

TEST_F(Triage, AnIdleJobTakesOverAnothersIncidentAndItIsInvestigatedOnce) {
  TriageQueue busy = make_queue({.job = 0, .jobs = 2}), idle = make_queue({.job = 1, .jobs = 2});
  idle.look_at_store();
  busy.add(fake.incident("boom Ax"));
  idle.look_at_store();
  drain(idle);
  EXPECT_THAT(fake.investigated, ElementsAre("boom A"));
  drain(busy);
  EXPECT_THAT(fake.investigated, ElementsAre("boom A"));
}

TEST_F(Triage, KeepsWhatPassesHereAndWhatItDidNotWrite) {
  Store::put(store.pending(), fake.incident("elsewhere A").kernel);
  write_file(store.pending() / "0123456789abcdef.ll", as_lit_test(fake.incident("boom A").kernel));
  TriageQueue queue = make_queue();
  queue.look_at_store();
  drain(queue);
  EXPECT_THAT(fake.investigated, ElementsAre("boom A"));
  EXPECT_THAT(waiting(), ElementsAre("boom A", "elsewhere A"));
}

}  // namespace
}  // namespace convfuzz::test
