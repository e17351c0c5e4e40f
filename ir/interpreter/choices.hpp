#pragma once
#include <map>
#include <string>
#include <vector>

namespace convfuzz::ir::machine {

/// What is the compiler's or the linker's to choose, and the same throughout a run. A program is run once for each
/// combination, and has a result only if all agree.
class Choices {
 public:
  enum class Subject { order, partial_reduction, comparison, weak_exchange };

  /// A number below `count`. `a` and `b` tell apart the choices of one subject.
  size_t choose(Subject subject, size_t count, size_t a = 0, size_t b = 0);
  /// Moves on to the next combination. False when there is none.
  bool advance();
  /// What has been chosen, in words.
  std::string subjects() const;

 private:
  struct Made {
    size_t chosen;
    size_t count;
  };
  std::vector<Made> path_;
  std::map<std::tuple<Subject, size_t, size_t>, size_t> places_;  ///< In `path_`, of the choices of this run.
  int runs_ = 1;
};

}  // namespace convfuzz::ir::machine
