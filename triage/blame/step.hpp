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
  // Flags that stop `llc`'s optional steps after it, and before it. Either is empty where LLVM has none.
  std::string with;
  std::string without;
};
FirstBadStep find_first_bad_step(const Failure& failure);
/// The flag that allows only the first `count` DAG combines.
std::string first_dag_combines(int count);

/// The pass in which a block runs, if that follows instruction selection and bisection cannot skip it. `place` is as a
/// Job's `disabled`.
std::string unskippable_pass_at(const Failure& failure, const std::string& place);

}  // namespace convfuzz
