#pragma once
#include "ir/interpreter/value.hpp"
#include "ir/text/references.hpp"

namespace convfuzz::ir::machine {

/// A loop with `llvm.loop.parallel_accesses`. Its trips may run in any order, so it is undefined for the accesses of
/// its groups to meet in one byte in two trips, when either writes it.
class ParallelLoop {
 public:
  /// All such loops of a function.
  static std::vector<ParallelLoop> of(const Function& function, Nodes& nodes);

  /// Whether it speaks of an instruction of this block with this `!llvm.access.group`.
  bool covers(size_t block, Name groups, Nodes& nodes) const;
  /// Follows a branch of its function.
  void follow(size_t from, size_t to);
  /// `address` is the same through every pointer to that byte.
  void note(Bits address, size_t size, bool writes);

 private:
  /// The first trips in which a byte was read and written, counted from 1.
  struct Trips {
    size_t read = 0;
    size_t written = 0;
  };

  size_t header_ = 0;
  std::vector<bool> body_;
  Names groups_;
  size_t trip_ = 0;
  std::unordered_map<Bits, Trips> bytes_;
};

}  // namespace convfuzz::ir::machine
