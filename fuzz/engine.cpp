#include "fuzz/engine.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <bit>
#include <bitset>
#include <deque>
#include <ranges>
#include <thread>
#include <unordered_set>

#include "fuzz/breeder.hpp"
#include "fuzz/division.hpp"
#include "fuzz/tester.hpp"
#include "fuzz/tiles/tiler.hpp"
#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

namespace convfuzz {
namespace {

// libFuzzer reads its features from this section. New blocks fire once and make a case join the corpus; opcodes and
// their pairs repeat, which is what its scheduler weighs cases by.
constexpr size_t kBlockFeatures = 1 << 17;
constexpr size_t kOpcodeFeatures = 1 << 13;
__attribute__((used, section("__libfuzzer_extra_counters"))) std::array<uint8_t, kBlockFeatures + kOpcodeFeatures>
    features;

constexpr int kMostErrorsInARow = 20;
constexpr int kMostUntestedInARow = 5000;
constexpr size_t kLargestCorpus = 200'000;

class Engine {
 public:
  explicit Engine(Assignment assignment)
      : assignment_(std::move(assignment)),
        plan_(assignment_.plan),
        store_(Store::open(plan_.store)),
        breeder_(plan_),
        tester_(assignment_, store_, ledger_),
        tiler_(plan_, store_, tester_.tools(), ledger_, tester_.intake()) {}

  /// Takes up what earlier runs have left in the store, and the seeds.
  void resume() {
    for (const fs::path& file : list_folder(store_.corpus())) seen_.insert(file.filename());
    if (!assignment_.resume) return;
    if (assignment_.job == 0) guarded([&] { tester_.intake().retry_stored(); });
    for (const fs::path& file : my_share(list_folder(store_.pending()))) {
      guarded([&] {
        const auto kernel = Store::get(file);
        // One that passes here may be waiting for another version, so it stays for a month.
        std::error_code gone;
        const bool stale = fs::file_time_type::clock::now() - fs::last_write_time(file, gone) > std::chrono::days(30);
        const bool failed = kernel && in_scope(*kernel) && tester_.test(*kernel, Tester::Effort::thorough).failed;
        if ((failed && !tester_.intake().backlog().holds(file)) || stale) fs::remove(file);
      });
    }
    // Small cases first, so that the large ones that add nothing to them are the ones to be pruned. Those with `opt`
    // come last, since it hides the blocks that it shares with code generation.
    std::vector<std::tuple<bool, size_t, fs::path>> order;
    std::error_code removed;
    for (const fs::path& file : my_share(list_folder(store_.corpus()))) {
      if (const auto kernel = Store::get(file))
        order.emplace_back(!kernel->configuration.opt.empty(), fs::file_size(file, removed), file);
    }
    std::ranges::sort(order);
    for (const auto& [has_opt, size, file] : order) queue_.push_back({Origin::stored, file});
    for (size_t i = assignment_.job; i < plan_.seeds.size(); i += plan_.jobs)
      queue_.push_back({Origin::seed, {}, std::nullopt, &plan_.seeds[i]});
  }

  /// Chooses what comes next: a tile for libFuzzer to keep, more tiles, a case that is waiting, a fresh one, or a
  /// relative of libFuzzer's choice.
  std::string propose(std::string_view parent, std::string_view partner) {
    if (now() > next_look_) look_at_other_jobs();
    if (!keepers_.empty()) {
      current_ = {Origin::kept_tile};
      return as_parent(keepers_.back().bare);
    }
    if (plan_.only_tiles || division_.next() == Division::tiles) {
      current_ = {.origin = Origin::tiles, .parents = {std::string(parent), std::string(partner)}};
      return "more tiles";
    }
    while (!queue_.empty()) {
      current_ = std::move(queue_.front());
      queue_.pop_front();
      current_.kernel = current_.seed != nullptr ? kernel_of(*current_.seed, false) : Store::get(current_.file);
      if (current_.kernel && in_scope(*current_.kernel)) return as_parent(*current_.kernel);
    }
    current_ = {Origin::generated, {}, kernel_of(breeder_.next(parent, partner), false)};
    return as_parent(*current_.kernel);
  }

  /// Tests the case that was last proposed, and sets its features.
  void test() {
    if (should_stop() || (assignment_.deadline > 0 && now() > assignment_.deadline) ||
        (plan_.cases > 0 && cases_ >= plan_.cases))
      finish(0);
    const Entry entry = std::exchange(current_, {});
    if (entry.origin == Origin::kept_tile) {
      keep_tile();
    } else if (entry.origin == Origin::tiles) {
      guarded([&] { timed(Division::tiles, [&] { test_tiles(entry); }); });
    } else if (!entry.kernel) {
      features[0] = 1;  // libFuzzer gives up when its first input has no feature.
    } else if (entry.origin == Origin::other_job) {
      features.at(std::hash<std::string>()(entry.file) % kBlockFeatures) = 1;
    } else {
      guarded([&] { timed(Division::cases, [&] { test(entry); }); });
    }
  }

