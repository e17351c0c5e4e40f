#pragma once
#include "corpus/store/store.hpp"

namespace convfuzz::cli {

/// The part of the page that lists what waits for triage. Empty when nothing does.
std::string waiting_table(const Store& store);

}  // namespace convfuzz::cli
