#pragma once
#include <map>

#include "ir/interpreter/record.hpp"
#include "minimizer/passes/search.hpp"

namespace convfuzz::passes {

/// Gives a proposed kernel a `main`. Its inputs are what the best reproducer so far had in the values of the same
/// names, and its expected results come from the interpreter. So any inputs are safe; good ones keep the failure.
class MainRebuilder {
 public:
  /// `work` is what the original took to interpret. A candidate that takes much more has lost the end of a loop.
  MainRebuilder(ir::Environment environment, size_t work)
      : environment_(std::move(environment)), most_work_(2 * work + 10000) {}

  std::optional<Candidate> complete(ir::Module proposed, const Candidate& best);
  /// Nothing unless the interpreter runs the whole of it to 0.
  std::optional<Candidate> assemble(ir::Module module, std::vector<ir::Call> calls) const;

  ir::Layout layout = ir::Layout::roomy;

 private:
  const std::vector<ir::Sample>& samples(const Candidate& best, ir::Name function, size_t block);

  ir::Environment environment_;
  size_t most_work_;
  ir::Code recorded_;
  std::map<std::pair<std::string_view, size_t>, std::vector<ir::Sample>> samples_;
};

}  // namespace convfuzz::passes
