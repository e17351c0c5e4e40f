#include "fuzz/forecast.hpp"

#include <gmock/gmock.h>

#include "generator/generator.hpp"

namespace convfuzz {
namespace {

/// How many of 100 chosen cases have the property, after lessons on 400 that were not chosen.
int chosen_of_100(const std::function<Forecast::Lesson(bool)>& lesson) {
  const auto is_marked = [](const Case& subject) { return subject.configuration.level == 0; };
  Forecast forecast;
  Random random(1);
  Scope scope{parse_targets("")};
  for (int i = 0; i < 400; ++i) {
    const Case subject = draw(scope, random);
    forecast.learn(subject, lesson(is_marked(subject)));
  }
  scope.candidates = 12;
  scope.preference = [&](const Case& subject) { return forecast.promise(subject); };
  int marked = 0;
  for (int i = 0; i < 100; ++i) marked += is_marked(draw(scope, random)) ? 1 : 0;
  return marked;
}

// One case in six is drawn with the property.
TEST(Forecast, LeadsToNewCodeAndRareFailuresAndAwayFromLongCompiles) {
  using Lesson = Forecast::Lesson;
  EXPECT_GT(chosen_of_100([](bool marked) { return Lesson{marked ? 1.0 : 0.0, 0, 0.007}; }), 40);
  EXPECT_GT(chosen_of_100([](bool marked) { return Lesson{0.5, marked ? 1.0 : 0.0, 0.007}; }), 40);
  EXPECT_LT(chosen_of_100([](bool marked) { return Lesson{0.5, 0, marked ? 0.1 : 0.007}; }), 5);
}

}  // namespace
}  // namespace convfuzz
