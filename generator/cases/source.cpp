// The source `cases`: whole convolutions.
#include "generator/source.hpp"

#include "generator/cases/generator.hpp"
#include "generator/chances.hpp"

namespace convfuzz {
namespace {

// The cases of a batch share a parent or a configuration, so that a worker builds a target's tables once for several.
constexpr size_t kCasesInBatch = 4;

class CaseSource : public Source {
 public:
  explicit CaseSource(const SourceSetup& setup) : setup_(setup), next_seed_(setup.job) {}

  Batch draw(Dice random) override {
    if (next_seed_ < setup_.seeds.size()) {
      Batch batch{{draft_of(setup_.seeds[std::exchange(next_seed_, next_seed_ + setup_.jobs)])}};
      batch.drafts[0].is_given = true;
      return batch;
    }
    return batch_of(random, [&](Scope& scope) {
      if (!setup_.seeds.empty() && random.percent(setup_.is_gate ? chance::kNearSeedInGate : chance::kNearSeed))
        return convfuzz::mutate(random.pick(setup_.seeds), scope, random);
      Case made = convfuzz::draw(scope, random);
      scope.configuration = made.configuration;
      // A scalar kernel gets `opt` to vectorize it, which the next may not need.
      if (made.schedule.vector == Axis::none) scope.configuration->opt.clear();
      return made;
    });
  }

  Batch mutate(std::string_view parent, std::string_view partner, Dice random) override {
    const Case first = decode(parent, "the corpus");
    return batch_of(random, [&](const Scope& scope) {
      return !partner.empty() && random.percent(chance::kCrossCases)
                 ? cross(first, decode(partner, "the corpus"), scope, random)
                 : convfuzz::mutate(first, scope, random);
    });
  }

  bool can_mutate(const Kernel& kernel) const override { return kernel.source != nullptr; }

 private:
  static Draft draft_of(const Case& subject) {
    const Kernel kernel = kernel_of(subject, false);
    return {.whole = kernel, .traits = traits_of(kernel), .as_parent = [of = kernel.source] { return encode(*of); }};
  }

  Batch batch_of(Dice random, const std::function<Case(Scope&)>& make) const {
    Scope scope{setup_.targets, setup_.draw_version(random)};
    Batch batch;
    while (batch.drafts.size() < kCasesInBatch) {
      Case made = make(scope);
      // No two shards ever make the same case.
      made.seed = made.seed % (1U << 30) / setup_.shards * setup_.shards + setup_.shard % setup_.shards;
      batch.drafts.push_back(draft_of(made));
    }
    return batch;
  }

  const SourceSetup& setup_;
  size_t next_seed_;
};

}  // namespace

std::unique_ptr<Source> make_case_source(const SourceSetup& setup) { return std::make_unique<CaseSource>(setup); }

}  // namespace convfuzz
