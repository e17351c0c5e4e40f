// Users' functions run whole: healthy ones pass, and a fault that is planted in the compiler is caught.
#include <boost/algorithm/string/replace.hpp>

#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

using testing::HasSubstr;

constexpr const char* kHaswell = "; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=haswell < %s\n";

class Whole : public testing::Test {
 protected:
  void SetUp() override {
    for (const int major : {19, 22}) CONVFUZZ_NEEDS_LLVM(major);
  }
  fs::path written(const std::string& name, const std::string& text) const {
    write_file(scratch / name, text);
    return scratch / name;
  }
  /// LLVM 22, with a sed script run on the assembly of every object that it writes.
  std::string edited(const std::string& script) const {
    const Toolchain real = llvm(22);
    write_file(scratch / "edited/bin/llc",
               fmt::format(R"(#!/bin/bash
[[ " $* " == *" -filetype=obj "* && " $* " != *" -O0 "* ]] || exec '{0}' "$@"
'{0}' "${{@/-filetype=obj/-filetype=asm}}" | sed -E {1} | '{2}' -triple=x86_64 -filetype=obj
)",
                           real.llc.string(), shell_quote(script), real.tool("llvm-mc").string()),
               true);
    return scratch / "edited";
  }
  /// LLVM 22, with a sed script run on what `opt` writes.
  std::string with_edited_opt(const std::string& script) const {
    const Toolchain real = llvm(22);
    write_file(scratch / "opt/bin/llc", fmt::format("#!/bin/sh\nexec '{}' \"$@\"\n", real.llc.string()), true);
    write_file(scratch / "opt/bin/opt",
               fmt::format("#!/bin/sh\n'{}' \"$@\" -S | sed -E {}\n", real.tool("opt").string(), shell_quote(script)),
               true);
    return scratch / "opt";
  }
  static Json check(const fs::path& file, const std::string& toolchain = "22", std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"check", "--json", "--run", "--llvm", toolchain, file});
    const Invocation answer = convfuzz(more);
    EXPECT_NE(answer.code, 2) << answer.log;
    return answer.json()["results"].at(0);
  }
  Invocation gate(std::vector<std::string> more) const {
    more.insert(more.begin(), {"gate", "--json", "--timeout=3s", "--out", scratch / "out"});
    return convfuzz(more);
  }

  Scratch scratch;
};

TEST_F(Whole, RealKernelsRunWholeAndShowABrokenLoop) {
  const std::string table = read_file(data("kernels/kernels.tsv"));
  const std::vector<std::string_view> rows = lines(table);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string> columns = split(row);
    // `opt` may unroll every loop, so what goes through it gets a broken vectorizer.
    const fs::path broken = data("stand-ins") / (columns.size() > 2 ? "bad-vectorizer" : "loops-once");
    std::vector<std::string> words{"check", "--json", "--run", "--llvm=22," + broken.string(),
                                   data("kernels") / columns[0]};
    if (columns.size() > 2) words.push_back("--opt=" + columns[2]);
    if (columns.size() > 1) words.insert(words.end(), {"--", columns[1]});
    const Json results = convfuzz(words).json()["results"];
    EXPECT_TRUE(results.at(0)["verdict"] == "ok" && results[0]["share_run"] >= 0.9) << results[0];
    EXPECT_EQ(results.at(1)["verdict"], "wrong") << results[1];
  }
}

TEST_F(Whole, AGeneratedMainTooLongForTheInterpreterPassesTheGate) {
  const fs::path layer = written("layer.json", R"({"format": 1,
    "workload": {"channels": 16, "height": 64, "width": 64, "filters": 32, "kernel": 3, "pad": 1},
    "configuration": {"triple": "x86_64-linux-gnu", "cpu": "x86-64"}})");
  ASSERT_EQ(convfuzz({"generate", layer, "--main", "--out", scratch / "programs"}).code, 0);
  const Invocation answer = gate({"--from=19", "--to=22", "--run", scratch / "programs"});
  EXPECT_EQ(answer.code, 0) << answer.json();
}

