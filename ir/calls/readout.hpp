#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// Shows people the numbers of a program whose `main` convfuzz wrote: what goes in, what should come out and what does.
class Readout {
 public:
  explicit Readout(std::string_view program);

  /// The bytes of all its results. 0 when it has another kind of `main`.
  size_t size() const { return size_; }
  /// The program with `void kEntry(i8*)`, which runs it and copies the results there in place of comparing them.
  std::string module() const;
  static constexpr std::string_view kEntry = "harness.read";
  /// `actual` is what that has copied, or empty when it did not return.
  std::string describe(std::string_view actual) const;

 private:
  Module module_;
  size_t size_ = 0;
};

}  // namespace convfuzz::ir
