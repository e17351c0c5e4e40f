// The part of a search that has a focus.
#include "fuzz/search.hpp"
#include "kernel/lit.hpp"
#include "kernel/ordinary.hpp"

namespace convfuzz {
namespace {

constexpr int kCutUpParents = 40;     // Percent, of those that go through `opt`.
constexpr int kOrdinaryMutants = 50;  // Percent, of the aimed batches of an ordinary parent.

}  // namespace

void Search::take_aimed_turn(const Aim::Parent& parent, const Aim::Parent& partner) {
  const double start = now();
  const Dice dice(random_, {draw_policy().variation, parent.is_ordinary && random_.percent(kOrdinaryMutants), true});
  auto [source, batch] =
      parent.has_opt && random_.percent(kCutUpParents) ? cut_up(parent, dice) : std::pair(parent.source, Batch());
  if (batch.drafts.empty()) {
    source = parent.source;
    batch = sources_[source].source->mutate(parent.text, partner.source == source ? partner.text : "", dice);
  }
  keep_to_routes(batch, true);
  const std::vector<Tester::Result> results = tester_.test(batch, sources_[source].kind->name, false, true);
  double worth = 0;
  for (size_t index = 0; index < results.size(); ++index) {
    worth += note_sightings(source, batch.drafts[index], results[index]);
    keep(source, batch.drafts[index], results[index], false);
  }
  count(source, batch, results, now() - start);
  aim_->note_turn(parent.source, now() - start, worth);
  aim_debt_ -= now() - start;
}

/// Where a loop reaches the focus by the vector code that `opt` makes of it, pieces of that do so ten times as fast.
std::pair<size_t, Batch> Search::cut_up(const Aim::Parent& parent, Dice dice) {
  const ir::Code code(parent.text);
  Kernel kernel{code, read_run_lines(code, "the corpus").runs.front().configuration};
  const std::optional<ir::Code> optimized = tester_.optimize(kernel);
  kernel.configuration.opt.clear();
  for (size_t source = 0; optimized && source < sources_.size(); ++source) {
    if (Batch batch = sources_[source].source->cut_up(kernel.with(*optimized), dice); !batch.drafts.empty())
      return {source, std::move(batch)};
  }
  return {};
}

/// Drops what goes by a route that has had its share of the time, but for the first configuration if that is `given`.
void Search::keep_to_routes(Batch& batch, bool given) {
  const auto is_dropped = [&](const Configuration& configuration) {
    return !plan_.blind && !aim_->is_due(configuration);
  };
  // Not all of it is run, so it is not swept.
  batch.chunk.reset();
  std::vector<Configuration>& all = batch.configurations;
  if (!all.empty()) all.erase(std::remove_if(all.begin() + 1, all.end(), is_dropped), all.end());
  if (given) return;
  // Some parts are only for the first configuration.
  if (!all.empty() && is_dropped(all.front())) {
    std::erase_if(batch.drafts, [](const Draft& draft) { return draft.part && !draft.is_portable; });
    all.erase(all.begin());
  }
  std::erase_if(batch.drafts,
                [&](const Draft& draft) { return draft.whole ? is_dropped(draft.whole->configuration) : all.empty(); });
}

double Search::note_sightings(size_t source, const Draft& draft, const Tester::Result& result) {
  double worth = 0;
  for (const Sighting& sighting : result.sightings) {
    const std::function<Aim::Parent()> as_parent = [&] {
      if (draft.whole)
        return Aim::Parent{source, draft.as_parent(), is_ordinary(*draft.whole), false, sighting.seconds};
      const Kernel kernel{ir::Code(draft.as_parent()), sighting.configuration};
      // What a source only draws, another may mutate.
      return Aim::Parent{sources_[source].kind->mutants == 0 ? source_for(kernel).value_or(source) : source,
                         as_lit_test(kernel), is_ordinary(draft.part->module), !sighting.configuration.opt.empty(),
                         sighting.seconds};
    };
    worth += aim_->note(sighting, draft.as_parent && result.is_good_parent ? as_parent : nullptr, random_);
  }
  return worth;
}

}  // namespace convfuzz
