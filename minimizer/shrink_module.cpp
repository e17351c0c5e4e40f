#include "minimizer/shrink_ir.hpp"
#include "minimizer/stages.hpp"
#include "support/interrupt.hpp"

namespace convfuzz {
namespace {

class PredicateOracle : public Oracle {
 public:
  explicit PredicateOracle(Predicate& predicate) : predicate_(predicate), frame_(predicate.best()) {}

  std::optional<size_t> first_failing(std::span<const std::string> modules) override {
    return predicate_.first(modules.size(), [&](size_t i) {
      return Subject{modules[i], frame_.configuration, frame_.harness};
    });
  }
  size_t width() const override { return predicate_.width(); }
  bool exhausted() const override { return should_stop() || predicate_.is_out_of_time(); }

 private:
  Predicate& predicate_;
  Subject frame_;
};

}  // namespace

void shrink_module(Predicate& predicate) {
  Subject subject = predicate.best();
  PredicateOracle oracle(predicate);
  subject.ir = subject.harness ? shrink_wrong_ir(subject.ir, subject.configuration.vscale(), oracle)
                               : shrink_ir(subject.ir, oracle);
  predicate.accept(subject);
}

}  // namespace convfuzz
