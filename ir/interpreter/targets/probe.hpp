#pragma once
#include "ir/interpreter/machine.hpp"
#include "ir/interpreter/processor.hpp"

namespace convfuzz::ir::machine {

/// A call of a pure target intrinsic, ready to be run by the processor.
class ProbedCall {
 public:
  /// Throws Stop when the intrinsic is not pure, or cannot be compiled.
  explicit ProbedCall(const Inputs& in);

  /// Whether an operand is a constant within the probe.
  bool is_built_in(size_t operand) const { return built_in_[operand]; }
  /// The result for the bits of these operands, whatever is known of them. A lane in which the answers differ is
  /// unknown.
  Lanes run(std::span<const Lanes> operands) const;

  /// Which lanes of the result may depend on some unknown operands. The key says which, and what the masks are.
  std::map<std::vector<Bits>, std::vector<bool>> dependents;

 private:
  /// An operand or a member of the result, in the probe's memory. A lane of one bit takes a byte there.
  struct Part {
    Type type;
    size_t cells;
    size_t offset;

    size_t lane_bytes() const { return static_cast<size_t>(type.bits + 7) / 8; }
    size_t end() const { return offset + cells * lane_bytes(); }
  };

  void add_part(std::vector<Part>& parts, Type type, const Shape& shape) const;
  std::string module_text(const Function& caller, const std::string& declaration) const;

  const Instruction& call_;
  std::vector<Part> operands_;
  std::vector<Part> results_;
  std::vector<bool> built_in_;
  Processor::Probe probe_;
};

}  // namespace convfuzz::ir::machine
