#include "generator/cases/generator.hpp"
#include "minimizer/stages.hpp"

namespace convfuzz {

Case shrink_case(Case subject, Predicate& predicate) {
  predicate.begin("case");
  const bool run = predicate.best().harness.has_value();
  // Each round goes on from where the last one succeeded, since what came before has just been refused.
  for (size_t start = 0;;) {
    const std::vector<Case> simpler = simplifications(subject);
    const auto at = [&](size_t i) { return (start + i) % simpler.size(); };
    const auto found = predicate.first(
        simpler.size(), [&](size_t i) { return refusal(simpler[at(i)]) ? Kernel() : kernel_of(simpler[at(i)], run); });
    if (!found) return subject;
    subject = simpler[at(*found)];
    start = at(*found);
  }
}

}  // namespace convfuzz
