#include "fuzz/forecast.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>

#include "generator/draw.hpp"
#include "generator/fields.hpp"
#include "generator/fused.hpp"

namespace convfuzz {
namespace {

// Above 1, since a quick case also leaves time to run more inputs through code that has been reached before.
constexpr double kThrift = 1.5;
// With more, a campaign dwells on the bugs that it knows.
constexpr double kWorthOfFailures = 0.3;

/// Each value that is not a default, and the pairs that instruction selection tells apart. The two back ends share
/// none.
std::vector<size_t> slots_of(const Case& subject, size_t count) {
  const Configuration& configuration = subject.configuration;
  const Workload& w = subject.workload;
  const Schedule& s = subject.schedule;
  const Arch arch = configuration.arch();
  std::vector<size_t> slots;
  slots.reserve(80);
  const auto add = [&](std::string_view kind, const auto&... values) {
    slots.push_back(boost::hash_value(std::tie(kind, arch, values...)) % count);
  };
  for (const gen::Field& field : gen::fields()) {
    for (size_t i = 0; i < field.count; ++i) {
      if (const int value = field.get(subject, i); value != field.initial(i)) add(field.name, i, value);
    }
  }
  for (const gen::LayoutField& layout : gen::kLayoutFields) add(layout.name, w.*layout.member);
  add("reduction", s.reduction);
  add("triple", configuration.triple);
  add("cpu", configuration.cpu);
  add("level", configuration.level);
  add("opt", configuration.opt);
  for (const std::string& feature : configuration.features) add("feature", feature);
  add("cpu and type", configuration.cpu, w.accumulator);
  add("vector", s.lanes, s.scalable, w.accumulator);
  // A slot for each step of size, so that size can outweigh any one property.
  const int64_t size = gen::tile_cost(subject) * (2 + std::ssize(w.before) + std::ssize(w.after));
  for (int64_t step = 8; step < size; step += step / 2) add("size", step);
  add("chains", w.before.size(), w.after.size());
  for (auto [chain, element] : {std::pair{&w.before, w.input}, {&w.after, w.accumulator}}) {
    for (const Fused& fused : *chain) {
      add("fused", fused.name);
      add("fused on", fused.name, element);
      element = gen::element_after(fused, element);
    }
  }
  return slots;
}

}  // namespace

Forecast::Weights Forecast::predict(const std::vector<size_t>& slots) const {
  Weights sum = base_;
  for (const size_t slot : slots) std::ranges::transform(sum, weights_[slot], sum.begin(), std::plus());
  return sum;
}

double Forecast::promise(const Case& subject) const {
  const auto [new_code, rare_failure, seconds] = predict(slots_of(subject, kSlots));
  return new_code + kWorthOfFailures * rare_failure - kThrift * seconds;
}

void Forecast::learn(const Case& subject, const Lesson& lesson) {
  const std::vector<size_t> slots = slots_of(subject, kSlots);
  const auto [new_code, rare_failure, seconds] = predict(slots);
  const auto chance = [](double log_odds) { return 1 / (1 + std::exp(-log_odds)); };
  const Weights errors{lesson.new_code - chance(new_code), lesson.rare_failure - chance(rare_failure),
                       std::log(std::max(lesson.seconds, 1e-4)) - seconds};
  const auto step = [&](Weights& weights, const Weights& rates) {
    for (size_t i = 0; i < weights.size(); ++i) weights.at(i) += rates.at(i) * errors.at(i);
  };
  // As a campaign's yield falls, common properties take the blame, which leaves the rare ones looking better.
  step(base_, {0.02, 0.02, 0.01});
  for (const size_t slot : slots) step(weights_[slot], {0.025, 0.12, 0.25 / static_cast<double>(slots.size())});
}

}  // namespace convfuzz
