#pragma once
#include "toolchains/process/watchdog.hpp"
#include "toolchains/verdict/execution.hpp"
#include "toolchains/verdict/symptom.hpp"

namespace convfuzz {

enum class Verdict { ok, crash, fatal, hang, slow, oom, wrong, unsupported };

const char* name(Verdict verdict);
std::optional<Verdict> parse_verdict(std::string_view text);
inline bool is_failure(Verdict verdict) { return verdict != Verdict::ok && verdict != Verdict::unsupported; }

/// Equal for two outcomes that look alike on one architecture.
struct Signature {
  /// Which limit an endless compile meets first depends on the machine, so hang, slow and oom are one.
  enum class Kind { ok, unsupported, fatal, crash, endless, endless_in_opt, wrong };

  Kind kind = Kind::ok;
  std::string detail;  ///< The message of a `fatal`. For a `crash`, with the pass and the place.

  auto operator<=>(const Signature&) const = default;
  /// Whether it says something about the bug by itself.
  bool is_telling() const { return kind == Kind::fatal || kind == Kind::crash; }
  bool is_endless() const { return kind == Kind::endless || kind == Kind::endless_in_opt; }
  bool is_wrong() const { return kind == Kind::wrong; }
  bool is_ok() const { return kind == Kind::ok; }
  /// The DAG node that LLVM could not select, or nothing.
  std::string_view unselected() const;
};

inline bool is_endless(Verdict verdict) {
  return verdict == Verdict::hang || verdict == Verdict::slow || verdict == Verdict::oom;
}

/// Why an input is `unsupported`.
enum class Obstacle {
  none,
  syntax,      ///< The parser or the verifier refused the IR.
  target,      ///< This LLVM lacks a CPU, a feature, an intrinsic, a back end or a tool.
  flag,        ///< It does not take a flag or a pass.
  diagnostic,  ///< It declined the input on purpose, with an error of its own.
  unblamed,    ///< The result was wrong, but nothing shows that LLVM is at fault.
  undecided,   ///< Compilations disagree on a call that convfuzz made, and nothing can tell which is right.
};

/// What one toolchain did with one input.
struct Outcome {
  Verdict verdict = Verdict::ok;
  Symptom symptom;  ///< Its message also says why an input is unsupported, or how a result is wrong.
  Obstacle obstacle = Obstacle::none;
  bool in_opt = false;  ///< It was `opt` that failed, not `llc`.
  Execution execution;
  bool proven = false;  ///< The interpreter vouches that the program is right, and so that the wrong result is LLVM's.
  std::string doubt;    ///< Why it does not.
  std::string witness;  ///< Where the same IR gives the right result.
  double rate = 1;      ///< The share of runs that failed; below 1 is flaky.
  double seconds = 0;
  size_t memory = 0;
  std::string output;
  std::string log;

  bool failed() const { return is_failure(verdict); }
  bool rejected() const { return obstacle == Obstacle::syntax; }
  bool executed() const { return execution.ran(); }
  /// Makes it `unsupported`.
  void decline(Obstacle why, std::string message);
  /// Makes the execution a part of the outcome of the compile.
  void record(const Execution& run);
  Signature signature() const;
  /// Any two crashes are alike, since where one shows depends on the build and on what the heap holds.
  bool fails_like(const Signature& other) const {
    return signature() == other || (verdict == Verdict::crash && other.kind == Signature::Kind::crash);
  }
  /// One line for people: "segmentation fault in llvm::SelectionDAG::Combine".
  std::string summary() const;
};

/// Reads a compiler's exit. Throws MachineError when the machine, and not the compiler, is at fault.
Outcome judge(Exit exit);
/// The CPU time past which a compile of this IR is slow.
double slow_threshold(std::string_view ir);

}  // namespace convfuzz
