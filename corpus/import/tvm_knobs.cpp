#include "corpus/import/tvm_knobs.hpp"

#include <numeric>

#include "generator/cases/layout.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz::importing {
namespace {

int whole_number(const std::string& knob, const Json& value, int least) {
  const int64_t number = value.is_boolean()          ? int64_t{value.get<bool>()}
                         : value.is_number_integer() ? value.get<int64_t>()
                                                     : -1;
  if (number < least) throw InputError(fmt::format("{} cannot be {}", knob, value.dump()));
  return checked_size(number, knob);
}

}  // namespace

Knobs::Knobs(Draft& draft, const Json& entities) : extents(gen::axis_extents(draft.subject.workload)), draft_(draft) {
  if (!entities.is_array()) throw InputError("the knobs are not a list");
  for (const Json& entity : entities) knobs_[entity.at(0).get<std::string>()] = entity.at(2);
}

Json Knobs::take(const std::string& knob) {
  auto entry = knobs_.extract(knob);
  return entry.empty() ? Json() : std::move(entry.mapped());
}

std::optional<int> Knobs::take_number(const std::string& knob) {
  const Json value = take(knob);
  return value.is_null() ? std::nullopt : std::optional(whole_number(knob, value, 0));
}

std::vector<int> Knobs::take_split(const std::string& knob, int64_t extent) {
  Json value = take(knob);
  if (value.is_null()) value = 1;
  if (!value.is_array()) value = Json::array({-1, value});
  if (value.empty() || std::count(value.begin(), value.end(), -1) > 1) {
    throw InputError(fmt::format("{} cannot be {}", knob, value.dump()));
  }
  std::vector<int> factors;
  for (const Json& factor : value) {
    factors.push_back(factor == -1 ? -1 : whole_number(knob, factor, 1));
    extent = gen::ceil_div(extent, std::abs(factors.back()));
  }
  std::ranges::replace(factors, -1, checked_size(extent, knob));
  return factors;
}

int Knobs::take_inner(const std::string& knob, Axis axis) {
  return within(knob, axis, take_split(knob, extents[axis]).back());
}

size_t Knobs::annotated(const std::string& knob) const { return has_knob(knob) ? knobs_.at(knob).size() : 0; }

std::vector<std::string> Knobs::take_annotations(const std::string& knob, size_t count) {
  const Json value = take(knob);
  std::vector<std::string> words(count, "none");
  if (value.is_array() && value.size() == count) {
    words = value.get<std::vector<std::string>>();
  } else if (!value.is_null()) {
    draft_.cannot_honour(knob, fmt::format("it should annotate {} loops", count));
  }
  return words;
}

void Knobs::take_only(const std::string& knob, int usual, const std::string& reason) {
  if (take_number(knob).value_or(usual) != usual) draft_.cannot_honour(knob, reason);
}

void Knobs::report_rest() {
  for (const auto& [knob, value] : knobs_) draft_.cannot_honour(knob, "no part of a schedule matches it");
}

int Knobs::within(const std::string& knob, Axis axis, int length) {
  if (length <= extents[axis]) return length;
  draft_.cannot_honour(knob, fmt::format("{} is cut to the length of its axis, {}", length, extents[axis]));
  return static_cast<int>(extents[axis]);
}

void Knobs::unroll(const std::string& knob, Axis axis, int64_t length) {
  s_.tile[axis] = static_cast<int>(std::min(length, extents[axis]));
  draft_.tile_knobs[axis] = knob;
}

void Knobs::vectorize(Axis axis, int lanes) {
  s_.vector = axis;
  s_.lanes = lanes;
}

bool Knobs::block(Axis axis, int64_t length) {
  if (extents[axis] % length != 0 || gen::axis_extents(draft_.subject.workload)[axis] % length != 0) return false;
  if (length < extents[axis]) s_.block[axis] = static_cast<int>(length);
  return true;
}

void Knobs::split_summed(const std::string& knob, Axis axis) {
  const int length = take_inner(knob, axis);
  if (length > 1 && !block(axis, length)) draft_.cannot_honour(knob, "it does not divide its axis");
}

void Knobs::annotate(const std::string& knob, const std::vector<InnerLoop>& loops,
                     const std::vector<std::string>& words) {
  for (size_t i = 0; i < loops.size(); ++i) {
    const auto& [axis, split_knob] = loops[i];
    const int length = take_inner(split_knob, axis);
    if (length == 1) continue;
    if (words[i] == "vec" && s_.vector == Axis::none) {
      vectorize(axis, length);
    } else if (words[i] == "none" && block(axis, length)) {
      rolled_.push_back(axis);
    } else {
      unroll(split_knob, axis, length);
      if (words[i] != "unroll") draft_.cannot_honour(knob, fmt::format("the loop of {} is unrolled", split_knob));
    }
  }
}

void Knobs::nest(const std::vector<Loop>& loops) {
  // A schedule has one place for each axis: the loop over its blocks is outside all of them.
  std::vector<Axis> axes;
  for (const auto& [axis, inner] : loops) {
    if (inner == has(rolled_, axis)) axes.push_back(axis);
  }
  auto next = axes.begin();
  for (Axis& place : s_.order) {
    if (has(axes, place)) place = *next++;
  }
}

void Knobs::reorder(const std::string& knob, const std::vector<Loop>& loops) {
  std::vector<size_t> places(loops.size());
  std::iota(places.begin(), places.end(), 0);
  const Json given = take(knob);
  const Json usual = places;
  if (given.is_array() && std::is_permutation(given.begin(), given.end(), usual.begin(), usual.end())) {
    places = given.get<std::vector<size_t>>();
  } else if (!given.is_null()) {
    draft_.cannot_honour(knob, fmt::format("it should permute {} loops; the usual order is kept", loops.size()));
  }
  std::vector<Loop> permuted;
  for (const size_t place : places) permuted.push_back(loops[place]);
  nest(permuted);
}

}  // namespace convfuzz::importing