TEST_F(Whole, AFileWithNoTargetIsCheckedOnEachThatIsChosen) {
  const auto cpus = [&](const std::string& first_line) {
    const fs::path file = written("sum.ll", first_line + "define i8 @f(i8 %a) {\n  ret i8 %a\n}\n");
    const Json results =
        convfuzz({"check", "--json", "--llvm=22", "--target=aarch64-neon,x86-sse,x86-avx2", file}).json()["results"];
    std::set<std::string> found;
    for (const Json& result : results) found.insert(result["cpu"].get<std::string>());
    EXPECT_EQ(found.size(), results.size());
    return found.size();
  };
  EXPECT_EQ(cpus(""), 3);
  EXPECT_EQ(cpus("target triple = \"x86_64-linux-gnu\"\n"), 2);
  EXPECT_EQ(cpus(kHaswell), 1);
}

TEST_F(Whole, ALargeKernelShrinksWithItsSizes) {
  const Invocation answer = convfuzz({"minimize", "--json", "--run", "--llvm", data("stand-ins/bad-vectorizer"),
                                      "--out", scratch / "small", data("faults/scalar_static.ll")});
  ASSERT_EQ(answer.code, 0) << answer.log;
  EXPECT_EQ(answer.json()["proven"], true);
  EXPECT_LE(answer.json()["instructions"], 16);
  EXPECT_LT(fs::file_size(scratch / "small/repro.ll"), 40'000);
}

TEST_F(Whole, ScalarLoopsReachTheVersionsThatOptMakesOfThem) {
  // Each is an index, and the test that ends the loop.
  const std::pair<std::string, std::string> loops[] = {{"add i64 %i, 0", "icmp uge i64 %next, %n"},
                                                       {"mul i64 %i, %stride", "icmp uge i64 %next, %n"},
                                                       {"add i64 %i, 0", "icmp eq i64 %bytes, %n"}};
  const std::vector<std::string> optimized{"--opt=O3", "--", "-mtriple=x86_64-linux-gnu", "-mcpu=haswell"};
  for (const auto& [index, test] : loops) {
    const fs::path file = written("loop.ll", fmt::format(R"(define void @k(ptr %out, ptr %in, i64 %stride, i64 %n) {{
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = {}
  %from = getelementptr inbounds i16, ptr %in, i64 %at
  %to = getelementptr inbounds i16, ptr %out, i64 %at
  %v = load i16, ptr %from
  %w = mul i16 %v, 7
  store i16 %w, ptr %to
  %next = add nuw nsw i64 %i, 1
  %bytes = shl nuw nsw i64 %next, 1
  %done = {}
  br i1 %done, label %exit, label %loop
exit:
  ret void
}}
)",
                                                         index, test));
    EXPECT_EQ(check(file, "22", optimized)["verdict"], "ok") << index << ", " << test;
    for (const char* fault :
         {"/^vector.body:/,/^middle.block:/ s/= mul </= xor </", "s/(%diff.check = ).*/\\1icmp ne i8 0, 0/"})
      EXPECT_EQ(check(file, with_edited_opt(fault), optimized)["verdict"], "wrong")
          << index << ", " << test << ", " << fault;
  }
}

constexpr const char* kFastSum = R"(define float @sum(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 0.0, %entry ], [ %t, %loop ]
  %at = getelementptr float, ptr %x, i64 %i
  %v = load float, ptr %at
  %third = fdiv fast float %v, 3.0
  %t = fadd fast float %s, %third
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %t
}
)";

TEST_F(Whole, FloatsThatMayBeRegroupedAreHeldToABound) {
  const fs::path file = written("sum.ll", kFastSum);
  const Json healthy = check(file, "22", {"--opt=O3", "--", "-mcpu=haswell"});
  EXPECT_TRUE(healthy["verdict"] == "ok" && healthy["share_run"] == 1) << healthy;
  const Json broken = check(file, edited("/^sum:/,/retq/ s/vfmadd/vfnmadd/"), {"--", "-mcpu=haswell"});
  EXPECT_TRUE(broken["verdict"] == "wrong" && broken["proven"] == false) << broken;
}

