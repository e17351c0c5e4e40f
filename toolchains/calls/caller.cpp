#include "toolchains/calls/caller.hpp"

#include <sys/wait.h>

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/run/link.hpp"

namespace convfuzz {
namespace {

using caller::End;

// Many times what a call takes, for its start and for each unit of its work.
constexpr double kSecondsToBegin = 0.25, kSecondsOfWork = 2e-8, kEmulatedSlowness = 12;

template <class T>
void append_raw(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Reads a reply. Code that has gone astray in the caller's process may have garbled it.
class ReplyReader {
 public:
  explicit ReplyReader(std::string reply) : reply_(std::move(reply)) {}
  std::string bytes(size_t size) {
    if (size > reply_.size() - at_) throw std::out_of_range("a short reply");
    return reply_.substr(std::exchange(at_, at_ + size), size);
  }
  template <class T>
  std::vector<T> list(size_t count) {
    const std::string raw = bytes(count * sizeof(T));
    std::vector<T> items(raw.size() / sizeof(T));
    raw.copy(reinterpret_cast<char*>(items.data()), raw.size());
    return items;
  }
  template <class T>
  T one() {
    return list<T>(1).at(0);
  }

 private:
  std::string reply_;
  size_t at_ = 0;
};

std::string request_on(caller::Request::Kind kind, size_t entry, const ir::CallMemory& memory, uint8_t fill) {
  std::string request;
  append_raw(request, caller::Request{kind, entry, memory.front().origin, memory.size(), fill});
  for (const ir::CallObject& object : memory) {
    append_raw(request, caller::Extent{object.address, object.before.size()});
    request += object.before;
  }
  return request;
}

}  // namespace

const char* describe(End end) {
  constexpr std::array texts{"returns",
                             "touches memory outside its buffers",
                             "traps",
                             "traps",
                             "uses an instruction that this host lacks",
                             "runs out of stack",
                             "breaks an assumption, divides by zero or ends in unreachable",
                             "makes a misaligned access",
                             "does not leave a loop",
                             "takes too long",
                             "needs too much memory",
                             "never returns",
                             "ends its process"};
  static_assert(texts.size() == static_cast<size_t>(End::died) + 1);
  return texts.at(static_cast<size_t>(end));
}

std::variant<std::shared_ptr<const CallerProgram>, Outcome> CallerProgram::build(const Toolchain& toolchain,
                                                                                 const Kernel& kernel, Limits limits) {
  Outcome outcome = compile_stock(toolchain, {kernel, Emit::object}, limits);
  // How long the user's module takes is judged without the harness.
  if (outcome.verdict != Verdict::ok && outcome.verdict != Verdict::slow) return outcome;
  auto program = std::make_shared<CallerProgram>();
  if (const auto obstacle = link_program(outcome.output, kernel, "caller", program->path()))
    return Outcome{.execution = *obstacle};
  program->is_misread_by_qemu = convfuzz::is_misread_by_qemu(outcome.output);
  return program;
}

Caller::Caller(std::shared_ptr<const CallerProgram> program, const Launcher& where, Limits limits)
    : program_(std::move(program)), where_(where), limits_(limits) {}

End Caller::submit(std::string_view request, uint64_t work) try {
  if (!where_.is_native() && program_->is_misread_by_qemu) return End::lacks_instruction;
  const auto await = [&](Watchdog watchdog) -> std::variant<int, End> {
    const Overrun overrun = watchdog.wait(server_->socket());
    if (const auto message = overrun == Overrun::none ? server_->receive() : std::nullopt) return message->value;
    if (overrun == Overrun::none) readable(server_->child().exit_descriptor(), 5);
    const int status = server_->child().finish();
    if (WIFEXITED(status) && WEXITSTATUS(status) == protocol::kCannotConfine)
      throw MachineError(std::string(trim(server_->log())));
    server_.reset();
    return overrun == Overrun::time ? End::endless : overrun == Overrun::memory ? End::too_much_memory : End::died;
  };
  if (!server_) {
    server_ = std::make_unique<Server>(Command{confined(where_, program_->path())}, MemoryFile());
    if (const auto ready = await({server_->child().pid(), limits_}); ready.index() != 0) return std::get<End>(ready);
  }
  const double slowness = where_.is_native() ? 1 : kEmulatedSlowness;
  const double seconds = slowness * (kSecondsToBegin + kSecondsOfWork * static_cast<double>(work + request.size()));
  const Watchdog watchdog(server_->child().pid(), {seconds, limits_.memory});
  server_->submit(request);
  const auto answer = await(watchdog);
  if (answer.index() != 0) return std::get<End>(answer);
  return static_cast<End>(std::clamp(std::get<int>(answer), 0, static_cast<int>(End::died)));
} catch (...) {
  server_.reset();  // It may be in the middle of a call.
  throw;
}

Explored Caller::explore(size_t entry, std::string_view plan) {
  caller::Exploration sizes;
  plan.copy(reinterpret_cast<char*>(&sizes), sizeof sizes);
  std::string request;
  append_raw(request, caller::Request{caller::Request::explore, entry});
  const End end = submit(request.append(plan), sizes.most_work);
  Explored nothing{end == End::returned ? End::died : end, end == End::endless ? sizes.most_work : 0,
                   std::string(sizes.blocks, '\0'), std::vector<caller::Test>(sizes.tests)};
  if (!server_) return nothing;
  try {
    ReplyReader reply(server_->reply());
    const auto report = reply.one<caller::Report>();
    Explored run{end, report.work, reply.bytes(sizes.blocks), reply.list<caller::Test>(sizes.tests),
                 reply.list<caller::Input>(report.inputs)};
    for (uint64_t index = 0; index < report.objects; ++index) {
      const auto object = reply.one<caller::Object>();
      const size_t size = object.extent.size, written = object.is_written != 0 ? size : 0;
      run.memory.push_back({object.key, object.extent.address, object.origin, object.used_end, object.alignment,
                            reply.bytes(size), reply.bytes(written), reply.bytes(written)});
    }
    return run;
  } catch (const std::out_of_range&) {
    restart();
    return nothing;
  }
}

Replayed Caller::replay(size_t entry, const ir::CallMemory& memory, uint64_t work, uint8_t fill) {
  Replayed run{submit(request_on(caller::Request::replay, entry, memory, fill), work)};
  if (!run.returned()) return run;
  try {
    ReplyReader reply(server_->reply());
    for (const ir::CallObject& object : memory)
      run.changed.push_back(reply.bytes(reply.one<caller::Change>() == 0 ? 0 : object.before.size()));
    return run;
  } catch (const std::out_of_range&) {
    restart();
    return {};
  }
}

std::optional<double> Caller::time(size_t entry, const ir::CallMemory& memory, uint64_t work) {
  if (submit(request_on(caller::Request::time, entry, memory, 0), 4 * work) != End::returned) return std::nullopt;
  double seconds = 0;
  server_->reply().copy(reinterpret_cast<char*>(&seconds), sizeof seconds);
  return seconds;
}

}  // namespace convfuzz
