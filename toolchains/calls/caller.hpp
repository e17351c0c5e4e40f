#pragma once
#include <variant>

#include "ir/whole/call.hpp"
#include "toolchains/compile/stock.hpp"
#include "toolchains/process/server.hpp"
#include "toolchains/programs/caller/messages.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz {

/// A module with a table of entries, compiled by stock tools and linked with the program that calls them.
class CallerProgram {
 public:
  /// An outcome that is not `ok`, or that says why the code cannot run, when there is no program.
  static std::variant<std::shared_ptr<const CallerProgram>, Outcome> build(const Toolchain& toolchain,
                                                                           const Kernel& kernel, Limits limits);

  fs::path path() const { return scratch_ / "caller"; }
  bool is_misread_by_qemu = false;

 private:
  Scratch scratch_;
};

/// What an instrumented module did on memory that was made up as it went.
struct Explored {
  caller::End end = caller::End::died;
  uint64_t work = 0;
  std::string rounds;  ///< As ir::Coverage takes them.
  std::vector<caller::Test> tests;
  std::vector<caller::Input> inputs;
  ir::CallMemory memory;  ///< When it returned.

  bool returned() const { return end == caller::End::returned; }
};

/// What a module did on given memory.
struct Replayed {
  caller::End end = caller::End::died;
  std::vector<std::string> changed;  ///< For each object its bytes, or nothing when it is as it was.

  bool returned() const { return end == caller::End::returned; }
  const std::string& bytes(const ir::CallMemory& memory, size_t index) const {
    return changed[index].empty() ? memory[index].before : changed[index];
  }
};

/// For people: "touches memory outside its buffers".
const char* describe(caller::End end);

/// A confined process of such a program. It is started again when it dies. Its members throw MachineError.
class Caller {
 public:
  Caller(std::shared_ptr<const CallerProgram> program, const Launcher& where, Limits limits);

  /// `plan` is a caller::Exploration and what follows it.
  Explored explore(size_t entry, std::string_view plan);
  /// `work` is that of the call's exploration, and says how long it may take.
  Replayed replay(size_t entry, const ir::CallMemory& memory, uint64_t work, uint8_t fill = 0);
  /// The seconds that the call takes when it is made again and again. Nothing if it does not always return.
  std::optional<double> time(size_t entry, const ir::CallMemory& memory, uint64_t work);
  /// The next call is the first of a process.
  void restart() { server_.reset(); }

 private:
  caller::End submit(std::string_view request, uint64_t work);

  std::shared_ptr<const CallerProgram> program_;
  Launcher where_;
  Limits limits_;
  std::unique_ptr<Server> server_;
};

}  // namespace convfuzz
