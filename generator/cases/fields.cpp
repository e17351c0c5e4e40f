#include "generator/cases/fields.hpp"

#include "generator/cases/layout.hpp"
#include "support/text.hpp"

namespace convfuzz::gen {
namespace {

template <class Owner>
constexpr Field::Part kPartOf = std::is_same_v<Owner, Workload> ? Field::Part::workload : Field::Part::schedule;

template <class Owner, class Subject>
auto& part_of(Subject& subject) {
  if constexpr (std::is_same_v<Owner, Workload>) {
    return subject.workload;
  } else {
    return subject.schedule;
  }
}

template <class Owner, class T>
Field number_field(const char* name, T Owner::*member, Range range) {
  return {.part = kPartOf<Owner>,
          .name = name,
          .range = range,
          .get = [=](const Case& c, size_t) { return static_cast<int>(part_of<Owner>(c).*member); },
          .set = [=](Case& c, size_t, int value) { part_of<Owner>(c).*member = static_cast<T>(value); }};
}

template <size_t kCount>
Field list_field(const char* name, std::array<int, kCount> Workload::*member, Range range) {
  return {.part = Field::Part::workload,
          .name = name,
          .range = range,
          .count = kCount,
          .get = [=](const Case& c, size_t i) { return (c.workload.*member)[i]; },
          .set = [=](Case& c, size_t i, int value) { (c.workload.*member)[i] = value; }};
}

template <class Owner, class T>
Field choice_field(const char* name, T Owner::*member, std::string_view words, int chance = 0) {
  Field field = number_field(name, member, {});
  field.words = split(words);
  field.range.high = std::ssize(field.words) - 1;
  field.chance = chance;
  return field;
}

template <class Owner>
Field flag_field(const char* name, bool Owner::*member, int chance = 0) {
  Field field = number_field(name, member, {0, 1});
  field.flag = true;
  field.chance = chance;
  return field;
}

Field axis_field(std::string name, PerAxis<int> Schedule::*member, size_t axis, Range range) {
  return {.part = Field::Part::schedule,
          .name = std::move(name),
          .range = range,
          .get = [=](const Case& c, size_t) { return (c.schedule.*member)[axis]; },
          .set = [=](Case& c, size_t, int value) { (c.schedule.*member)[axis] = value; }};
}

std::vector<Field> make_fields() {
  using W = Workload;
  using S = Schedule;
  constexpr Range kExtent{1, 32768};
  constexpr Range kValue{-65535, 65535};
  std::vector<Field> all{
      choice_field("kind", &W::kind, "direct transposed backward_weight"),
      number_field("batch", &W::batch, {1, 4096}),
      number_field("channels", &W::channels, kExtent),
      number_field("height", &W::height, kExtent),
      number_field("width", &W::width, kExtent),
      number_field("filters", &W::filters, kExtent),
      number_field("groups", &W::groups, kExtent),
      list_field("kernel", &W::kernel, {1, 256}),
      list_field("stride", &W::stride, {1, 64}),
      list_field("dilation", &W::dilation, {1, 64}),
      list_field("pad", &W::pad, {0, 1024}),
      list_field("output_pad", &W::output_pad, {0, 64}),
      choice_field("padding", &W::padding, "zero constant edge", 25),
      number_field("pad_value", &W::pad_value, kValue),
      choice_field("input", &W::input, kElementNames),
      choice_field("weight", &W::weight, kElementNames),
      choice_field("accumulator", &W::accumulator, kElementNames),
      choice_field("product", &W::product, "multiply xnor xor and"),
      number_field("input_zero", &W::input_zero, kValue),
      number_field("weight_zero", &W::weight_zero, kValue),
      flag_field("constant_weights", &W::constant_weights, 30),
      choice_field("weight_values", &W::weight_values, "any seven_bit simple uniform powers"),
      choice_field("pool", &W::pool, "none max min average", 8),
      list_field("pool_window", &W::pool_window, {1, 64}),
      number_field("shuffle", &W::shuffle, kExtent),

      choice_field("algorithm", &S::algorithm, "direct spatial_pack im2col winograd", 12),
      choice_field("vector", &S::vector, kAxisNames),
      number_field("lanes", &S::lanes, {1, 1024}),
      flag_field("scalable", &S::scalable),
      number_field("dot", &S::dot, {1, 64}),
      choice_field("dot_axis", &S::dot_axis, kAxisNames),
      number_field("unroll", &S::unroll, {0, 65536}),
      choice_field("product_width", &S::product_width, "accumulator doubled tight tight_sum", 30),
      choice_field("multiply", &S::multiply, "plain fmuladd fma shift", 50),
      choice_field("horizontal", &S::horizontal, "tree intrinsic extract halving neighbours"),
      flag_field("reduce_each_step", &S::reduce_each_step, 35),
      flag_field("memory_accumulators", &S::memory_accumulators, 8),
      choice_field("pieces", &S::pieces,
                   "whole halves registers even_odd words blended lanes reversed padded permuted looked_up packed call",
                   42),
      choice_field("conditions", &S::conditions, "direct saved_bits saved_flags any all count", 25),
      flag_field("pool_across", &S::pool_across, 60),
      choice_field("tail", &S::tail, "peel scalar overlap masked select", 75),
      choice_field("border", &S::border, "select masked branch stage", 45),
      choice_field("mask", &S::mask, "compare lane_mask bits table", 65),
      choice_field("strided", &S::strided, "shuffle deinterleave gather scalar", 45),
      choice_field("unpack", &S::unpack, "shifts bitcast", 35),
      flag_field("compress", &S::compress, 20),
      flag_field("interleave", &S::interleave, 60),
      flag_field("dynamic", &S::dynamic, 30),
      choice_field("alignment", &S::alignment, "element byte proven", 45),
      flag_field("no_wrap", &S::no_wrap, 35),
      flag_field("may_alias", &S::may_alias, 20),
      choice_field("cache", &S::cache, "plain prefetch nontemporal", 12),
      flag_field("stack_scratch", &S::stack_scratch, 45),
      flag_field("unwindable", &S::unwindable, 8),
      flag_field("debug_info", &S::debug_info, 5),
      choice_field("registers", &S::registers, "all narrow streaming", 24),
      choice_field("size", &S::size, "normal optsize minsize", 12),
      choice_field("fast_math", &S::fast_math, "none contract reassoc fast", 45),
      choice_field("vscale_range", &S::vscale_range, "none exact at_least any", 55),
  };
  const std::vector<std::string> axes = split(kAxisNames);
  for (size_t i = 0; i < kAxes; ++i) all.push_back(axis_field("block_" + axes[i], &S::block, i, {0, 65536}));
  for (size_t i = 0; i < kAxes; ++i) all.push_back(axis_field("tile_" + axes[i], &S::tile, i, {1, 4096}));
  for (Field& field : all) {
    for (size_t i = 0; i < field.count; ++i) field.defaults.push_back(field.get(default_case(), i));
  }
  return all;
}

}  // namespace

const Case& default_case() {
  static const Case plain;
  return plain;
}

bool Field::is_initial(const Case& subject) const {
  for (size_t i = 0; i < count; ++i) {
    if (get(subject, i) != initial(i)) return false;
  }
  return true;
}

std::span<const Field> fields() {
  static const std::vector<Field> all = make_fields();
  return all;
}

}  // namespace convfuzz::gen
