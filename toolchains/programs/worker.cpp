// convfuzz-worker LIBRARY BLOCKS SEEN IMAGES [LLC_FLAG...]
//
// Loads one libLLVM and warms it up. A fork of it then compiles job after job; when that dies, another is forked.
// BLOCKS, SEEN and IMAGES are as CoverageFiles has them.
//
// convfuzz-worker --as-tool LIBRARY llc|opt [FLAG...]
//
// Does one job as that tool would, for a library that comes without it.
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "toolchains/programs/as_tool.hpp"
#include "toolchains/programs/breakpoints.hpp"
#include "toolchains/programs/channel.hpp"
#include "toolchains/programs/compiler.hpp"
#include "toolchains/programs/crashes.hpp"
#include "toolchains/programs/loaded_code.hpp"

namespace convfuzz::worker {
namespace {

using protocol::Message;

/// Builds LLVM's lazy tables once, so that no fork has to.
void warm_up() {
  constexpr const char* ir = "define <4 x i32> @f(<4 x i32> %a) {\n %b = mul <4 x i32> %a, %a\n ret <4 x i32> %b\n}\n";
  std::string output;
  for (const char* triple : {"x86_64-linux-gnu", "aarch64-linux-gnu"}) {
    compile({triple, "", "", "200", "", "object", "", "", "", ir}, output, nullptr);
  }
}

[[noreturn]] void serve() {
  protocol::tell(Message::ready, getpid());
  std::string output;
  for (;;) {
    const std::string bytes = protocol::await_request();
    Request request;
    std::string_view rest = bytes;
    for (std::string_view& field : request) {
      field = rest.substr(0, &field == &request.back() ? rest.size() - 1 : rest.find('\0'));
      rest.remove_prefix(field.size() + 1);
    }
    if (!request[protocol::kOption].empty()) set_options({"llc", request[protocol::kOption].data()});
    disable_function(request[protocol::kDisabled]);
    watch(request[protocol::kWatch]);
    enter(request[protocol::kPasses].empty() ? Stage::generating : Stage::optimizing);
    const bool compiled = compile(request, output, [] {
      enter(Stage::generating);
      protocol::tell(Message::stage);
    });
    protocol::reply(compiled ? output : "");
    protocol::tell(Message::finished, compiled ? 0 : W_EXITCODE(1, 0));
  }
}

}  // namespace
}  // namespace convfuzz::worker

int main(int argc, char** argv) {
  using namespace convfuzz::worker;
  if (argc < 4) return 125;
  if (std::string_view(argv[1]) == convfuzz::protocol::kAsTool) {
    load_library(argv[2]);
    // LLVM's destructors must not run after those of what still refers to it.
    _exit(act_as_tool({argv + 3, argv + argc}));
  }
  // Giving memory back after each compile only makes the next one fault it in again.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  if (argc < 5) return 125;
  void* library = load_library(argv[1]);
  std::vector<const char*> flags{"llc"};
  flags.insert(flags.end(), argv + 5, argv + argc);
  register_targets();
  set_options(flags);
  handle_crashes();
  if (argv[2][0] != 0) plant_breakpoints(argv[2], argv[3], argv[4], library);
  warm_up();
  for (const pid_t self = getpid();;) {
    follow_shared_map();
    const pid_t server = fork();
    if (server == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != self) return 0;
      serve();
    }
    int status = 0;
    if (server < 0 || waitpid(server, &status, 0) < 0) return 125;
    convfuzz::protocol::tell(Message::died, status);
  }
}
