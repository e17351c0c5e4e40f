#pragma once
#include "generator/cases/generator.hpp"

namespace convfuzz::gen {

/// Why the fields do not make sense together. What passes may still be refused while it is emitted.
std::optional<std::string> check_fields(const Case& subject);
/// Changes what it must so that `check_fields` is likely to pass: after one field changed, others follow it.
void repair(Case& subject);

/// Whether the schedule's `registers` suit its target and its instructions.
bool has_registers(const Case& subject);

}  // namespace convfuzz::gen
