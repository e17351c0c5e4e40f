#pragma once
#include <functional>
#include <span>

#include "generator/cases/element.hpp"

namespace convfuzz::gen {

/// A number, flag or choice of a case. One table of them drives encoding, checking, drawing, shrinking and traits.
struct Field {
  enum class Part : uint8_t { workload, schedule };

  Part part;
  std::string name;
  Range range;
  std::vector<std::string> words;  ///< For a choice, the name of each value.
  bool flag = false;
  size_t count = 1;  ///< Above 1 for a pair or the like.
  int chance = 0;    ///< The percentage of drawn cases that change it freely. Others are drawn with more care.
  std::function<int(const Case&, size_t)> get;
  std::function<void(Case&, size_t, int)> set;

  std::vector<int> defaults;

  int initial(size_t i = 0) const { return defaults[i]; }
  bool is_initial(const Case& subject) const;
  bool is_number() const { return words.empty() && !flag; }
};

std::span<const Field> fields();
const Case& default_case();

/// The layouts, which are text, with the letters of their dimensions.
struct LayoutField {
  std::string_view name;
  std::string Workload::*member;
  std::string_view letters;
};
constexpr LayoutField kLayoutFields[] = {{"input_layout", &Workload::input_layout, "NCHW"},
                                         {"weight_layout", &Workload::weight_layout, "OIHW"},
                                         {"output_layout", &Workload::output_layout, "NCHW"}};

constexpr std::string_view kOperandNames = "constant channel tensor scalar folded";
constexpr size_t kLongestChain = 16;

}  // namespace convfuzz::gen
