#pragma once
#include "generator/cases/emit/products.hpp"

namespace convfuzz::gen {

/// One way to add `dot` products to each lane of an accumulator. Rows may share a name; the first that fits is used.
struct Idiom {
  /// `sum` has `grid.lanes` lanes, and the factors `grid.count()`.
  using Step = Value (*)(Products& p, const Idiom& idiom, const Grid& grid, const Value& sum, const Value& input,
                         const Value& weight);

  std::string_view name;
  Step step;
  int dot = 0;  ///< 0 for any.
  /// The rest is for an idiom tied to types. Integer factors fit when their values, less the zero point, do.
  bool typed = false;
  Element input = Element::u8;
  Element weight = Element::i8;
  Element accumulator = Element::i32;
  /// The rest is for a target's intrinsic, which must be in targets/intrinsics.cpp.
  int lanes = 0;
  std::string_view intrinsic;
  std::string_view suffix;
  bool scalable = false;
};

std::span<const Idiom> idioms();
/// Whether the target is certain to have the idiom's instruction.
bool is_available(const Idiom& idiom, const Configuration& configuration);
/// The row that the schedule names. Throws Refusal when none fits.
const Idiom& choose_idiom(const Case& subject, const Arithmetic& arithmetic);
/// The plain idiom, which fits everything.
inline const Idiom& plain_idiom() { return idioms()[0]; }

}  // namespace convfuzz::gen
