#pragma once
#include "toolchains/verdict/verdict.hpp"

// What a user can do about an input on which the gate could not do its job.
namespace convfuzz {

const char* remedy_for(NotRun::Reason reason);
const char* remedy_for(Obstacle obstacle);

constexpr const char* kNameTheCpu = "it names no CPU, so give one after the files, as in `-- -mcpu=haswell`";

}  // namespace convfuzz
