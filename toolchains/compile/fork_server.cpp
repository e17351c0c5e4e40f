#include "toolchains/compile/fork_server.hpp"

namespace convfuzz {
namespace {

using protocol::Message;

// In seconds: what a tool gets to say which pass it is in, once it is past its time.
constexpr double kLastWords = 0.5;

std::string preloaded() {
  // The loader splits its list at spaces and colons, which the file's own path may have.
  static const MemoryFile server(read_file(own_file("convfuzz-fork-server.so")));
  return fmt::format("{} {}", environment("LD_PRELOAD"), server.path().string());
}

}  // namespace

// A tool that does not load the server prints its version, and ends.
ForkServer::ForkServer(const fs::path& tool, const CoverageFiles& coverage, const HitLog& hits)
    : command_{{tool, "--version"},
               {{"LD_PRELOAD", preloaded()},
                {protocol::kBlocksVariable, coverage.blocks},
                {protocol::kSeenVariable, coverage.seen},
                {protocol::kImagesVariable, coverage.images}}},
      hits_(hits) {}

bool ForkServer::start() {
  server_ = std::make_unique<Server>(command_, hits_.file());
  if (!server_->receive(300)) server_.reset();
  return server_ != nullptr;
}

int ForkServer::await(Message::Kind kind) {
  const auto message = server_->receive();
  if (!message || message->kind != kind || message->value < 0)
    throw MachineError("a fork server was ended from outside");
  return message->value;
}

Exit ForkServer::run(const std::vector<std::string>& flags, std::string_view input, const Job& job, Limits limits) try {
  if (!server_ && !start()) throw MachineError("a fork server does not start");
  std::string request = fmt::format("{1}{0}{2}{0}{3}{0}{4}", '\0', job.watch, job.disabled, input.size(), input);
  for (const std::string& flag : flags) request.append(flag).push_back('\0');
  server_->submit(request);
  const pid_t tool = await(Message::ready);
  Watchdog watchdog(tool, limits);
  Exit exit{.overrun = watchdog.wait(server_->socket())};
  if (exit.overrun == Overrun::time) {
    kill(tool, SIGABRT);
    readable(server_->socket(), kLastWords);
  }
  if (exit.overrun != Overrun::none) kill(tool, SIGKILL);
  exit.status = await(Message::died);
  exit.seconds = watchdog.seconds();
  exit.memory = watchdog.peak_memory();
  exit.output = server_->reply();
  exit.log = server_->log();
  return exit;
} catch (...) {
  server_.reset();  // It may be in the middle of a run.
  throw;
}

}  // namespace convfuzz
