#include "fuzz/campaign.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <list>
#include <random>
#include <thread>

#include "fuzz/engine.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

// Breakpoints make a private copy of libLLVM's code in each job, so only the newest versions get them.
constexpr size_t kMostCovered = 3;
constexpr int kMostRestarts = 10;
constexpr size_t kMostSamples = 400;

/// One engine process, as its campaign sees it.
class EngineProcess {
 public:
  explicit EngineProcess(Assignment assignment)
      : assignment_(std::move(assignment)),
        orders_(encode(assignment_)),
        child_({{fs::read_symlink("/proc/self/exe"), kEngineCommand}},
               {orders_.number(), sockets_.second.number(), log_.number(), orders_.number()}) {}

  /// Takes in its reports, and passes on its messages. Gives its wait status once it has ended.
  std::optional<int> poll() {
    const bool ended = readable(child_.exit_descriptor(), 0);
    std::string text(1 << 20, '\0');
    for (ssize_t size = 0; (size = recv(sockets_.first.number(), text.data(), text.size(), MSG_DONTWAIT)) > 0;) {
      tally_ = Json::parse(text.substr(0, size));
    }
    const std::string log = log_.content();
    const size_t whole = log.rfind('\n') + 1;
    for (const std::string_view line : lines(std::string_view(log).substr(shown_, whole - shown_))) {
      // libFuzzer cannot be told to be quiet.
      if (!line.starts_with("INFO: ") && !line.starts_with("WARNING: ") && !line.starts_with('#'))
        fmt::print(stderr, "{}\n", line);
    }
    shown_ = whole;
    return ended ? std::optional(child_.finish()) : std::nullopt;
  }
  void ask_to_stop() const { kill(child_.pid(), SIGTERM); }
  const Tally& tally() const { return tally_; }
  const Assignment& assignment() const { return assignment_; }

 private:
  Assignment assignment_;
  MemoryFile orders_;
  MemoryFile log_;
  std::pair<Descriptor, Descriptor> sockets_ = socket_pair();
  Child child_;
  size_t shown_ = 0;
  Tally tally_;
};

class Campaign {
 public:
  explicit Campaign(const Plan& plan) : plan_(plan), store_(Store::create(plan.store)) {
    store_.sweep();
    for (const Finding& finding : store_.findings()) known_.insert(finding.id);
    const int64_t started = std::time(nullptr);
    standing_.run = {fmt::format("{}-{:08x}", started, std::random_device()()), started, plan.seed, plan.setup.shard,
                     plan.setup.shards};
    store_.save(standing_.run);
  }

  Standing run(const std::function<void(const Standing&)>& on_progress) {
    start_engines();
    std::optional<double> stopping_since;
    while (!engines_.empty()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      reap();
      if ((signalled() || failed_) && !stopping_since) {
        stopping_since = now();
        for (const EngineProcess& engine : engines_) engine.ask_to_stop();
      }
      const bool overdue = plan_.seconds > 0 && now() > start_ + plan_.seconds + 8;
      if (overdue || (stopping_since && now() > *stopping_since + 3)) {
        for (const EngineProcess& engine : engines_) ended_ += engine.tally();
        engines_.clear();
      }
      take_stock();
      on_progress(standing_);
    }
    if (watched_ != nullptr) standing_.reached = watched_->reached_of(plan_.focus->all(&Focus::Function::blocks));
    standing_.run.finished = !failed_;
    store_.save(standing_.run);
    if (failed_) throw MachineError("the campaign cannot go on; what it found is in " + plan_.store.string());
    return standing_;
  }

