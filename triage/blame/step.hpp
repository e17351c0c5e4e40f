#pragma once
#include "triage/blame/failure.hpp"

// Which step of a compile goes wrong.
namespace convfuzz {

struct GuiltyPass {
  std::string name;                   ///< As this LLVM calls it. Empty when it is not known.
  std::vector<std::string> switches;  ///< Flags of `llc` that may turn it off.
};

/// `confirmed` is what stock tools did with the kernel. `of_suspect` is as a Culprit has it.
GuiltyPass find_guilty_pass(const Failure& failure, const Outcome& confirmed, const std::string& of_suspect);

/// The step of `llc` with which a kernel first fails: a DAG combine, or else a pass.
struct FirstBadStep {
  std::optional<int> dag_combine;  ///< Counted from 0.
  std::string pass;                ///< Empty when it has not been looked for.
  /// Flags that stop `llc`'s optional steps. One is empty where LLVM has none.
  struct Stops {
    std::string after;
    std::string before;
  };
  Stops of_program;
  Stops of_kernel_alone;        ///< The passes over a harness have numbers too.
  std::string after_selection;  ///< Stops them as soon as instructions are selected.
};
FirstBadStep find_first_bad_step(const Failure& failure);
/// The flag that allows only the first `count` DAG combines.
std::string first_dag_combines(int count);

/// The pass in which a block runs, if that follows instruction selection and bisection cannot skip it. `place` is as a
/// Job's `disabled`.
std::string unskippable_pass_at(const Failure& failure, const FirstBadStep& step, const std::string& place);

}  // namespace convfuzz
