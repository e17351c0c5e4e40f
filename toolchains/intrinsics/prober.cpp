#include "toolchains/intrinsics/prober.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "toolchains/process/watchdog.hpp"
#include "toolchains/run/loader.hpp"

namespace convfuzz {
namespace {

// Each probe has pages of its own, so that qemu keeps its translations of the others.
constexpr uint32_t kProbePage = 4096;
constexpr double kLongestSilence = 60;

}  // namespace

Prober& Prober::of_this_thread(const std::vector<std::string>& command) {
  thread_local std::map<std::vector<std::string>, Prober> probers;
  const auto [place, is_new] = probers.try_emplace(command);
  if (is_new) place->second.command_.words = command;
  return place->second;
}

void Prober::start() {
  auto [ours, theirs] = socket_pair();
  const MemoryFile log;
  socket_ = std::move(ours);
  child_ = std::make_unique<Child>(command_, std::vector{theirs.number(), log.number(), log.number()});
  theirs = {};
  used_ = 0;
  entries_.clear();
  const auto greeting = receive(sizeof address_);
  if (!greeting) throw MachineError(fmt::format("{} does not start: {}", command_.words.back(), trim(log.content())));
  greeting->copy(reinterpret_cast<char*>(&address_), sizeof address_);
}

std::optional<std::string> Prober::receive(size_t size) {
  for (const double end = now() + kLongestSilence; !readable(socket_.number(), 0.05);) {
    throw_if_stopped();
    if (now() > end) return std::nullopt;
  }
  std::string bytes(size, '\0');
  if (recv(socket_.number(), bytes.data(), size, 0) != static_cast<ssize_t>(size)) return std::nullopt;
  return bytes;
}

std::optional<std::string> Prober::exchange(probing::Request request, std::string_view payload) {
  const std::string message = std::string(reinterpret_cast<const char*>(&request), sizeof request).append(payload);
  send(socket_.number(), message.data(), message.size(), MSG_NOSIGNAL);  // A dead child shows in `receive`.
  return receive(std::max<size_t>(request.reply_size, 1));
}

std::optional<uint32_t> Prober::load(const ProbeObject& object) {
  if (const auto found = entries_.find(object); child_ && found != entries_.end()) return found->second;
  if (!child_ || used_ + probing::kLargestPayload > probing::kCodeSize) start();
  const auto loaded = load_object(*object, "probe", address_ + used_, {});
  const auto* image = std::get_if<Image>(&loaded);
  if (image == nullptr || image->bytes.size() > probing::kLargestPayload) return std::nullopt;
  if (!exchange({probing::Request::load, used_, 0}, image->bytes))
    throw MachineError("a prober was ended from outside");
  const auto entry = static_cast<uint32_t>(used_ + image->entry);
  used_ += static_cast<uint32_t>(image->bytes.size() + kProbePage - 1) / kProbePage * kProbePage;
  return entries_[object] = entry;
}

std::optional<std::string> Prober::call(const ProbeObject& object, std::string_view operands, size_t size) try {
  const std::optional<uint32_t> entry = refused_.contains(object) ? std::nullopt : load(object);
  if (entry) {
    if (auto reply = exchange({probing::Request::call, *entry, static_cast<uint32_t>(size)}, operands)) return reply;
    readable(child_->exit_descriptor(), 5);
    const int status = child_->finish();
    child_.reset();
    if (!WIFSIGNALED(status) || !has(std::array{SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGABRT}, WTERMSIG(status)))
      throw MachineError("a prober was ended from outside");
  }
  refused_.insert(object);
  return std::nullopt;
} catch (...) {
  child_.reset();  // It may be in the middle of a request.
  throw;
}

}  // namespace convfuzz