TEST_F(Whole, WhatReachesAStubOrAVariableIsCompared) {
  const fs::path file = written("sink.ll", std::string(kHaswell) + R"(@total = global [64 x i32] zeroinitializer
declare void @sink(i32)
define void @k(i32 %a, i32 %b) {
  %p = mul i32 %a, %b
  call void @sink(i32 %p)
  %v = load <4 x i32>, ptr @total, align 4
  %w = add <4 x i32> %v, <i32 1, i32 2, i32 3, i32 4>
  store <4 x i32> %w, ptr @total, align 4
  ret void
}
)");
  EXPECT_EQ(check(file)["share_run"], 1);
  for (const char* fault : {"/^k:/,/retq/ s/imull/addl/", "/^k:/,/retq/ s/vpaddd/vpsubd/"})
    EXPECT_EQ(check(file, edited(fault))["verdict"], "wrong") << fault;
}

TEST_F(Whole, AReadPastTheEndMeetsAnUnmappedPage) {
  const fs::path file = written("half.ll", std::string(kHaswell) + R"(define void @k(ptr %in, ptr %out) {
  %v = load <2 x i32>, ptr %in, align 4
  %w = mul <2 x i32> %v, %v
  store <2 x i32> %w, ptr %out, align 4
  ret void
}
)");
  EXPECT_THAT(check(file, edited(R"(/^k:/,/retq/ s/vmovq\t\(%rdi\)/vmovdqu (%rdi)/)")).value("detail", ""),
              HasSubstr("outside its buffers"));
}

TEST_F(Whole, CallsThatDoNotCompileEarnNoPass) {
  const std::string refusing = edited(R"(s/\tvpmulld/\tvpnothing/)");
  const Invocation answer = convfuzz({"check", "--run", "--llvm=22," + refusing, data("faults/mul.ll")});
  EXPECT_EQ(answer.code, 3) << answer.output;
  EXPECT_THAT(answer.output, HasSubstr("do not compile"));
}

constexpr const char* kLocked = R"(define void @k(ptr %p, i32 %key) {
entry:
  %mixed = mul i32 %key, -1640531535
  %opens = icmp eq i32 %mixed, 1013904226
  br i1 %opens, label %work, label %done
work:
  %v = load <8 x i32>, ptr %p, align 4
  %w = mul <8 x i32> %v, %v
  store <8 x i32> %w, ptr %p, align 4
  br label %done
done:
  ret void
}
)";

TEST_F(Whole, WhatOnlyRunsInPiecesEarnsNoPassUntilItsArgumentsAreStated) {
  // No search inverts the product: the key is 123456789.
  const std::string module =
      kHaswell + boost::replace_all_copy(std::string(kLocked), "1013904226",
                                         std::to_string(static_cast<int32_t>(123456789U * 2654435761U)));
  const Json unreached = check(written("locked.ll", module));
  EXPECT_TRUE(unreached["share_run"] == 0 && unreached["share_in_parts"] == 1) << unreached;
  EXPECT_THAT(unreached.value("left_out", ""), testing::AllOf(HasSubstr("%work of @k"), HasSubstr("; CALL: @k %key=")));
  EXPECT_EQ(gate({"--from=19", "--to=22", scratch / "locked.ll"}).code, 3);
  EXPECT_EQ(check(written("open.ll", "; call: @k %key=123456789, %p[4]:i32=-7\r\n" + module))["share_run"], 1);

  for (const auto& [line, cause] :
       {std::pair("@other", "a function that the file defines"), std::pair("@k %lock=1", "has no parameter %lock"),
        std::pair("@k %key=0.5", "not a value of the type i32"),
        std::pair("@k %p=null %key=123456789", "no call with these")}) {
    const Invocation answer =
        convfuzz({"check", "--run", "--llvm=22", written("bad.ll", fmt::format("\n; CALL: {}\n{}", line, module))});
    EXPECT_EQ(answer.code, 2) << line;
    EXPECT_THAT(answer.log, testing::AllOf(HasSubstr("bad.ll:2"), HasSubstr(cause)));
  }
}

