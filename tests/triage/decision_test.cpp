#include "triage/decision.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

namespace convfuzz {
namespace {

using Kind = Ruling::Kind;
using Trial = Inquiry::Trial;

const Outcome kOk;
const Outcome kCrash{Verdict::crash, {"segmentation fault"}};
const Outcome kAbort{Verdict::crash, {"abort"}};
const Outcome kFatal{Verdict::fatal, {"Cannot select"}};
const Outcome kHang{Verdict::hang};
const Outcome kHangInA{Verdict::hang, {.pass = "A"}}, kHangInB{Verdict::hang, {.pass = "B"}};
const Outcome kOptHangInA{.verdict = Verdict::hang, .symptom = {.pass = "A"}, .in_opt = true};
const Outcome kOptHangInB{.verdict = Verdict::hang, .symptom = {.pass = "B"}, .in_opt = true};
const Outcome kSlow{Verdict::slow};
const Outcome kProven{.verdict = Verdict::wrong, .proven = true};
const Outcome kUnproven{Verdict::wrong};
const Outcome kUnblamed{.verdict = Verdict::unsupported, .obstacle = Obstacle::unblamed};

/// What real toolchains would answer. The last of the results repeats.
struct Script {
  Outcome input;
  std::vector<Trial> results;
  bool resists = false;
  bool is_stored = false;
};

class FakeLab : public Inquiry {
 public:
  explicit FakeLab(Script script) : script_(std::move(script)) {}

  Outcome try_input() override { return note("input", script_.input); }
  bool shrink(const Outcome& /*failure*/, bool all) override {
    stages_ = 1;
    return note(all ? "shrink-all" : "shrink", !script_.resists);
  }
  bool is_known() override { return script_.is_stored; }
  Trial try_result() override {
    return note("result", script_.results.at(std::min(tried_++, script_.results.size() - 1)));
  }
  bool fall_back() override { return stages_-- > 0 && note("back", true); }
  void be_more_patient(double /*factor*/) override { note("patience", true); }
  void keep_pass(const std::string& pass) override { steps.push_back("keep-" + pass); }

  std::vector<std::string> steps;

 private:
  template <class T>
  T note(const char* step, T answer) {
    steps.emplace_back(step);
    return answer;
  }

  Script script_;
  size_t tried_ = 0;
  int stages_ = 0;
};

struct Row {
  const char* story;
  Outcome suspicion;
  Rules rules;
  Script script;
  Kind kind;
  const char* steps;
};

constexpr Rules kConfirmed{.is_confirmed = true};
constexpr Rules kCampaign{.needs_proof = true};

TEST(Decision, Table) {
  const Row table[] = {
      {"a crash", kCrash, {}, {kCrash, {{kCrash}}}, Kind::finding, "input shrink result"},
      {"a confirmed one", kCrash, kConfirmed, {kCrash, {{kCrash}}}, Kind::finding, "shrink result"},
      {"a worker's artefact", kCrash, {}, {kOk}, Kind::no_failure, "input"},
      {"a stored one", kCrash, {}, {.input = kCrash, .is_stored = true}, Kind::known, "input shrink"},
      {"a hard one", kCrash, {}, {.input = kCrash, .resists = true}, Kind::resisted, "input shrink"},
      {"heap corruption", kCrash, {}, {kCrash, {{kAbort}}}, Kind::finding, "input shrink result"},
      {"a drift to another bug",
       kCrash,
       kConfirmed,
       {kCrash, {{kFatal}, {kCrash}}},
       Kind::finding,
       "shrink result back result"},
      {"a failure that never comes again",
       kCrash,
       kConfirmed,
       {kOk, {{kOk}}},
       Kind::unconfirmed,
       "shrink result back result"},
      {"a version that turns wrong",
       kProven,
       kConfirmed,
       {kProven, {{kProven, false}, {kProven}}},
       Kind::finding,
       "shrink result shrink-all result"},
      {"a proof that is lost",
       kProven,
       kConfirmed,
       {kProven, {{kUnproven}, {kProven}}},
       Kind::finding,
       "shrink result back result"},
      {"no proof in a campaign", kUnproven, kCampaign, {kUnproven}, Kind::unblamed, "input"},
      {"no proof for a user", kUnproven, kConfirmed, {kUnproven, {{kUnproven}}}, Kind::finding, "shrink result"},
      {"a program that is to blame", kUnproven, {}, {kUnblamed}, Kind::unblamed, "input"},
      {"a hang is waited for once", kHang, {}, {kHang, {{kHang}}}, Kind::finding, "shrink result"},
      {"a stored hang is not", kHang, {}, {.input = kHang, .is_stored = true}, Kind::known, "shrink"},
      {"a compile that is only long", kHang, {}, {kOk, {{kOk}}}, Kind::no_failure, "shrink result input"},
      {"a late crash", kHang, {}, {kCrash, {{kOk}, {kCrash}}}, Kind::finding, "shrink result input shrink result"},
      {"a hang that drifts to slow",
       kHang,
       kConfirmed,
       {kHang, {{kSlow}, {kHang}}},
       Kind::finding,
       "shrink result patience shrink result"},
      {"a hang that drifts to another pass",
       kHangInA,
       kConfirmed,
       {kHangInA, {{kHangInB}, {kHangInA}}},
       Kind::finding,
       "shrink result keep-A shrink result"},
      {"an unconfirmed one",
       kHangInA,
       {},
       {kHangInA, {{kHangInB}, {kHangInA}}},
       Kind::finding,
       "shrink result input keep-A shrink result"},
      {"a hang that was first stopped too early",
       kHangInA,
       {},
       {kHangInB, {{kHangInB}}},
       Kind::finding,
       "shrink result input"},
      {"a loop over passes of opt",
       kOptHangInA,
       kConfirmed,
       {kOptHangInA, {{kOptHangInB}}},
       Kind::finding,
       "shrink result"},
      {"a slow compile", kHang, {}, {kSlow, {{kSlow}}}, Kind::finding, "shrink result input"},
      {"a crash that stock tools hang on", kCrash, {}, {kHang, {{kHang}}}, Kind::finding, "input shrink result"},
  };
  for (const Row& row : table) {
    FakeLab tools(row.script);
    EXPECT_EQ(decide(tools, row.suspicion, row.rules).kind, row.kind) << row.story;
    EXPECT_EQ(fmt::format("{}", fmt::join(tools.steps, " ")), row.steps) << row.story;
  }
}

TEST(Decision, AHangThatNeverShrinksIsItsOwnReproducer) {
  FakeLab tools({kHang, {{kOk}, {kOk}, {kOk}, {kOk}, {kHang}}});
  const Ruling ruling = decide(tools, kHang, kConfirmed);
  EXPECT_EQ(ruling.kind, Kind::finding);
  EXPECT_EQ(ruling.outcome.verdict, Verdict::hang);
  EXPECT_THAT(tools.steps, testing::Contains("back"));
}

}  // namespace
}  // namespace convfuzz
