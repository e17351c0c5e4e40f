#pragma once
#include "kernel/kernel.hpp"

// Ordinary code is what front ends emit every day, and so what users meet bugs in.
namespace convfuzz {

/// It has only i1, integers of 8 to 128 bits by powers of two, the four floats, pointers, and vectors of 2, 4, 8 or
/// more lanes by powers of two. It has no `vector.compress`, and `undef` only where a vector is built from nothing.
bool is_ordinary(const ir::Module& module);
bool is_ordinary(const ir::Instruction& step);
/// A real CPU, with no flag but a level.
bool is_ordinary(const Configuration& configuration);
bool is_ordinary(const Kernel& kernel);

}  // namespace convfuzz
