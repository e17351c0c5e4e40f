#pragma once
#include <cstddef>

#include "toolchains/programs/caller/messages.hpp"

// What the parts of the caller share. It uses no C++ library, so that the C compiler links it, and quickly.
namespace convfuzz::caller {

/// Calls an entry of the module, and survives its faults.
End call_entry(const Request& request, uint64_t frame);
/// Ends the call that is under way.
[[noreturn]] void end_call(End end);
/// Appends to the reply.
void put(const void* bytes, size_t size);
/// Zeroed pages at a fixed address.
void map_at(uint64_t address, uint64_t size);

End explore(const Request& request, const char* rest);

inline char* at(uint64_t address) { return reinterpret_cast<char*>(address); }  // NOLINT(performance-no-int-to-ptr)
constexpr uint64_t round_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace convfuzz::caller
