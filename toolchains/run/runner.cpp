#include "toolchains/run/runner.hpp"

#include <sys/wait.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

using Reason = NotRun::Reason;

// qemu keeps its translation of every kernel, up to hundreds of megabytes.
constexpr int kKernelsOfOneProcess = 300;

template <class T>
void append_bytes(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

Runner::Runner(const Launcher& launcher) : command_{launcher.words} {
  command_.words.push_back(runner_program(launcher.arch));
}

void Runner::start() {
  server_ = std::make_unique<Server>(command_, MemoryFile());
  if (!server_->receive()) return;
  const std::string list = server_->reply();
  for (const std::string_view line : lines(list)) {
    const auto words = split(line);
    symbols_[words.at(0)] = parse_integer(words.at(1)).value_or(0);
  }
}

std::variant<int, Execution> Runner::call(std::string_view object, const ir::Harness& harness, Limits limits,
                                          bool timed) try {
  if (++kernels_ % kKernelsOfOneProcess == 0) server_.reset();
  if (!server_ && fs::exists(command_.words.back())) start();
  if (symbols_.empty()) return Execution(NotRun{Reason::no_runner});
  if (harness.buffers.size() > protocol::kMostBuffers)
    return Execution(NotRun{Reason::relocation, "too many arguments"});
  const auto loaded = load_object(object, harness.function, symbols_.at(".image"), symbols_);
  const auto* image = std::get_if<Image>(&loaded);
  if (image == nullptr) return Execution(std::get<NotRun>(loaded));

  std::string request;
  append_bytes(request,
               protocol::RunHeader{image->bytes.size(), image->entry, harness.buffers.size(), timed ? 1U : 0U});
  request += image->bytes;
  for (const ir::Buffer& buffer : harness.buffers) {
    append_bytes(request, protocol::RunBuffer{buffer.bytes.size(), buffer.offset, buffer.expected.empty() ? 0U : 1U});
    request += buffer.bytes;
  }
  Watchdog watchdog(server_->child().pid(), limits);
  server_->submit(request);
  const Overrun overrun = watchdog.wait(server_->socket());
  const auto end = overrun == Overrun::none ? server_->receive() : std::nullopt;
  if (!end) {
    if (overrun == Overrun::none) readable(server_->child().exit_descriptor(), 5);
    const int status = server_->child().finish();
    server_.reset();
    if (WIFEXITED(status)) throw MachineError("a runner ran out of memory");
    return read_end(status, overrun);
  }
  if (end->kind == protocol::Message::illegal) return Execution(NotRun{Reason::lacks_instruction});
  return end->value;
} catch (...) {
  server_.reset();  // It may be in the middle of a job.
  throw;
}

Execution Runner::execute(std::string_view object, const ir::Harness& harness, Limits limits) {
  const auto end = call(object, harness, limits, false);
  if (const auto* early = std::get_if<Execution>(&end)) return *early;
  bool right = !harness.buffers.empty() || std::get<int>(end) == 0;
  const std::string reply = server_->reply();
  std::string_view rest = reply;
  for (const ir::Buffer& buffer : harness.buffers) {
    if (buffer.expected.empty()) continue;
    right = right && ir::as_expected(buffer, rest.substr(0, buffer.bytes.size()));
    rest.remove_prefix(std::min(rest.size(), buffer.bytes.size()));
  }
  return right ? Execution::Result::right : Execution::Result::wrong_result;
}

std::optional<double> Runner::time(std::string_view object, const ir::Harness& harness, Limits limits) {
  if (!std::holds_alternative<int>(call(object, harness, limits, true))) return std::nullopt;
  double seconds = 0;
  server_->reply().copy(reinterpret_cast<char*>(&seconds), sizeof seconds);
  return seconds;
}

}  // namespace convfuzz