 private:
  void start_engines() {
    Assignment assignment{plan_, plan_.seconds > 0 ? start_ + plan_.seconds : 0};
    if (const auto& focus = plan_.focus) {
      watched_ = &coverage_.emplace_back(focus->toolchain, focus->all(&Focus::Function::blocks));
      assignment.coverage[focus->toolchain.llc] = watched_->files();
      assignment.changed = watched_->places_of(focus->all(&Focus::Function::changed));
    }
    for (auto toolchain = plan_.toolchains.rbegin(); toolchain != plan_.toolchains.rend(); ++toolchain) {
      if (toolchain->is_opaque() || coverage_.size() == kMostCovered || plan_.no_breakpoints || plan_.focus) continue;
      assignment.coverage[toolchain->llc] = coverage_.emplace_back(*toolchain).files();
    }
    // A resumed campaign must not draw its predecessor's cases again, even from the same seed.
    Random seeds(Random(plan_.seed).next() + plan_.setup.shard % plan_.setup.shards + (store_.runs().size() << 32));
    const int jobs = plan_.setup.jobs;
    for (int job = 0; job < jobs; ++job) {
      assignment.plan.setup.job = job;
      assignment.plan.seed = Random(seeds.next()).next();
      assignment.plan.cases = (plan_.cases + jobs - 1 - job) / jobs;
      if (plan_.cases == 0 || assignment.plan.cases > 0) engines_.emplace_back(assignment);
    }
  }

  void reap() {
    for (auto engine = engines_.begin(); engine != engines_.end();) {
      const std::optional<int> status = engine->poll();
      if (!status) {
        ++engine;
        continue;
      }
      ended_ += engine->tally();
      Assignment again = engine->assignment();
      again.resume = false;
      again.plan.seed = Random(again.plan.seed).next();
      if (plan_.cases > 0) again.plan.cases = std::max<int64_t>(again.plan.cases - engine->tally().cases, 1);
      engine = engines_.erase(engine);
      if (*status == 0 || signalled()) continue;
      failed_ = failed_ || WIFEXITED(*status) || ++restarts_ > kMostRestarts + (now() - start_) / 600;
      if (failed_) continue;
      fmt::print(stderr, "convfuzz: an engine died of signal {}; starting another\n", WTERMSIG(*status));
      engines_.emplace_front(again);
    }
  }

  void take_stock() {
    Run& run = standing_.run;
    run.seconds = now() - start_;
    run.tally = ended_;
    for (const EngineProcess& engine : engines_) run.tally += engine.tally();
    if (now() < next_count_ && !engines_.empty()) return;
    const double began = now();
    run.blocks = 0;
    for (const Coverage& coverage : coverage_) run.blocks += static_cast<int64_t>(coverage.reached());
    for (Finding& finding : store_.findings(known_)) {
      known_.insert(finding.id);
      standing_.new_findings.push_back(std::move(finding));
    }
    standing_.corpus = list_folder(store_.corpus()).size();
    standing_.pending = list_folder(store_.pending()).size();
    next_count_ = now() + std::clamp(200 * (now() - began), 1.0, 30.0);
    sample();
  }

  /// Keeps a bounded timeline: when it is full, every other sample goes and the interval doubles.
  void sample() {
    std::vector<Run::Sample>& timeline = standing_.run.timeline;
    if (!timeline.empty() && standing_.run.seconds < timeline.back().seconds + interval_ && !engines_.empty()) return;
    timeline.push_back({std::round(standing_.run.seconds * 10) / 10, standing_.run.blocks,
                        static_cast<int64_t>(standing_.new_findings.size())});
    if (timeline.size() > kMostSamples) {
      std::erase_if(timeline, [odd = true](const Run::Sample&) mutable { return odd = !odd; });
      interval_ *= 2;
    }
    store_.save(standing_.run);
  }

  const Plan& plan_;
  Store store_;
  double start_ = now();
  std::set<std::string> known_;
  std::list<Coverage> coverage_;
  const Coverage* watched_ = nullptr;  ///< That of the focus.
  std::list<EngineProcess> engines_;
  Standing standing_;
  Tally ended_;
  bool failed_ = false;
  int restarts_ = 0;
  double next_count_ = 0;
  double interval_ = 2;
};

}  // namespace

Standing run_campaign(const Plan& plan, const std::function<void(const Standing&)>& on_progress) {
  // A source that cannot be made, or a corpus that is none, is the user's error, and not an engine's.
  for (const SourceKind* kind : choose_sources(plan.sources, plan.setup)) kind->make(plan.setup);
  if (!plan.corpus.empty()) Store::open(plan.corpus);
  return Campaign(plan).run(on_progress);
}

}  // namespace convfuzz
