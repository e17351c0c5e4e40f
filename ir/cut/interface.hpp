#pragma once
#include "ir/edit/edit.hpp"

// Makes a kernel safe to edit and to call from a generated `main`.
namespace convfuzz::ir {

enum class Ranges { dropped, kept };

/// Drops the promises that most edits would make false, such as `readnone` or `!range`. The interpreter would then
/// refuse those edits.
void drop_promises(Module& module, Ranges ranges);

/// Those attributes that say how a value is passed, and so must be the same on a call and on its callee.
Attributes how_passed(Attributes attributes);

/// Whether every calling convention passes it in a way that is in daily use.
bool is_everyday(Type type);

/// `type` with lanes of 8, 16, 32 or 64 bits.
Type storage_type(Type type);
/// The type in which a harness keeps a parameter or a result: the same, but for a scalar of an odd width.
inline Type held_as(Type type) {
  return type.is_integer() && !type.is_vector() && type.bits < 64 ? storage_type(type) : type;
}

/// Passes all but everyday types through memory, in whole bytes. Otherwise a reproducer would drift to the bugs that
/// calling conventions have with odd vectors. The parameters keep their places, and one may be added for the result.
/// `outputs` are those that only receive one store. False when a type cannot be passed at all.
bool use_plain_interface(Function& kernel, const Names& outputs, bool opaque_pointers);

}  // namespace convfuzz::ir
