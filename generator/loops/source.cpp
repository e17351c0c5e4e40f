#include "generator/functions/source.hpp"

#include "generator/loops/loop.hpp"

namespace convfuzz {
namespace loops {
namespace {

constexpr Pipeline kPipelines[] = {{45, "-O2"}, {35, "-O3"}, {30, "-passes=loop-vectorize"}, {10, ""}};

std::optional<Value> write(KernelWriter& k) {
  if (k.random.percent(chance::kLayerNest)) {
    k.random.percent(chance::kSoftmaxNest) ? write_softmax(k) : write_window(k);
    return std::nullopt;
  }
  if (k.random.percent(chance::kVectorLoop)) {
    write_vector_loop(k);
    return std::nullopt;
  }
  Body body(k);
  if (k.random.percent(chance::kPlainLoop)) {
    body.write_plain_loop();
    return body.finish();
  }
  body.write_loop(k.random.percent(chance::kNestedLoops) ? k.random.pick({2, 2, 2, 3}) : 1);
  if (k.random.percent(chance::kSecondLoop)) body.write_loop(1);
  return body.finish();
}

}  // namespace
}  // namespace loops

std::unique_ptr<Source> make_loop_source(const SourceSetup& setup) {
  return functions::make_source(setup, {"loop", loops::kPipelines, 12, loops::write});
}

}  // namespace convfuzz
