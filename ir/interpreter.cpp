#include "ir/interpreter.hpp"

#include "ir/machine/machine.hpp"

namespace convfuzz::ir {

Interpretation interpret_main(std::string_view module, int vscale) {
  const Module parsed = parse_module(module);
  machine::Machine usual(parsed, vscale, false);
  Interpretation first = machine::attempt([&] { return machine::run_main(parsed, usual); });
  first.work = usual.spent();
  if (first.status != Interpretation::Status::returned || !usual.chose_freely()) return first;
  machine::Machine contrary(parsed, vscale, true);
  Interpretation second = machine::attempt([&] { return machine::run_main(parsed, contrary); });
  second.work = first.work;
  if (second.status != Interpretation::Status::returned || second.exit_code == first.exit_code) return second;
  return {Interpretation::Status::undefined, 0,
          "the result depends on addresses, or on the lanes of a partial reduction"};
}

}  // namespace convfuzz::ir
