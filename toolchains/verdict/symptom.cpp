#include "toolchains/verdict/symptom.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <csignal>
#include <cstring>

#include "support/text.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {
namespace {

constexpr size_t kLongestMessage = 200;

std::string_view after(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

std::string_view before(std::string_view text, std::string_view marker) { return text.substr(0, text.find(marker)); }

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// The function of a stack frame, empty when it has no name, or nothing for another kind of line. The forms are
///   #4 0x7f96 llvm::Foo(int) (/lib/libLLVM.so+0xa7)     from the symbolizer,
///   4  libLLVM.so 0x7f96 llvm::Foo(int) + 54            from LLVM without it, and
///   /lib/libLLVM.so(_ZN4llvm3FooEi+0x36)[0x7f96]        from the C library.
std::optional<std::string> read_frame(std::string_view line) {
  std::string name;
  if (line.ends_with(']') && contains(line, "[0x")) {
    const size_t open = line.rfind('(');
    if (open != std::string_view::npos) name = before(line.substr(open + 1), "+");
    if (name.size() < 1024) name = boost::core::demangle(name.c_str());
  } else {
    const std::string_view index = before(line, " ");
    if (!parse_integer(index.starts_with('#') ? index.substr(1) : index) || !contains(line, " 0x")) return std::nullopt;
    name = before(after(after(line, " 0x"), " "), " + ");
  }
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  if (name.starts_with(anonymous)) name.erase(0, anonymous.size());
  return std::string(trim(before(before(before(name, "("), " /"), " ./")));
}

bool is_signal_plumbing(std::string_view frame) {
  return contains_any(frame, {"PrintStackTrace", "SignalHandler", "__restore_rt", "pthread_kill", "report_fatal_error",
                              "llvm_unreachable_internal", "__assert_", "__libc_message", "__kernel_rt_sigreturn"}) ||
         frame == "gsignal" || frame == "raise" || frame == "abort";
}

bool is_allocator(std::string_view frame) {
  return contains_any(frame,
                      {"malloc", "_free", "cfree", "realloc", "operator new", "operator delete", "unlink_chunk"});
}

/// Drops what names one input and not the bug: value numbers, addresses, types and function names.
std::string generalize(std::string_view message) {
  message = trim(before(before(message, " (in function"), " in function"));
  if (contains(message, " = ")) {
    std::string_view operation = after(message, " = ");
    if (message.starts_with("Cannot select")) {
      operation = before(before(operation, " "), "<");
    } else if (const size_t opcode = operation.find("G_"); opcode != std::string_view::npos) {
      operation = before(operation.substr(opcode), " ");
    }
    return fmt::format("{}: {}", before(message, ":"), operation.substr(0, kLongestMessage));
  }
  std::string general;
  for (const std::string& word : split(message.substr(0, kLongestMessage))) {
    const char first = word[word.starts_with('#') ? 1 : 0];
    const bool number = std::isdigit(static_cast<unsigned char>(first)) != 0 && !contains(word, "-bit");
    general += (general.empty() ? "" : " ") + (number ? "N" : word);
  }
  return general;
}

std::string signal_name(int signal) {
  const char* description = sigdescr_np(signal);
  return description != nullptr ? lower(description) : fmt::format("signal {}", signal);
}

}  // namespace

Symptom read_symptom(std::string_view log, int signal) {
  Symptom symptom;
  size_t depth = 0;
  bool corrupt_heap = false;
  for (std::string_view line : lines(log)) {
    line = trim(line);
    const auto explain = [&](std::string message) {
      if (symptom.message.empty()) symptom.message = std::move(message);
    };
    if (contains(line, "Program arguments:")) continue;
    if (const auto frame = read_frame(line)) {
      ++depth;
      if (!frame->empty() && !is_signal_plumbing(*frame)) symptom.stack.push_back(*frame);
    } else if (contains(line, "LLVM ERROR: ")) {
      symptom.llvm_error = true;
      explain(generalize(after(line, "LLVM ERROR: ")));
    } else if (contains(line, "*** Bad machine code: ")) {
      explain(fmt::format("Bad machine code: {}", before(after(line, "code: "), " ***")));
    } else if (contains(line, "Assertion `")) {
      explain(fmt::format("failed assertion: {}", before(after(line, "Assertion `"), "' failed")));
    } else if (line.starts_with("UNREACHABLE executed")) {
      explain(fmt::format("unreachable executed at {}", line.substr(line.rfind('/') + 1)));
    } else if (contains(line, "Running pass ")) {
      const std::string_view rest = after(line, "Running pass ");
      const std::string_view name = before(rest.substr(rest.empty() ? 0 : 1), rest.substr(0, 1));
      symptom.pass = before(name, "<");
      if (contains(rest, " on function "))
        symptom.function = split(std::string(after(rest, " on function ")) + " ?", "'\"@ ").at(0);
    } else if (line == protocol::kDeepStack) {
      depth = protocol::kMostFrames;
    } else if (contains_any(line, {"free(): ", "malloc(): ", "double free", "corrupted ", "munmap_chunk",
                                   "realloc(): ", "malloc_consolidate"})) {
      corrupt_heap = true;
    }
  }
  if (!symptom.message.empty() || signal == 0) return symptom;
  // LLVM prints at most 256 frames, and only runaway recursion comes near that.
  if (signal == SIGSEGV && depth >= 200) {
    symptom.message = "stack overflow";
    symptom.is_anywhere = true;
  } else if (corrupt_heap || (!symptom.stack.empty() && is_allocator(symptom.stack.front()))) {
    symptom.message = "heap corruption";
    symptom.is_anywhere = true;
  } else {
    symptom.message = signal_name(signal);
  }
  return symptom;
}

std::vector<std::string> common_stack(const std::vector<std::vector<std::string>>& stacks) {
  std::vector<std::string> common;
  for (const auto& stack : stacks) {
    if (common.empty()) {
      common = stack;
    } else if (!stack.empty()) {
      const auto differs = std::mismatch(common.rbegin(), common.rend(), stack.rbegin(), stack.rend()).first;
      common.erase(common.begin(), differs.base());
    }
  }
  return common;
}

}  // namespace convfuzz
