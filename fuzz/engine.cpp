#include "fuzz/engine.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "fuzz/search.hpp"
#include "support/error.hpp"

namespace convfuzz {
namespace {

constexpr int kMostErrorsInARow = 20;

/// The process around a search: it reports, bears errors, and ends.
class Engine {
 public:
  explicit Engine(Assignment assignment) : assignment_(std::move(assignment)), search_(assignment_, tally_) {}

  [[noreturn]] void run() {
    std::thread([this] {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds(250))) report();
    }).detach();
    guarded([&] { search_.resume(); });
    // A blind search has nothing for libFuzzer, so this never returns.
    if (assignment_.plan.blind) next({}, {});
    guide::run(assignment_.plan.seed, std::bind_front(&Engine::next, this));
    finish(3);
  }

 private:
  guide::Input next(const guide::Input& parent, const guide::Input& partner) {
    std::optional<guide::Input> input;
    while (!input) {
      if (should_stop() || (assignment_.deadline > 0 && now() > assignment_.deadline) || search_.is_done()) finish(0);
      guarded([&] { input = search_.step(parent, partner); });
    }
    return std::move(*input);
  }

  /// One error costs one batch, or leaves one failure waiting. Many in a row end the campaign.
  void guarded(const std::function<void()>& work) {
    try {
      const int64_t compiles = tally_.counted(&Tally::compiles);
      work();
      if (tally_.counted(&Tally::compiles) > compiles) errors_in_a_row_ = 0;
    } catch (const Interrupted&) {
      finish(0);
    } catch (const WriteError& error) {
      fmt::print(stderr, "convfuzz: {}\n", error.what());
      finish(3);
    } catch (const std::exception& error) {
      if (should_stop()) finish(0);
      tally_.count(&Tally::machine_errors);
      if (errors_++ < 3 || errors_in_a_row_ == kMostErrorsInARow) fmt::print(stderr, "convfuzz: {}\n", error.what());
      if (errors_in_a_row_++ == kMostErrorsInARow) finish(3);
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  void report() {
    const std::string text = Json(tally_.snapshot()).dump();
    if (send(STDOUT_FILENO, text.data(), text.size(), MSG_NOSIGNAL) < 0 && errno == EPIPE) _exit(0);
  }

  [[noreturn]] void finish(int status) {
    report();
    _exit(status);
  }

  Assignment assignment_;
  LiveTally tally_;
  Search search_;
  int errors_ = 0;
  int errors_in_a_row_ = 0;
};

}  // namespace

void run_engine() {
  catch_stop_signals();
  Assignment assignment = decode_assignment(read_file(fmt::format("/proc/self/fd/{}", kAssignmentDescriptor)));
  if (assignment.deadline > 0) set_deadline(assignment.deadline + Plan::kGrace);
  Engine(std::move(assignment)).run();
}

}  // namespace convfuzz
