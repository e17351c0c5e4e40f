#pragma once
#include <memory>
#include <set>

#include "toolchains/intrinsics/protocol.hpp"
#include "toolchains/process/process.hpp"

namespace convfuzz {

/// The object file of a probe. Each is made once, so its address tells it from the others.
using ProbeObject = std::shared_ptr<const std::string>;

/// A warm process that runs probes on one CPU. A call takes microseconds, where a Runner would load its code anew.
class Prober {
 public:
  /// The calling thread's own, since a child dies with the thread that started it. `command` ends in the program.
  static Prober& of_this_thread(const std::vector<std::string>& command);

  /// Nothing when this CPU cannot run it. Throws MachineError when the process fails for another reason.
  std::optional<std::string> call(const ProbeObject& object, std::string_view operands, size_t size);

 private:
  void start();
  /// Where its entry is, unless it cannot be loaded.
  std::optional<uint32_t> load(const ProbeObject& object);
  /// Nothing when the process has ended.
  std::optional<std::string> exchange(probing::Request request, std::string_view payload);
  std::optional<std::string> receive(size_t size);

  Command command_;
  Descriptor socket_;
  std::unique_ptr<Child> child_;
  uint64_t address_ = 0;
  uint32_t used_ = 0;
  std::map<ProbeObject, uint32_t> entries_;  ///< In the present process.
  std::set<ProbeObject> refused_;
};

}  // namespace convfuzz
