#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "generator/cases/fused.hpp"
#include "generator/cases/generator.hpp"
#include "ir/interpreter/interpreter.hpp"

namespace convfuzz {
namespace {

Scope scope_for(int version) { return {parse_targets(""), version}; }

/// Checks `property` on drawn cases, for old and new versions.
void for_drawn_cases(const std::function<void(const Case&, const Scope&, Random&)>& property) {
  EXPECT_TRUE(rc::check([&] {
    Random random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint64_t>())));
    const Scope scope = scope_for(random.pick({6, 10, 14, 22, 22}));
    const Case subject = draw(scope, random);
    RC_LOG() << encode(subject);
    property(subject, scope, random);
  }));
}

TEST(Generator, DecodingUndoesEncoding) {
  for_drawn_cases([](const Case& subject, const Scope& scope, Random& random) {
    for (const Case& each : {subject, mutate(subject, scope, random)})
      RC_ASSERT(decode(encode(each), "case.json") == each);
  });
}

TEST(Generator, EveryStepGivesAValidCaseInScope) {
  for_drawn_cases([](Case subject, const Scope& scope, Random& random) {
    for (int step = 0; step < 8; ++step) {
      const Case other = draw(scope_for(22), random);
      subject = step % 4 == 0 ? cross(other, subject, scope, random) : mutate(subject, scope, random);
      RC_ASSERT(refusal(subject).value_or("") == "");
      RC_ASSERT(kernel_of(subject, false).since <= scope.version);
    }
  });
}

TEST(Generator, MutationMovesIntoTheScopesTargets) {
  for_drawn_cases([](const Case& subject, const Scope&, Random& random) {
    RC_ASSERT(mutate(subject, {parse_targets("aarch64"), 10}, random).configuration.arch() == Arch::aarch64);
  });
}

TEST(Generator, ReschedulingKeepsTheWorkload) {
  for_drawn_cases([](const Case& subject, const Scope&, Random& random) {
    const Case other = reschedule(subject, scope_for(22), random);
    RC_ASSERT(other.workload == subject.workload);
    RC_ASSERT(!refusal(other));
  });
}

TEST(Generator, OneSeedGivesOneKernel) {
  const auto kernels = [] {
    std::vector<std::string> texts;
    Random random(5);
    while (texts.size() < 50) texts.push_back(emit(draw(scope_for(22), random)).text());
    return texts;
  };
  EXPECT_EQ(kernels(), kernels());
}

// This needs no LLVM, so no bug of LLVM's can hide one of the generator's.
TEST(Generator, EachKernelMeansWhatItsReferenceComputes) {
  Random random(2);
  int agreed = 0;
  for (int count = 0; count < 1500; ++count) {
    const Case subject = draw(scope_for(count % 3 == 0 ? 14 : 22), random);
    const auto harness = make_harness(subject);
    if (!harness) continue;
    const auto meaning =
        ir::interpret_main(emit(subject).text() + ir::emit_main(*harness, false), {subject.configuration.vscale()});
    if (meaning.status == ir::Interpretation::Status::unsupported) continue;
    // Its bound on what regrouping can do is wider than the reference's.
    if (meaning.status == ir::Interpretation::Status::undefined &&
        subject.schedule.fast_math != Schedule::FastMath::none)
      continue;
    ASSERT_TRUE(meaning.status == ir::Interpretation::Status::returned && meaning.exit_code == 0)
        << meaning.reason << encode(subject);
    ++agreed;
  }
  EXPECT_GT(agreed, 1350);
}

TEST(Generator, SimplificationEndsSoonInATinyKernel) {
  for_drawn_cases([](Case subject, const Scope&, Random&) {
    const Configuration configuration = subject.configuration;
    int steps = 0;
    for (;;) {
      const std::vector<Case> simpler = simplifications(subject);
      const auto valid = std::ranges::find_if_not(simpler, [](const Case& each) { return refusal(each).has_value(); });
      if (valid == simpler.end()) break;
      subject = *valid;
      RC_ASSERT(subject.configuration == configuration);
      RC_ASSERT(++steps < 40);
    }
    RC_ASSERT(ir::facts_of(emit(subject)).instructions < 15);
  });
}

TEST(Generator, DrawnCasesAreSmallRunnableAndBroad) {
  Random random(1);
  std::vector<int> sizes;
  std::set<std::string> seen;
  int runnable = 0;
  while (sizes.size() < 2000) {
    const Case subject = draw(scope_for(22), random);
    sizes.push_back(ir::facts_of(emit(subject)).instructions);
    runnable += make_harness(subject) ? 1 : 0;
    for (const std::string& trait : traits(subject)) seen.insert(trait);
  }
  std::ranges::sort(sizes);
  EXPECT_LT(sizes[1000], 80);
  EXPECT_LT(sizes[1980], 400);
  EXPECT_GT(runnable, 1900);
  for (const gen::FusedKind& kind : gen::fused_kinds())
    EXPECT_THAT(seen, testing::Contains("after=" + std::string(kind.name)));
  EXPECT_THAT(
      seen, testing::IsSupersetOf({"algorithm=winograd", "algorithm=im2col", "algorithm=spatial_pack", "scalable",
                                   "kind=transposed", "kind=backward_weight", "lanes=odd", "mask=bits", "product=xnor",
                                   "input=i4", "reduction=partial_reduce", "pool=max", "pool_across", "pieces=packed",
                                   "conditions=count", "registers=streaming", "registers=narrow", "compress",
                                   "after_operand=folded"}));
}

TEST(Fused, EveryIntegerFormIsDefinedAtTheEndsOfEveryType) {
  std::vector<ir::Bits> space;
  for (const gen::FusedKind& kind : gen::fused_kinds()) {
    for (const Element element : {Element::u8, Element::i8, Element::i16, Element::u32, Element::i32, Element::i64}) {
      for (int form = 0; form < std::min(kind.forms, 500); ++form) {
        for (const auto& [value, shift] : {std::pair{0, 0}, {-1, 7}, {INT32_MAX, 31}, {256, 63}}) {
          const Fused fused{std::string(kind.name), Element::i16, form, Fused::Operand::constant, value, shift};
          if (gen::fused_refusal(fused, element)) continue;
          const gen::Program program = gen::compile_chain({&fused, 1}, element).program;
          for (const int64_t end : {gen::range_of(element).low, gen::range_of(element).high}) {
            const ir::Bits input[] = {gen::whole(end, gen::type_of(element))};
            EXPECT_TRUE(program.evaluate(input, false, space)) << kind.name << " form " << form << " of " << end;
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace convfuzz
