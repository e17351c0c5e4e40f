#pragma once
#include "generator/cases/emit/builder.hpp"

namespace convfuzz::gen {

/// A constant plus multiples of run-time values whose ranges are known. The ranges prove which checks are needless,
/// which lanes are adjacent, and how far past a buffer a kernel reads.
struct Index {
  struct Term {
    int id;  ///< Of an i64 instruction.
    int64_t scale;
    Range range;
    bool operator==(const Term& other) const { return id == other.id && scale == other.scale; }
  };

  int64_t constant = 0;
  std::vector<Term> terms;  ///< Sorted by id.

  static Index of(const Value& value, Range range);
  Range range() const;
  /// The largest power of two, up to `most`, that always divides it.
  int64_t alignment(int64_t most) const;

  Index operator+(const Index& other) const;
  Index operator+(int64_t offset) const { return {constant + offset, terms}; }
  Index operator*(int64_t factor) const;
};

Value materialize(Builder& builder, const Index& index);
/// Rounds down. Division is left to run time only where the ranges do not settle it.
Index quotient(Builder& builder, const Index& index, int64_t divisor);
Index remainder(Builder& builder, const Index& index, int64_t divisor);
Index clamp(Builder& builder, const Index& index, Range bounds);

inline int64_t floor_div(int64_t value, int64_t by) { return value / by - (value % by < 0 ? 1 : 0); }

}  // namespace convfuzz::gen
