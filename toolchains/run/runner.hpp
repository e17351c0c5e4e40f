#pragma once
#include <memory>

#include "toolchains/process/server.hpp"
#include "toolchains/run/link.hpp"
#include "toolchains/run/loader.hpp"

namespace convfuzz {

/// A warm process that runs kernels for one CPU.
class Runner {
 public:
  explicit Runner(const Launcher& launcher);
  /// Calls the harness's function; one without buffers is a `main`, and is right when it returns 0.
  Execution execute(std::string_view object, const ir::Harness& harness, Limits limits);
  /// The bytes that the last call left in the buffers of which something is expected.
  std::string outputs() const { return server_ ? server_->reply() : ""; }
  /// The seconds that the call takes when it is made again and again. Nothing if it does not always return.
  std::optional<double> time(std::string_view object, const ir::Harness& harness, Limits limits);

 private:
  void start();
  /// What the function returned, or why it did not.
  std::variant<int, Execution> call(std::string_view object, const ir::Harness& harness, Limits limits, bool timed);

  Command command_;
  std::unique_ptr<Server> server_;
  Symbols symbols_;
  int64_t kernels_ = 0;
};

}  // namespace convfuzz
