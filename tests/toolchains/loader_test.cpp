#include "toolchains/run/loader.hpp"

#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/binary/elf.hpp"
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

using Reason = NotRun::Reason;

class Loader : public testing::TestWithParam<Arch> {
 protected:
  void SetUp() override { CONVFUZZ_NEEDS_LLVM(22); }
  static Kernel program(const std::string& text, std::vector<std::string> flags = {}) {
    return {text, {.triple = default_triple(GetParam()), .flags = std::move(flags)}, call_of_main()};
  }
  Execution loaded(const Kernel& kernel) { return tools.screen(test::llvm(22), kernel, {}).execution; }
  static Execution linked(const Kernel& kernel) { return try_stock(test::llvm(22), kernel, {}).execution; }

  WarmTools tools;
};

TEST_P(Loader, RelocatesAsTheLinkerDoes) {
  const std::string text = R"(@numbers = global [3 x i32] [i32 5, i32 6, i32 7]
@last = global ptr getelementptr (i32, ptr @numbers, i64 2)
@zeros = global [4 x i32] zeroinitializer
@function = global ptr @twice
define i32 @twice(i32 %a) noinline {
  %f = sitofp i32 %a to double
  %g = fmul double %f, 2.3
  %b = fptosi double %g to i32
  ret i32 %b
}
define i32 @main() {
  %p = load volatile ptr, ptr @last
  %a = load i32, ptr %p
  %z = load volatile i32, ptr @zeros
  %f = load volatile ptr, ptr @function
  %b = call i32 %f(i32 %a)
  %c = add i32 %b, %z
  %r = sub i32 %c, )";
  for (const std::string& model : split(std::string("small ") + architecture(GetParam()).code_models)) {
    for (const std::string relocation : {"static", "pic"}) {
      if (relocation == "pic" && model != "small" && !architecture(GetParam()).has_pic_in_every_model) continue;
      const auto result_with = [&](const char* number) {
        const Kernel kernel =
            program(text + number + "\n  ret i32 %r\n}\n", {"-code-model=" + model, "-relocation-model=" + relocation});
        const Outcome object = tools.compile(test::llvm(22), {.kernel = kernel, .emit = Emit::object}, {});
        return tools.execute(object.output, kernel, launcher(kernel), {}).result;
      };
      EXPECT_EQ(result_with("16"), Execution::Result::right) << model << " " << relocation;
      EXPECT_EQ(result_with("15"), Execution::Result::wrong_result) << model << " " << relocation;
    }
  }
}

TEST_P(Loader, NamesWhatItCannotLoad) {
  const Kernel missing =
      program("declare i32 @nowhere()\ndefine i32 @main() {\n  %r = call i32 @nowhere()\n  ret i32 %r\n}\n");
  for (const Execution& execution : {loaded(missing), linked(missing)}) {
    EXPECT_TRUE(execution.lacked(Reason::missing_symbol));
    EXPECT_THAT(execution.not_run.text(), testing::HasSubstr("nowhere"));
  }
  const Kernel local = program(
      "@t = thread_local global i32 0\ndefine i32 @main() {\n  %r = load volatile i32, ptr @t\n  ret i32 %r\n}\n");
  EXPECT_EQ(loaded(local).result, Execution::Result::right) << "it falls back on the linker";
  EXPECT_EQ(linked(local).result, Execution::Result::right);
}

TEST_P(Loader, RefusesARelocationOutsideTheCode) {
  const Kernel kernel =
      program("@x = global i32 0\ndefine i32 @main() {\n  %r = load volatile i32, ptr @x\n  ret i32 %r\n}\n");
  std::string object = tools.compile(test::llvm(22), {.kernel = kernel, .emit = Emit::object}, {}).output;
  const Elf elf(object);
  const auto table = std::ranges::find(elf.sections(), SHT_RELA, &Elf64_Shdr::sh_type);
  ASSERT_NE(table, elf.sections().end());
  object.at(table->sh_offset + offsetof(Elf64_Rela, r_offset) + 1) = 1;
  EXPECT_TRUE(tools.execute(object, kernel, launcher(kernel), {}).lacked(Reason::no_object));
}

TEST_P(Loader, ATrapIsNoMissingInstruction) {
  const Kernel trap =
      program("declare void @llvm.trap()\ndefine i32 @main() {\n  call void @llvm.trap()\n  ret i32 0\n}\n");
  EXPECT_TRUE(loaded(trap).went_wrong());
  EXPECT_TRUE(linked(trap).went_wrong());
}

TEST_P(Loader, AllOfWhatMainReturnsCounts) {
  const Kernel count = program("define i32 @main() {\n  ret i32 256\n}\n");
  EXPECT_TRUE(loaded(count).went_wrong());
  EXPECT_TRUE(linked(count).went_wrong());
}

TEST(SoftFloats, AreNotRunAgainstThisLibm) {
  CONVFUZZ_NEEDS_LLVM(22);
  const auto run_with = [](std::string_view attribute, std::vector<std::string> features) {
    const std::string text = fmt::format(R"(@x = global float 0.5
define i32 @main() {} {{
  %x = load volatile float, ptr @x
  %f = call float @llvm.floor.f32(float %x)
  %r = bitcast float %f to i32
  ret i32 %r
}})",
                                         attribute);
    return try_stock(test::llvm(22), {text, {.features = std::move(features)}, call_of_main()}, {}).execution;
  };
  EXPECT_EQ(run_with("", {}).result, Execution::Result::right);
  EXPECT_TRUE(run_with("", {"+soft-float"}).lacked(Reason::no_float_registers));
  EXPECT_TRUE(run_with(R"("use-soft-float"="true")", {}).lacked(Reason::no_float_registers));
}

TEST(Emulator, IsNotGivenWhatItWouldMisread) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Kernel rotation{R"(@x = global <4 x i32> zeroinitializer
define i32 @main() {
  %x = load volatile <4 x i32>, ptr @x
  %r = call <4 x i32> @llvm.fshl.v4i32(<4 x i32> %x, <4 x i32> %x, <4 x i32> splat (i32 3))
  store volatile <4 x i32> %r, ptr @x
  ret i32 0
})",
                        {.cpu = "bdver3", .qemu_cpu = "max"},
                        call_of_main()};
  const Toolchain toolchain = test::llvm(22);
  EXPECT_TRUE(WarmTools().screen(toolchain, rotation, {}).execution.lacked(Reason::lacks_instruction));
  EXPECT_TRUE(try_stock(toolchain, rotation, {}).execution.lacked(Reason::lacks_instruction));
}

INSTANTIATE_TEST_SUITE_P(Both, Loader, testing::Values(Arch::x86, Arch::aarch64));

}  // namespace
}  // namespace convfuzz
