// convfuzz-plants PREFIX COPY collect FOLDER SEED PLANTS KERNELS
//   Draws plants into one library, and tests blind kernels of every source on it. A plant that a failure is traced to
//   is taken out. FOLDER gets `shown`, in which each line ends with the number of kernels before the first failure;
//   `unshown`; and up to three failing kernels for each plant, as OFFSET-N.ll.
// convfuzz-plants PREFIX COPY plant LIST
//   Leaves the copy with the plants of a list.
// convfuzz-plants PREFIX COPY trace LIST FILE...
//   Prints each plant of the list that alone makes one of the kernels fail.
#include "bench/plants/garden.hpp"
#include "corpus/store/store.hpp"
#include "generator/source.hpp"
#include "kernel/lit.hpp"
#include "support/text.hpp"
#include "toolchains/batch/executor.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::bench {
namespace {

// A plant that shows this early would hide the others, and no release has such a bug.
constexpr int64_t kBlatant = 1000;
constexpr int kMostReproducers = 3;

class Collector {
 public:
  Collector(Garden& garden, fs::path folder, std::vector<Plant> plants)
      : garden_(garden), folder_(std::move(folder)), unshown_(std::move(plants)) {}

  void run(int64_t kernels, Random& random) {
    const SourceSetup setup{.targets = parse_targets(""), .versions = {garden_.toolchain().major}};
    std::vector<std::unique_ptr<Source>> sources;
    for (const SourceKind* kind : choose_sources("tiles,loops,lanes,scalar", setup))
      sources.push_back(kind->make(setup));
    replant();
    while (tested_ < kernels) {
      const Dice dice(random, {random.percent(50) ? random.next() : 0, random.percent(90)});
      test(random.pick(sources)->draw(dice));
    }
    std::string rest;
    for (const Plant& plant : unshown_) rest += plant.line() + "\n";
    write_file(folder_ / "unshown", rest);
  }

 private:
  void replant() {
    std::vector<Plant> all = unshown_;
    all.insert(all.end(), repeating_.begin(), repeating_.end());
    garden_.plant(all);
  }

  void test(const Batch& batch) {
    std::vector<const Part*> parts;
    for (const Draft& draft : batch.drafts) parts.push_back(draft.part.get());
    if (parts.empty() || garden_.toolchain().lacks(batch.configurations.front())) return;
    std::optional<Kernel> failing;
    Executor executor(garden_.tools(), garden_.toolchain(), {});
    executor.is_wanted = [&](size_t) { return !failing; };
    executor.on_failure = [&](const Executor::Failure& failure) {
      if (!failing && failure.outcome.failed() && !garden_.fails_without_plants(failure.kernel))
        failing = failure.kernel;
    };
    for (const Executor::Result& result : executor.run(parts, batch.configurations.front()))
      tested_ += result.outcome.verdict == Verdict::unsupported ? 0 : 1;
    if (!failing) return;
    trace(*failing);
    replant();
  }

  void trace(const Kernel& kernel) {
    const bool is_repeat = !repeating_.empty() && garden_.fails_with(repeating_, kernel);
    std::vector<Plant>& plants = is_repeat ? repeating_ : unshown_;
    if (!is_repeat && !garden_.fails_with(plants, kernel)) return;
    const auto guilty = plants.begin() + static_cast<ptrdiff_t>(garden_.last_needed(plants, kernel));
    const Plant plant = std::move(*guilty);
    plants.erase(guilty);
    // Otherwise it takes two to fail, and one of them has gone.
    if (!garden_.fails_with({&plant, 1}, kernel)) return;
    const int number = reproducers_[plant.offset]++;
    write_file(folder_ / fmt::format("{}-{}.ll", plant.offset, number), as_lit_test(kernel));
    if (number == 0) write_file(folder_ / "shown", shown_ += fmt::format("{} {}\n", plant.line(), tested_));
    if (tested_ > kBlatant && number + 1 < kMostReproducers) repeating_.push_back(plant);
  }

  Garden& garden_;
  fs::path folder_;
  std::vector<Plant> unshown_;
  std::vector<Plant> repeating_;  ///< Shown, and left in for more reproducers.
  std::map<size_t, int> reproducers_;
  std::string shown_;
  int64_t tested_ = 0;
};

void trace(Garden& garden, const std::vector<Plant>& plants, std::span<const std::string> files) {
  std::vector<Kernel> failing;
  for (const std::string& file : files) {
    const std::optional<Kernel> kernel = Store::get(file);
    if (kernel && !garden.fails_without_plants(*kernel)) failing.push_back(*kernel);
  }
  while (!failing.empty()) {
    const Kernel kernel = failing.back();
    failing.pop_back();
    if (!garden.fails_with(plants, kernel)) continue;
    const Plant& plant = plants[garden.last_needed(plants, kernel)];
    if (!garden.fails_with({&plant, 1}, kernel)) continue;
    fmt::print("{}\n", plant.line());
    std::erase_if(
        failing, [&](const Kernel& other) { return garden.tools().screen(garden.toolchain(), other, {0.5}).failed(); });
  }
}

}  // namespace
}  // namespace convfuzz::bench

int main(int argc, char** argv) try {
  using namespace convfuzz;
  using namespace convfuzz::bench;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const Toolchain original = choose_toolchains(words.at(0)).front();
  Garden garden(original, words.at(1));
  if (words.at(2) == "collect") {
    Random random(std::stoul(words.at(4)));
    Collector(garden, words.at(3), draw_plants(original, std::stoul(words.at(5)), random))
        .run(std::stol(words.at(6)), random);
  } else if (words.at(2) == "plant") {
    garden.plant(read_plants(words.at(3)));
  } else {
    trace(garden, read_plants(words.at(3)), std::span(words).subspan(4));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "convfuzz-plants: %s\n", error.what());
  return 1;
}
