#pragma once
#include "ir/calls/places.hpp"
#include "ir/whole/callable.hpp"

// Arguments that the user states in a comment: `; CALL: @kernel %n=64 %params[8]:float=0.5`.
namespace convfuzz::ir {

struct StatedCall {
  size_t line = 0;
  size_t entry = 0;
  Pins pins;
};

/// `frame` is the number of the object that holds the arguments. Throws InputError that names `file` and the line.
std::vector<StatedCall> read_stated_calls(std::string_view text, const std::string& file, const Callable& callable,
                                          uint64_t frame);

/// As the user's file spells it: the model gives a numbered value a name.
std::string written_name(Name name);

/// Such a comment for a function, with its first integer arguments, as an example for people.
std::string example_call(const Function& function);

}  // namespace convfuzz::ir
