#pragma once
#include "ir/interpreter/machine.hpp"

// What the intrinsics that touch memory share with the C library.
namespace convfuzz::ir::machine {

/// The bytes at a pointer argument.
std::span<Byte> byte_range(const Inputs& in, size_t pointer, size_t size, bool writes);
Object& object_at(const Inputs& in, size_t pointer);

Lanes run_copy(const Inputs& in);
Lanes run_move(const Inputs& in);
Lanes run_memset(const Inputs& in);
Lanes run_trap(const Inputs& in);

}  // namespace convfuzz::ir::machine
