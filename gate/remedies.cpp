#include "gate/remedies.hpp"

namespace convfuzz {

const char* remedy_for(NotRun::Reason reason) {
  using enum NotRun::Reason;
  switch (reason) {
    case not_asked: return "add --run";
    case lacks_instruction: return "gate it on a runner that has the instructions";
    case other_system: return "compile it for Linux, as with `-- -mtriple=x86_64-linux-gnu`";
    case float16_helpers: return "name a CPU that converts these floats itself, as with `-- -mcpu=haswell`";
    case no_float_registers: return "name a CPU and features with floating-point registers";
    case too_large: return "gate a smaller layer, or use a runner of its own architecture";
    case no_exact_inputs: return "gate a layer with a shorter reduction";
    case time_limit: return "give a longer --timeout";
    case memory_limit: return "give more --memory";
    case stack_limit: return "raise `ulimit -s`";
    case missing_symbol:
    case relocation: return "define in the file what it needs beyond the C library";
    case no_object: return "mend what keeps llc from writing an object, such as a flag";
    case other_width: return "name an emulated CPU of the SVE width that it is compiled for";
    case no_linker: return "install a C compiler for its architecture";
    case no_emulator:
    case emulator_failed: return "install a qemu-user that knows its CPU";
    case no_runner: return "install g++ for its architecture, and build convfuzz again";
    default: return "state the arguments in a comment of the file, such as `; CALL: @kernel %n=64`";
  }
}

const char* remedy_for(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::flag: return "use flags that both sides take";
    case Obstacle::target:
      return "name a CPU that both sides know with `-- -mcpu=...`, or give each side its own dump with "
             "`--from-inputs DIR --to-inputs DIR`";
    case Obstacle::unblamed: return "check that main returns 0 when the result is right";
    case Obstacle::undecided:
      return "state small, valid arguments in a comment of the file, such as `; CALL: @kernel %n=64`";
    case Obstacle::none:
    case Obstacle::syntax:
    case Obstacle::diagnostic: break;
  }
  return "give each side its own dump with `--from-inputs DIR --to-inputs DIR`";
}

}  // namespace convfuzz
