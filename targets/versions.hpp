#pragma once
#include "ir/model/instruction.hpp"

// The first LLVM that compiles each thing that convfuzz emits. Those of CPUs and features are in their own tables.
namespace convfuzz {

constexpr int kOldestLlvm = 6;
/// The tiny code model exists, and the C API numbers the models as it does today.
constexpr int kCodeModelsSince = 8;
/// A build without assertions counts DAG combines.
constexpr int kCountsCombinesSince = 22;
/// `opt` takes `-passes=` for every pass, and prints its pipeline.
constexpr int kNamedPassesSince = 14;
/// Both back ends take most operations on bfloat.
constexpr int kUsableBfloatSince = 17;

/// An older one would silently call an external function for an intrinsic. These throw std::logic_error for one that
/// the table lacks.
int first_llvm(ir::Op op);
int first_llvm(const ir::Instruction& instruction);
/// Nothing for one that the table lacks.
std::optional<int> known_first_llvm(ir::Op op);
int first_llvm(ir::Type type);
int first_llvm(ir::Attr attribute);

}  // namespace convfuzz
