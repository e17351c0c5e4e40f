#pragma once
#include "ir/interpreter/processor.hpp"
#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// The words to put before a program to run it on one CPU: none for this machine's own.
using CpuWords = std::vector<std::string>;

/// A processor that runs probes for the target of `configuration` on each of `cpus`.
///
/// The compiler under test must not be its own judge, so each probe is compiled by two of `compilers`, and only what
/// both give counts. Where just one can compile it, the other opinion is that one's `-O0`. A script is asked only when
/// no real `llc` can, since it may change the code. With no `compilers`, they are those that are installed or chosen.
/// Making one costs nothing: all work is done when it is first asked, and is kept for the whole process.
std::shared_ptr<ir::Processor> make_processor(const Configuration& configuration, std::vector<CpuWords> cpus,
                                              std::vector<Toolchain> compilers = {});

}  // namespace convfuzz
