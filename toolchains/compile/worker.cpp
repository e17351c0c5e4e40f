#include "toolchains/compile/worker.hpp"

#include <fmt/ranges.h>
#include <sys/wait.h>

#include "support/error.hpp"
#include "support/text.hpp"
#include "targets/versions.hpp"

namespace convfuzz {
namespace {

using protocol::Message;

// LLVM leaks a little with each compile, and a fork costs only milliseconds.
constexpr int kJobsOfOneFork = 1000;

// `llc` reads the module flag "Code Model".
constexpr int kModelOfModuleSince = 15;

// libLLVM itself defines these. It would drop, without a word, any flag that only `llc` defines.
constexpr std::string_view kFlags[] = {"-global-isel", "-verify-machineinstrs"};
// These are arguments of a target machine.
struct Model {
  std::string_view flag;
  size_t place;  ///< In protocol::kCodeGen.
  char digit;
};
constexpr Model kModels[] = {{"-relocation-model=pic", 1, '2'},
                             {"-code-model=tiny", 2, '2'},
                             {"-code-model=medium", 2, '5'},
                             {"-code-model=large", 2, '6'}};
constexpr Worker::Pipeline kPipelines[] = {
    {"-O2", "default<O2>", 17},
    {"-O3", "default<O3>", 17},
    {"-passes=vector-combine", "vector-combine", 14},
    {"-passes=slp-vectorizer", "slp-vectorizer", 14},
    {"-passes=loop-vectorize", "loop-vectorize", 14},
};

const Worker::Pipeline* find_pipeline(const Configuration& configuration) {
  if (configuration.opt.size() != 1 || configuration.opt_target) return nullptr;
  const auto* found = std::ranges::find(kPipelines, configuration.opt[0], &Worker::Pipeline::flag);
  return found == std::end(kPipelines) ? nullptr : found;
}

bool takes(const std::string& flag, const Toolchain& toolchain, const Kernel& kernel) {
  if (std::ranges::count(kModels, flag, &Model::flag) > 0) return toolchain.major >= kCodeModelsSince;
  // TVM's other flags cannot be set through the C API, and concern only floats.
  return has(kFlags, flag) || (has(tvm_flags(), flag) && !kernel.ir.facts().has_floats);
}

std::string code_gen_digits(const Configuration& configuration, int major) {
  std::string digits =
      fmt::format("{}0{}", configuration.level, major >= kModelOfModuleSince ? protocol::kModelOfModule : '0');
  for (const Model& model : kModels) {
    if (has(configuration.flags, model.flag)) digits[model.place] = model.digit;
  }
  return digits;
}

}  // namespace

Worker::Worker(const Toolchain& toolchain, const std::vector<std::string>& flags, const CoverageFiles& coverage,
               const HitLog& hits)
    : command_{{own_file("convfuzz-worker"), toolchain.library, coverage.blocks, coverage.seen, coverage.images}},
      major_(toolchain.major),
      hits_(hits) {
  command_.words.insert(command_.words.end(), flags.begin(), flags.end());
}

std::vector<std::string> Worker::start_flags(const Configuration& configuration) {
  std::vector<std::string> flags = configuration.flags;
  std::erase_if(flags, [](const std::string& flag) { return !has(kFlags, flag); });
  return flags;
}

std::vector<std::string_view> Worker::accepted_flags() {
  std::vector<std::string_view> flags(std::begin(kFlags), std::end(kFlags));
  std::ranges::transform(kModels, std::back_inserter(flags), &Model::flag);
  return flags;
}

std::span<const Worker::Pipeline> Worker::accepted_pipelines() { return kPipelines; }

bool Worker::suits(const Toolchain& toolchain, const Job& job) {
  const Configuration& configuration = job.kernel.configuration;
  const Pipeline* pipeline = find_pipeline(configuration);
  return !toolchain.library.empty() && toolchain.backends.contains(configuration.arch()) && !job.symbolize &&
         !job.kernel.ir.is_bitcode() && configuration.cpu != "native" &&
         std::ranges::all_of(configuration.flags,
                             [&](const std::string& flag) { return takes(flag, toolchain, job.kernel); }) &&
         (configuration.opt.empty() ||
          (pipeline != nullptr && toolchain.major >= pipeline->since && job.option.empty()));
}

bool Worker::start() {
  server_ = std::make_unique<Server>(command_, hits_.file());
  return await_fork();
}

bool Worker::await_fork() {
  const auto ready = server_->receive(300);
  if (!ready || ready->kind != Message::ready) {
    server_.reset();
    return false;
  }
  fork_ = ready->value;
  jobs_ = 0;
  return true;
}

int Worker::end_fork(int signal) {
  const pid_t doomed = std::exchange(fork_, 0);
  kill(doomed, signal);
  for (;;) {
    const auto message = server_->receive(signal == SIGKILL ? 60 : 0.5);
    if (message && message->kind == Message::died) return message->value;
    if (message) continue;
    if (signal == SIGKILL) throw MachineError("a worker was ended from outside");
    signal = SIGKILL;
    kill(doomed, signal);
  }
}

Outcome Worker::compile(const Job& job, Limits limits) try {
  if (!(server_ && (fork_ != 0 || await_fork())) && !start()) throw MachineError("a worker does not start");
  const Configuration& configuration = job.kernel.configuration;
  const std::array<std::string, protocol::kIr> fields{
      configuration.triple,
      configuration.cpu,
      fmt::format("{}", fmt::join(configuration.features, ",")),
      code_gen_digits(configuration, major_),
      std::string(configuration.opt.empty() ? "" : find_pipeline(configuration)->passes),
      std::array{"assembly", "object", "ir"}.at(static_cast<size_t>(job.emit)),
      job.watch,
      job.option,
      job.disabled};
  std::string request;
  for (const std::string& field : fields) request.append(field).push_back('\0');
  request.append(job.kernel.ir.text()).push_back('\0');

  Watchdog watchdog(fork_, limits);
  server_->submit(request);
  Exit exit;
  bool in_opt = !configuration.opt.empty();
  for (;;) {
    exit.overrun = watchdog.wait(server_->socket());
    if (exit.overrun != Overrun::none) {
      exit.status = end_fork(exit.overrun == Overrun::time ? SIGABRT : SIGKILL);
      break;
    }
    const auto message = server_->receive();
    if (!message) throw MachineError("a worker was ended from outside");
    exit.status = message->value;
    if (message->kind == Message::finished) exit.output = server_->reply();
    if (message->kind == Message::died) fork_ = 0;
    if (message->kind != Message::stage) break;
    in_opt = false;
  }
  exit.seconds = watchdog.seconds();
  exit.memory = watchdog.peak_memory();
  exit.log = server_->log();
  if (fork_ != 0 && (++jobs_ == kJobsOfOneFork || exit.seconds > 1 || !job.option.empty() || !job.disabled.empty() ||
                     job.watch == std::string_view(protocol::kTraceLate)))
    end_fork(SIGKILL);
  Outcome outcome = judge(std::move(exit));
  outcome.in_opt = in_opt && outcome.failed();
  return outcome;
} catch (...) {
  server_.reset();  // It may be in the middle of a job.
  throw;
}

}  // namespace convfuzz
