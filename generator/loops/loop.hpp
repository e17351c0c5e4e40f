#pragma once
#include "generator/functions/kernel_writer.hpp"

// The source `loops`: loops as a front end emits them, for the vectorizers and the loop passes.
namespace convfuzz::loops {

using namespace functions;

struct Counter {
  Value index;  ///< An i32 or an i64.
  int bound;    ///< The index stays below it.
  bool is_signed;
};

/// A loop over up to `most` indices, in one of the forms that C can give it. In counters.cpp.
void write_counted(KernelWriter& k, int most, bool is_innermost, const std::function<void(const Counter&)>& body);
/// A loop from 0 to `end`, an i64.
void write_plain(KernelWriter& k, const Value& end, bool is_innermost, const std::function<void(const Value&)>& body);

/// The arrays of a kernel, and the ways in which the open loops go through them. In arrays.cpp.
class Arrays {
 public:
  explicit Arrays(KernelWriter& kernel) : k_(kernel) {}

  /// An element of a new array, or of one that is in use.
  Value address(Type element);
  /// Neighbouring elements of one array, as the fields of a struct are. Some may be left out.
  std::vector<Value> group(Type element);

  std::vector<Counter> counters;  ///< The innermost is last.
  bool is_plain = false;          ///< Each access has an array of its own, which it walks forward.

 private:
  enum class Walk : uint8_t {
    forward,
    backward,
    by_parameter,
    by_table,
    halved,
    cyclic,
    clamped,
    bumped,
    rows,
    columns,
    sliding,
    fixed
  };
  struct Array {
    Value base;
    size_t size;
    Walk walk;
    int stride;
  };

  Array draw_array(Type element, int stride);
  size_t size_for(Walk walk, int stride) const;
  Value index_in(const Array& array);
  /// Where this round stands in an array: an index, or a pointer that it moves on.
  Value start_in(const Array& array);
  Value at(const Array& array, const Value& index, int member);

  KernelWriter& k_;
  std::vector<Array> arrays_;
};

/// Writes the statements of loops. In statements.cpp.
class Body {
 public:
  explicit Body(KernelWriter& kernel) : k(kernel), arrays(kernel), usual_(draw_element(k.dialect, k.random)) {}

  void write_loop(int depth);
  /// What people mostly write: one statement over whole arrays. A vectorizer's idioms match little else.
  void write_plain_loop();
  /// Gives what the loops have left in their variables, and returns one of those.
  std::optional<Value> finish();

  Type draw_type();
  Value load(Type type);
  Value leaf(Type type);
  /// Of any type, over leaves. `first`, if given, is one of them.
  Value expression(const std::optional<Value>& first = std::nullopt);
  Value condition();
  /// The innermost index, as that type.
  Value index_as(Type type);
  /// A variable whose last value is a result of the kernel.
  Writer::Variable result(Value initial);

  KernelWriter& k;
  Arrays arrays;

 private:
  int most_rounds() const;
  void write_statements(int count, int depth);
  void store(const Value& value);
  void store_group();
  void update_in_place();

  Type usual_;
  size_t earlier_ = 0;  ///< How many of the visible values are of earlier statements.
  std::vector<Writer::Variable> results_;
};

/// One statement that carries a value from round to round. In reductions.cpp.
void write_reduction(Body& body);
/// The operation by which terms of that type are gathered.
Op draw_fold(Type type, Dice random);

/// In vectors.cpp.
void write_vector_loop(KernelWriter& k);

// In nests.cpp.
void write_window(KernelWriter& k);
void write_softmax(KernelWriter& k);

}  // namespace convfuzz::loops
