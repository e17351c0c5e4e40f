#include <bit>
#include <set>

#include "generator/cases/fields.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/generator.hpp"
#include "generator/cases/layout.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace gen {
namespace {

void add_chain_traits(std::set<std::string>& words, const std::string& side, const std::vector<Fused>& chain) {
  static const std::vector<std::string> elements = split(kElementNames);
  for (const Fused& fused : chain) {
    words.insert(side + "=" + fused.name);
    if (fused.operand == Fused::Operand::folded) words.insert(side + "_operand=folded");
    if (find_fused(fused.name)->result != FusedKind::Result::same) {
      words.insert(side + "_type=" + elements[static_cast<size_t>(fused.type)]);
    }
  }
}

void add_shape_traits(std::set<std::string>& words, const Case& subject) {
  const Workload& w = subject.workload;
  const Schedule& s = subject.schedule;
  const auto add_if = [&](bool condition, const char* word) {
    if (condition) words.insert(word);
  };
  add_if(w.pad != std::array<int, 4>{}, "padded");
  add_if(w.stride != std::array{1, 1}, "stride");
  add_if(w.input_zero != 0 || w.weight_zero != 0, "zero_point");
  add_if(w.shuffle > 1, "shuffle");
  add_if(s.dot > 1, "dot");
  add_if(!std::has_single_bit(static_cast<unsigned>(s.dot)), "dot=odd");
  if (s.vector == Axis::none) return;
  words.insert(is_summed(s.vector) ? "vector=summed" : "vector=spatial");
  const int64_t rest = axis_extents(w)[s.vector] % (s.lanes * (is_summed(s.vector) ? s.dot : 1));
  add_if(rest != 0, "remainder");
  add_if(s.lanes == 1, "lanes=one");
  add_if(s.lanes == 3, "lanes=three");
  add_if(!std::has_single_bit(static_cast<unsigned>(s.lanes)), "lanes=odd");
  add_if(s.lanes > 16, "lanes=wide");
}

}  // namespace
}  // namespace gen

std::vector<std::string> traits(const Case& subject) {
  std::set<std::string> words;
  for (const gen::Field& field : gen::fields()) {
    if (field.is_number() || field.is_initial(subject) || field.name == "vector" || field.name == "dot_axis") continue;
    words.insert(field.flag ? field.name : field.name + "=" + field.words[field.get(subject, 0)]);
  }
  const std::string& reduction = subject.schedule.reduction;
  if (reduction != gen::default_case().schedule.reduction) words.insert("reduction=" + reduction);
  gen::add_chain_traits(words, "before", subject.workload.before);
  gen::add_chain_traits(words, "after", subject.workload.after);
  gen::add_shape_traits(words, subject);
  return {words.begin(), words.end()};
}

}  // namespace convfuzz