  bool is_blind() const { return plan_.blind; }

  void report() {
    const std::string text = Json(ledger_.snapshot()).dump();
    if (send(STDOUT_FILENO, text.data(), text.size(), MSG_NOSIGNAL) < 0 && errno == EPIPE) _exit(0);
  }

  [[noreturn]] void finish(int status) {
    if (status == 0) tiler_.finish();
    report();
    _exit(status);
  }

 private:
  enum class Origin { generated, seed, stored, other_job, tiles, kept_tile };
  struct Entry {
    Origin origin = Origin::generated;
    fs::path file;
    std::optional<Kernel> kernel;  ///< Made when its turn comes, from the file or the seed.
    const Case* seed = nullptr;
    std::array<std::string, 2> parents;
  };

  /// What libFuzzer keeps of a kernel, to offer it again.
  static std::string as_parent(const Kernel& kernel) {
    return kernel.source ? encode(*kernel.source) : as_lit_test(kernel);
  }

  void timed(Division::Kind kind, const std::function<void()>& work) {
    const auto searched = [&] { return ledger_.elapsed() - ledger_.spent(Tally::timeouts); };
    const double before = searched(), yield = tester_.intake().yield();
    work();
    division_.note(kind, searched() - before, tester_.intake().yield() - yield);
  }

  void note_progress(bool tested) {
    untested_in_a_row_ = tested ? 0 : untested_in_a_row_ + 1;
    if (untested_in_a_row_ <= kMostUntestedInARow) return;
    fmt::print(stderr, "convfuzz: no chosen LLVM takes the cases of the chosen targets\n");
    finish(3);
  }

  /// Each new feature costs libFuzzer a pass over its corpus, so a few stand for all.
  static void set_features(const std::vector<uint32_t>& numbers) {
    for (const uint32_t number : numbers | std::views::take((std::bit_width(numbers.size()) + 1) / 2))
      features.at(number * 2654435761U >> 15) = 1;
  }

  void test_tiles(const Entry& entry) {
    const int64_t before = ledger_.counted(&Tally::tiles);
    Tiler::Harvest harvest = tiler_.breed(entry.parents[0], entry.parents[1], tester_.slowness());
    const int64_t tested = ledger_.counted(&Tally::tiles) - before;
    if (tested > 0 || !harvest.tested) note_progress(harvest.tested);
    if (plan_.only_tiles) cases_ += tested;
    keepers_ = std::move(harvest.keepers);
    for (const Kernel& kernel : harvest.for_corpus) add_to_corpus(kernel);
    if (tested > 0) tester_.intake().follow_up();
  }

  void keep_tile() {
    const Tiler::Keeper keeper = std::move(keepers_.back());
    keepers_.pop_back();
    set_features(keeper.new_blocks);
    set_features(keeper.features);
  }

  void add_to_corpus(const Kernel& kernel) {
    if (seen_.size() < kLargestCorpus) seen_.insert(Store::put(store_.corpus(), kernel).filename());
  }

  void test(const Entry& entry) {
    const bool generated = entry.origin == Origin::generated;
    const Tester::Result result =
        tester_.test(*entry.kernel, generated ? Tester::Effort::screen : Tester::Effort::replay);
    note_progress(result.tested);
    if (!result.tested) return;
    if (entry.origin != Origin::stored) {
      ++cases_;
      ledger_.count(&Tally::cases);
    }
    if (result.quick) keep_if_new(entry, result);
    if (result.quick && entry.kernel->source && !result.new_blocks.empty()) tiler_.learn_from(*entry.kernel);
  }

  void keep_if_new(const Entry& entry, const Tester::Result& result) {
    set_features(result.new_blocks);
    bool new_opcodes = false;
    uint32_t previous = 0;
    for (const uint32_t opcode : result.opcodes) {
      for (const uint64_t key : {uint64_t{opcode}, uint64_t{std::exchange(previous, opcode)} << 32 | opcode}) {
        const size_t feature = Random(key).next() % kOpcodeFeatures;
        features.at(kBlockFeatures + feature) = 1;
        new_opcodes = !opcodes_seen_.test(feature) || new_opcodes;
        opcodes_seen_.set(feature);
      }
    }
    breakpoints_work_ = breakpoints_work_ || !result.new_blocks.empty();
    const bool adds = breakpoints_work_ ? !result.new_blocks.empty() : new_opcodes;
    if (entry.origin == Origin::stored) {
      if (!adds && breakpoints_work_) fs::remove(entry.file);
    } else if (adds) {
      add_to_corpus(*entry.kernel);
    }
  }

