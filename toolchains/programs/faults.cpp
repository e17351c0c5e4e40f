// An object that is linked into each program that convfuzz runs.
#include "toolchains/programs/faults.hpp"

#include <unistd.h>

#include <cstdlib>

namespace {

/// An exit status keeps only the low 8 bits of what `main` returns.
void keep_failure(int status, void* /*unused*/) {
  if (status != 0 && status % 256 == 0) _exit(1);
}

__attribute__((constructor(101))) void watch_for_faults() {
  convfuzz::faults::watch();
  on_exit(keep_failure, nullptr);
}

}  // namespace
