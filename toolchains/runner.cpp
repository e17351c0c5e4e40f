#include "toolchains/runner.hpp"

#include <sys/wait.h>

#include "support/error.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "toolchains/elf.hpp"

namespace convfuzz {
namespace {

using Result = Execution::Result;

// qemu keeps its translation of every kernel, up to hundreds of megabytes.
constexpr int kKernelsOfOneProcess = 300;

Execution lacking_instruction() { return {Result::not_run, "this CPU lacks an instruction that it uses"}; }

Execution read_end(int status, Overrun overrun) {
  if (overrun == Overrun::time) return {Result::wrong, "never returns"};
  if (overrun == Overrun::memory) return {Result::not_run, "it needs too much memory"};
  if (status == 0) return {Result::right};
  if (!WIFSIGNALED(status)) return {Result::wrong, "gives a wrong result"};
  switch (WTERMSIG(status)) {
    case SIGILL: return lacking_instruction();
    case SIGSEGV:
    case SIGBUS: return {Result::wrong, "touches memory outside its buffers", true};
    case SIGFPE:
    case SIGTRAP:
    case SIGABRT: return {Result::wrong, "traps"};
    default: throw MachineError("a kernel was ended from outside");
  }
}

/// Whether the object calls a helper for half or bfloat. Their calling convention differs between LLVM versions and
/// run-time libraries, so a wrong result would prove nothing.
bool calls_float16_helper(std::string_view object) {
  return std::ranges::any_of(std::array{"__extendhf", "__truncsfhf2", "__truncdfhf2", "__truncsfbf2", "__gnu_h2f_ieee"},
                             [&](const char* helper) { return contains(object, helper); });
}

template <class T>
void append_bytes(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

const char* gnu_name(Arch arch) { return arch == Arch::x86 ? "x86_64" : "aarch64"; }

std::vector<std::string> emulator_command(const Configuration& configuration) {
  const Arch arch = configuration.arch();
  // qemu's own default SVE width is 512 bits.
  const char* usual = arch == Arch::x86 ? "max" : "max,sve128=on";
  return {fmt::format("qemu-{}", gnu_name(arch)), "-cpu",
          configuration.qemu_cpu.empty() ? usual : configuration.qemu_cpu};
}

std::optional<std::vector<std::string>> launcher(const Configuration& configuration) {
  const Arch arch = configuration.arch();
  // A missing instruction traps, and that is not held against LLVM. But an x86 CPU from before Haswell would
  // silently run lzcnt and tzcnt as other instructions.
  static const bool traps = host_supports({.cpu = "haswell"});
  const bool native = arch == host_arch() && configuration.qemu_cpu.empty() &&
                      (arch == Arch::x86 ? traps || host_supports(configuration)
                                         : host_supports(configuration) && !has_feature(configuration, "sve"));
  if (native) return std::vector<std::string>{};
  static const std::map<Arch, std::optional<fs::path>> emulators{{Arch::x86, find_program("qemu-x86_64")},
                                                                 {Arch::aarch64, find_program("qemu-aarch64")}};
  const auto& emulator = emulators.at(arch);
  if (!emulator) return std::nullopt;
  std::vector<std::string> words = emulator_command(configuration);
  words[0] = *emulator;
  return words;
}

std::string linker_name(Arch arch) {
  return arch == host_arch() ? "cc" : fmt::format("{}-linux-gnu-gcc", gnu_name(arch));
}

Execution execute_stock(std::string_view object, const Configuration& configuration, Limits limits) {
  auto words = launcher(configuration);
  const std::string linker = linker_name(configuration.arch());
  const auto linker_path = find_program(linker);
  if (!words) return {Result::not_run, "qemu-user is not installed"};
  if (!linker_path) return {Result::not_run, linker + " is not installed"};
  if (!Elf::recognizes(object)) return {Result::not_run, "it is not for Linux"};
  if (calls_float16_helper(object)) return {Result::not_run, "it needs the compiler's helpers for half or bfloat"};
  const Scratch scratch;
  write_file(scratch / "kernel.o", object);
  const Exit linked = run({{*linker_path, "-static", scratch / "kernel.o", "-lm", "-o", scratch / "kernel"}});
  if (contains(linked.log, "undefined reference")) return {Result::not_run, "it needs more than the C library"};
  if (!linked.succeeded()) throw MachineError(fmt::format("{} failed: {}", linker, trim(linked.log)));
  words->push_back(scratch / "kernel");
  const Exit exit = run({*words}, {}, limits);
  if (WIFEXITED(exit.status) && exit.status != 0 && exit.log.starts_with("qemu-")) {
    return {Result::not_run, std::string(trim(exit.log))};
  }
  return read_end(exit.status, exit.overrun);
}

Runner::Runner(const std::vector<std::string>& launcher, Arch arch) : command_{launcher} {
  command_.words.push_back(own_file(fmt::format("convfuzz-runner-{}", gnu_name(arch))));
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

Execution Runner::execute(std::string_view object, const ir::Harness& harness, Limits limits) try {
  if (++kernels_ % kKernelsOfOneProcess == 0) server_.reset();
  if (!server_ && fs::exists(command_.words.back())) start();
  if (symbols_.empty()) return {Result::not_run, "there is no runner for this CPU"};
  if (!Elf::recognizes(object)) return {Result::not_run, "it is not for Linux"};
  const auto image = load_object(object, harness.function, symbols_.at(".image"), symbols_);
  if (!image || harness.buffers.size() > protocol::kMostBuffers)
    return {Result::not_run, "it needs more than the C library"};

  std::string request;
  append_bytes(request, protocol::RunHeader{image->bytes.size(), image->entry, harness.buffers.size()});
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
  if (end->kind == protocol::Message::illegal) return lacking_instruction();

  bool right = !harness.buffers.empty() || end->value == 0;
  const std::string reply = server_->reply();
  std::string_view rest = reply;
  for (const ir::Buffer& buffer : harness.buffers) {
    if (buffer.expected.empty()) continue;
    right = right && ir::as_expected(buffer, rest.substr(0, buffer.bytes.size()));
    rest.remove_prefix(std::min(rest.size(), buffer.bytes.size()));
  }
  return read_end(W_EXITCODE(right ? 0 : 1, 0), Overrun::none);
} catch (...) {
  server_.reset();  // It may be in the middle of a job.
  throw;
}

}  // namespace convfuzz
