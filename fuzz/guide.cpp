#include "fuzz/guide.hpp"

#include <fmt/format.h>

#include <ranges>

#include "support/random.hpp"
#include "support/text.hpp"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

namespace convfuzz::guide {
namespace {

constexpr uint32_t kBlockFeatures = 1 << 17, kOpcodeFeatures = 1 << 13;
// libFuzzer reads its features from this section.
__attribute__((used, section("__libfuzzer_extra_counters"))) std::array<uint8_t, kBlockFeatures + kOpcodeFeatures>
    counters;

Step take_step;
// Kernels are tested in batches, so a mutant has been tested by the time that libFuzzer gets it and asks for its test.
std::string last_bytes;
std::vector<uint32_t> last_features;

/// The first byte is the source, from 'A' on.
Input input_of(const uint8_t* data, size_t size) {
  if (size < 2 || data[0] < 'A') return {};
  return {static_cast<size_t>(data[0] - 'A'), {reinterpret_cast<const char*>(data) + 1, size - 1}};
}

size_t mutate(const Input& parent, const Input& partner, uint8_t* out, size_t room) {
  Input child = take_step(parent, partner);
  if (child.text.size() >= room) child = {};
  last_bytes = static_cast<char>('A' + child.source) + child.text;
  last_features = std::move(child.features);
  return last_bytes.copy(reinterpret_cast<char*>(out), room);
}

int set_features(const uint8_t* data, size_t size) {
  // libFuzzer starts with an input of its own, and gives up if that has no feature.
  if (std::string_view(reinterpret_cast<const char*>(data), size) != last_bytes) last_features = {0};
  for (const uint32_t feature : last_features) counters.at(feature) = 1;
  return 0;
}

}  // namespace

void add_block_features(std::span<const uint32_t> new_blocks, std::vector<uint32_t>& features) {
  // Each new feature costs libFuzzer a pass over its corpus, so a few stand for all.
  for (const uint32_t block : new_blocks | std::views::take(new_blocks.size() > 8 ? 2 : 1))
    features.push_back(Random(block).next() % kBlockFeatures);
}

void add_opcode_features(std::span<const uint32_t> opcodes, std::vector<uint32_t>& features) {
  uint32_t previous = 0;
  for (const uint32_t opcode : opcodes) {
    for (const uint64_t key : {uint64_t{opcode}, uint64_t{std::exchange(previous, opcode)} << 32 | opcode})
      features.push_back(kBlockFeatures + Random(key).next() % kOpcodeFeatures);
  }
}

void run(uint64_t seed, Step step) {
  take_step = std::move(step);
  // The watchdog has the timeouts, the memory limit and the signals.
  std::vector<std::string> flags = split(fmt::format(
      "convfuzz -verbosity=0 -timeout=0 -rss_limit_mb=0 -malloc_limit_mb=0 -detect_leaks=0 -max_len=65536 "
      "-len_control=0 -use_counters=0 -use_cmp=0 -use_memmem=0 -reduce_inputs=0 -mutate_depth=1 "
      "-report_slow_units=1000000 -purge_allocator_interval=-1 -handle_segv=0 -handle_bus=0 -handle_abrt=0 "
      "-handle_ill=0 -handle_fpe=0 -handle_int=0 -handle_term=0 -handle_xfsz=0 -handle_usr1=0 -handle_usr2=0 "
      "-exact_artifact_path=/dev/null -seed={}",
      seed % 1'000'000'007 + 1));
  std::vector<char*> arguments;
  arguments.reserve(flags.size());
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  char** words = arguments.data();
  LLVMFuzzerRunDriver(&count, &words, set_features);
}

}  // namespace convfuzz::guide

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned /*seed*/) {
  using namespace convfuzz::guide;
  return mutate(input_of(data, size), {}, data, room);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                            size_t second_size, uint8_t* out, size_t room, unsigned /*seed*/) {
  using namespace convfuzz::guide;
  return mutate(input_of(first, first_size), input_of(second, second_size), out, room);
}