TEST_F(Whole, ADifferenceThatNothingCanSettleIsNoPass) {
  const fs::path file = written("clock.ll", std::string(kHaswell) + R"(declare i64 @llvm.readcyclecounter()
define i64 @k(i64 %a) {
  %t = call i64 @llvm.readcyclecounter()
  %r = add i64 %t, %a
  ret i64 %r
}
)");
  const Invocation answer = convfuzz({"check", "--run", "--llvm=22", file});
  EXPECT_EQ(answer.code, 3);
  EXPECT_THAT(answer.output, HasSubstr("cannot tell"));
  EXPECT_EQ(gate({"--from=19", "--to=22", file}).code, 3);
}

TEST_F(Whole, CodeCannotMakeOrOpenFiles) {
  // Each function ends in `unreachable` if its open(2) or openat(2) succeeds, and then has no call.
  const auto opener = [](const fs::path& path, int flags, const std::string& triple, const std::string& call) {
    return fmt::format(R"(target triple = "{}"
@path = constant [{} x i8] c"{}\00"
define i64 @k(i64 %a) {{
  %fd = call i64 asm sideeffect {}, i64 -100, ptr @path, i64 {}, i64 384)
  %failed = icmp slt i64 %fd, 0
  br i1 %failed, label %refused, label %opened
opened:
  unreachable
refused:
  %r = add i64 %a, 1
  ret i64 %r
}}
)",
                       triple, path.string().size() + 1, path.string(), call, flags);
  };
  constexpr int create = 0101;
  const fs::path present = written("present", "x");
  for (const auto& [triple, call] :
       {std::pair("x86_64-linux-gnu", R"("syscall", "={rax},{rax},{rdi},{rsi},{rdx},{r10},~{rcx},~{r11}"(i64 257)"),
        std::pair("aarch64-linux-gnu", R"("svc 0", "={x0},{x8},{x0},{x1},{x2},{x3}"(i64 56)")}) {
    EXPECT_EQ(check(written("read.ll", opener(present, 0, triple, call)))["share_run"], 1) << triple;
    EXPECT_EQ(check(written("make.ll", opener(scratch / "made", create, triple, call)))["share_run"], 1) << triple;
    EXPECT_FALSE(fs::exists(scratch / "made"));
  }
}

TEST_F(Whole, EachSideMayHaveItsOwnDump) {
  const std::string older = read_file(data("faults/mul.ll"));
  const std::string newer = boost::replace_all_copy(older, "ptr %q) {", "ptr captures(none) %q) {");
  written("old/sub/k.ll", older);
  const auto against = [&](const std::string& dump, const std::string& to = "22") {
    written("new/sub/k.ll", dump);
    return gate({"--from=19", "--to", to, "--from-inputs", scratch / "old", "--to-inputs", scratch / "new"});
  };
  EXPECT_EQ(against(newer).code, 0);
  EXPECT_EQ(against(newer, data("stand-ins/first-sub")).code, 1);
  const Invocation changed = against(boost::replace_all_copy(newer, "= add", "= sub"));
  EXPECT_EQ(changed.code, 3);
  EXPECT_THAT(changed.output, HasSubstr("computes different results"));
  written("old/alone.ll", older);
  EXPECT_THAT(against(newer).log, HasSubstr("alone.ll to compare it with"));
}

TEST_F(Whole, AnOldFailureExcusesNoNewOneInAnotherFunction) {
  const std::string one = read_file(data("faults/mul.ll"));
  const fs::path file =
      written("two.ll", one + boost::replace_all_copy(one.substr(one.find("define")), "@k", "@second"));
  const std::string both = edited(R"(/^(k|second):/,/retq/ s/vpaddd/vpsubd/)");
  const std::string first = data("stand-ins/first-sub");
  EXPECT_EQ(gate({"--from", first, "--to", first, file}).code, 0);
  EXPECT_EQ(gate({"--from", first, "--to", both, file}).code, 1);
}

}  // namespace
}  // namespace convfuzz::test
