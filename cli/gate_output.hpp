#pragma once
#include "gate/result.hpp"

namespace convfuzz::cli {

Json gate_json(const GateResult& result);
/// With colours where it is `for_terminal` and that takes them.
std::string gate_text(const GateResult& result, bool for_terminal);
std::string gate_markdown(const GateResult& result);
std::string gate_junit(const GateResult& result);

}  // namespace convfuzz::cli