  /// One failure of the machine costs one case. Many in a row end the campaign.
  template <class Work>
  void guarded(Work work) {
    try {
      work();
      errors_in_a_row_ = 0;
    } catch (const Interrupted&) {
      finish(0);
    } catch (const WriteError& error) {
      fmt::print(stderr, "convfuzz: {}\n", error.what());
      finish(3);
    } catch (const std::runtime_error& error) {
      if (should_stop()) finish(0);
      ledger_.count(&Tally::machine_errors);
      if (errors_++ < 3 || errors_in_a_row_ == kMostErrorsInARow) fmt::print(stderr, "convfuzz: {}\n", error.what());
      if (errors_in_a_row_++ == kMostErrorsInARow) finish(3);
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  bool in_scope(const Kernel& kernel) const {
    return std::ranges::any_of(plan_.targets,
                               [&](const Target& target) { return covers(target, kernel.configuration); });
  }

  std::vector<fs::path> my_share(std::vector<fs::path> files) const {
    std::erase_if(files, [&](const fs::path& file) {
      return static_cast<int>(std::hash<std::string>()(file.filename()) % plan_.jobs) != assignment_.job;
    });
    return files;
  }

  void look_at_other_jobs() {
    const double start = now();
    for (const fs::path& file : list_folder(store_.corpus())) {
      if (seen_.insert(file.filename()).second && !plan_.blind) queue_.push_back({Origin::other_job, file});
    }
    tester_.intake().refresh();
    next_look_ = now() + std::max(5.0, 200 * (now() - start));
  }

  Assignment assignment_;
  const Plan& plan_;
  Store store_;
  Breeder breeder_;
  Ledger ledger_;
  Tester tester_;
  Tiler tiler_;
  Division division_{plan_.cases > 0};
  std::vector<Tiler::Keeper> keepers_;
  std::deque<Entry> queue_;
  Entry current_;
  std::unordered_set<std::string> seen_;
  std::bitset<kOpcodeFeatures> opcodes_seen_;
  bool breakpoints_work_ = false;
  int64_t cases_ = 0;
  int untested_in_a_row_ = 0;
  int errors_ = 0;
  int errors_in_a_row_ = 0;
  double next_look_ = 0;
};

Engine* engine = nullptr;

size_t propose_into(std::string_view parent, std::string_view partner, uint8_t* out, size_t room) {
  return engine->propose(parent, partner).copy(reinterpret_cast<char*>(out), room);
}

std::string_view as_text(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

}  // namespace

void run_engine() {
  catch_stop_signals();
  Assignment assignment = decode_assignment(read_file(fmt::format("/proc/self/fd/{}", kAssignmentDescriptor)));
  if (assignment.deadline > 0) set_deadline(assignment.deadline + Plan::kGrace);
  const std::string seed = fmt::format("-seed={}", assignment.plan.seed % 1'000'000'007 + 1);
  Engine only(std::move(assignment));
  engine = &only;
  std::thread([] {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(250))) engine->report();
  }).detach();
  only.resume();
  while (only.is_blind()) {
    only.propose({}, {});
    only.test();
  }
  // The watchdog has the timeouts, the memory limit and the signals; libFuzzer only chooses what to mutate.
  std::vector<std::string> flags = split(
      "convfuzz -verbosity=0 -timeout=0 -rss_limit_mb=0 -malloc_limit_mb=0 -detect_leaks=0 -max_len=65536 "
      "-len_control=0 -use_counters=0 -use_cmp=0 -use_memmem=0 -reduce_inputs=0 -mutate_depth=1 "
      "-entropic_scale_per_exec_time=1 -report_slow_units=1000000 -purge_allocator_interval=-1 -handle_segv=0 "
      "-handle_bus=0 -handle_abrt=0 -handle_ill=0 -handle_fpe=0 -handle_int=0 -handle_term=0 -handle_xfsz=0 "
      "-handle_usr1=0 -handle_usr2=0 -exact_artifact_path=/dev/null " +
      seed);
  std::vector<char*> arguments;
  arguments.reserve(flags.size());
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  char** words = arguments.data();
  LLVMFuzzerRunDriver(&count, &words, [](const uint8_t*, size_t) {
    engine->test();
    return 0;
  });
  only.finish(3);
}

}  // namespace convfuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned /*seed*/) {
  return convfuzz::propose_into(convfuzz::as_text(data, size), {}, data, room);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                            size_t second_size, uint8_t* out, size_t room, unsigned /*seed*/) {
  return convfuzz::propose_into(convfuzz::as_text(first, first_size), convfuzz::as_text(second, second_size), out,
                                room);
}
