#pragma once
#include <memory>

#include "ir/harness.hpp"
#include "targets/configuration.hpp"
#include "toolchains/loader.hpp"
#include "toolchains/server.hpp"

namespace convfuzz {

/// What happened when compiled code ran.
struct Execution {
  enum class Result { right, wrong, not_run };
  Result result = Result::not_run;
  std::string reason;    ///< How it was wrong, or why it did not run.
  bool faulted = false;  ///< It touched memory that it must not.
};

/// "x86_64" or "aarch64", as `uname`, qemu and cross compilers spell it.
const char* gnu_name(Arch arch);
/// The qemu command for the configuration's CPU, without a path.
std::vector<std::string> emulator_command(const Configuration& configuration);
/// The words to put before a program so that it runs on the configuration's CPU: none natively, else qemu's.
/// Nothing when this machine has no way to.
std::optional<std::vector<std::string>> launcher(const Configuration& configuration);
/// The C compiler that links for an architecture on this machine.
std::string linker_name(Arch arch);

/// Links an object that has a `main` with the stock C compiler, and runs it in a fresh process.
Execution execute_stock(std::string_view object, const Configuration& configuration, Limits limits);

/// A warm process that runs kernels for one CPU.
class Runner {
 public:
  Runner(const std::vector<std::string>& launcher, Arch arch);
  /// Calls the harness's function; one without buffers is a `main`, and is right when it returns 0.
  Execution execute(std::string_view object, const ir::Harness& harness, Limits limits);

 private:
  void start();

  Command command_;
  std::unique_ptr<Server> server_;
  Symbols symbols_;
  int64_t kernels_ = 0;
};

}  // namespace convfuzz
