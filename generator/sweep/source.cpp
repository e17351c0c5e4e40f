#include "generator/tiles/source.hpp"

#include <fmt/format.h>

#include "generator/sweep/operations.hpp"
#include "generator/sweep/sweep.hpp"
#include "targets/features.hpp"
#include "targets/versions.hpp"

namespace convfuzz {
namespace sweep {
namespace {

using ir::Type;

constexpr int64_t kInChunk = 64;
// A gate gives this much of its time to the single operations, until they are done.
constexpr double kShareInGate = 0.5;
// Neighbouring places in the order of pairs are this far apart in their list, so that any part is a fair sample.
constexpr int64_t kScatter = 1'000'003;

struct Item {
  Type type;
  const Operation* first;
  const Operation* second = nullptr;
};

/// All items in their order. Chunk N is the piece N / families of them, for the family N % families.
class Order {
 public:
  Order() {
    for (const Type type : ordinary_types()) {
      for (const Operation& operation : all_operations()) {
        if (operation.takes(type)) singles_.push_back({type, &operation});
      }
    }
    for (const Item& single : singles_) {
      const Type type = single.first->result(single.type);
      if (const auto [entry, is_new] = takers_.try_emplace(type); is_new) {
        for (const Operation& operation : all_operations()) {
          if (operation.takes(type)) entry->second.push_back(&operation);
        }
      }
      pairs_before_.push_back(pairs_);
      pairs_ += std::ssize(takers_[type]);
    }
  }

  int64_t singles() const { return std::ssize(singles_); }
  int64_t pairs() const { return pairs_; }
  int64_t single_pieces() const { return (singles() + kInChunk - 1) / kInChunk; }
  int64_t pieces() const { return single_pieces() + (pairs_ + kInChunk - 1) / kInChunk; }
  int64_t size_of(int64_t piece) const {
    return std::min(kInChunk, piece < single_pieces() ? singles() - piece * kInChunk
                                                      : pairs_ - (piece - single_pieces()) * kInChunk);
  }

  Item item(int64_t piece, int64_t index) const {
    if (piece < single_pieces()) return singles_[piece * kInChunk + index];
    const int64_t pair = ((piece - single_pieces()) * kInChunk + index) * kScatter % pairs_;
    const auto first = std::ranges::upper_bound(pairs_before_, pair) - 1;
    Item item = singles_[first - pairs_before_.begin()];
    item.second = takers_.at(item.first->result(item.type))[pair - *first];
    return item;
  }

 private:
  std::vector<Item> singles_;
  std::unordered_map<Type, std::vector<const Operation*>> takers_;
  std::vector<int64_t> pairs_before_;  ///< For each single, the pairs that start with an earlier one.
  int64_t pairs_ = 0;
};

const Order& order() {
  static const Order all;
  return all;
}

/// Nothing for an operation or a type that this version lacks.
std::optional<Draft> draft_of(const Item& item, tile::Dialect dialect, Dice random) {
  const Type middle = item.first->result(item.type),
             last = item.second != nullptr ? item.second->result(middle) : middle;
  for (const Type type : {last, middle, item.type}) {
    if (first_llvm(type) > dialect.version) return std::nullopt;
    if (type.is_float() && type.bits == 16) dialect.short_float = type.element();
  }
  for (const Operation* operation : {item.first, item.second}) {
    const bool is_shuffle = operation != nullptr && operation->form == Operation::Form::lanes;
    if (operation != nullptr && !is_shuffle && !dialect.allows(ir::Instruction{.op = operation->operation.op}))
      return std::nullopt;
  }
  dialect.has_both_short_floats = dialect.short_float.has_value();
  tile::TileBuilder builder(dialect, random);
  ir::Value value = item.first->write(builder, builder.input(item.type));
  builder.output(item.second != nullptr ? item.second->write(builder, value) : value);
  std::optional<Draft> draft =
      tile::draft_of(builder.finish(), std::make_shared<const tile::Dialect>(dialect), random.next());
  if (!draft || draft->part->trials().empty()) return std::nullopt;
  draft->is_given = true;
  return draft;
}

class SweepSource : public Source {
 public:
  explicit SweepSource(const SourceSetup& setup) : setup_(setup) {}

  Batch draw(Dice dice) override {
    if (!advance()) return {};
    const int64_t chunk = next_++, piece = chunk / std::ssize(families_);
    const tile::Dialect dialect{configuration_of(chunk), setup_.versions.back()};
    Batch batch{.configurations = {dialect.configuration}, .version = dialect.version, .chunk = chunk};
    const Dice random(dice, {.is_ordinary = true});
    for (int64_t index = 0; index < order().size_of(piece); ++index) {
      if (auto draft = draft_of(order().item(piece, index), dialect, random)) batch.drafts.push_back(std::move(*draft));
    }
    return batch;
  }

  std::optional<double> fixed_share() override {
    if (!advance()) return 0;
    const bool is_at_singles = next_ / std::ssize(families_) < order().single_pieces();
    return setup_.sweeps_first && is_at_singles ? std::optional(kShareInGate) : std::nullopt;
  }
  Batch mutate(std::string_view /*parent*/, std::string_view /*partner*/, Dice random) override { return draw(random); }
  bool can_mutate(const Kernel& /*kernel*/) const override { return false; }

 private:
  Configuration configuration_of(int64_t chunk) const {
    const Target& family = families_[chunk % std::ssize(families_)].second;
    Configuration configuration{.triple = default_triple(family.arch), .cpu = typical_cpu(family)};
    if (has_scalable_vectors(configuration)) configuration.set_vscale(find_cpu(family.arch, configuration.cpu)->vscale);
    return configuration;
  }

  /// Moves on to the next chunk that is this job's to do, if there is one.
  bool advance() {
    if (wanted_.empty()) {
      for (int64_t family = 0; family < std::ssize(families_); ++family) {
        const Configuration configuration = configuration_of(family);
        const auto takes_it = [&](const Target& target) { return !target.fixed && covers(target, configuration); };
        wanted_.push_back(find_cpu(configuration.arch(), configuration.cpu)->since <= setup_.versions.back() &&
                          std::ranges::any_of(setup_.targets, takes_it));
      }
    }
    const int64_t families = std::ssize(families_), workers = int64_t{setup_.jobs} * setup_.shards;
    const int64_t self = int64_t{setup_.shard % setup_.shards} * setup_.jobs + setup_.job;
    for (; next_ < order().pieces() * families; ++next_) {
      if (next_ / families % workers == self && wanted_[next_ % families] && !setup_.swept.contains(next_)) return true;
    }
    return false;
  }

  const SourceSetup& setup_;
  std::vector<std::pair<std::string, Target>> families_ = cpu_families();
  std::vector<bool> wanted_;  ///< For each family.
  int64_t next_ = 0;
};

}  // namespace

std::vector<Progress> progress_of(const Chunks& done) {
  std::vector<Progress> all;
  for (const auto& [name, family] : cpu_families())
    all.push_back({name, typical_cpu(family), 0, order().singles(), 0, order().pairs()});
  for (const int64_t chunk : done) {
    const int64_t piece = chunk / std::ssize(all);
    Progress& progress = all[chunk % std::ssize(all)];
    if (piece < order().pieces())
      (piece < order().single_pieces() ? progress.singles_done : progress.pairs_done) += order().size_of(piece);
  }
  return all;
}

std::string edition() { return fmt::format("{}x{}", order().pairs(), cpu_families().size()); }

}  // namespace sweep

std::unique_ptr<Source> make_sweep_source(const SourceSetup& setup) {
  return std::make_unique<sweep::SweepSource>(setup);
}

}  // namespace convfuzz
