#pragma once
#include "toolchains/verdict/verdict.hpp"

// What becomes of a suspected failure. `fuzz`, `gate` and `minimize` all go by this one policy.
namespace convfuzz {

/// The experiments that the policy may ask for, on one kernel and the toolchain that it seems to fail on.
class Inquiry {
 public:
  struct Trial {
    Outcome outcome;
    bool others_stay_right = true;  ///< Every version that is right on the input is right on this too.
  };

  virtual ~Inquiry() = default;
  /// The input under stock tools, with the whole timeout.
  virtual Outcome try_input() = 0;
  /// Shrinks the input afresh, keeping this failure. The versions that are right on it are asked at each step: the
  /// nearest two, or `all`. False when it was put off as too hard.
  virtual bool shrink(const Outcome& failure, bool all) = 0;
  /// Whether the result adds nothing to what is stored.
  virtual bool is_known() = 0;
  /// The result under stock tools, with the whole timeout.
  virtual Trial try_result() = 0;
  /// Takes the result of the stage before, and at last the input. False when the result is the input.
  virtual bool fall_back() = 0;
  /// From now on a compile must last this many times as long to be taken for endless.
  virtual void be_more_patient(double factor) = 0;
  /// From now on a compile must be in this pass when it is stopped, to be taken for the same hang.
  virtual void keep_pass(const std::string& pass) = 0;
};

struct Rules {
  bool is_confirmed = false;  ///< The suspicion is what stock tools did with the whole timeout.
  bool needs_proof = false;   ///< A wrong result counts only when the interpreter vouches for the program.
};

struct Ruling {
  enum class Kind {
    finding,      ///< The last result that was tried is the reproducer.
    known,        ///< It shrinks to something that is stored.
    resisted,     ///< Shrinking was put off.
    no_failure,   ///< Stock tools handle the input.
    unconfirmed,  ///< They failed once, and now fail on neither the input nor any result.
    unblamed,     ///< The result is wrong, without the evidence that the rules ask for.
  };

  Kind kind;
  Outcome outcome;  ///< On the reproducer for a finding, and otherwise on the input.
};

Ruling decide(Inquiry& inquiry, const Outcome& suspicion, Rules rules);

}  // namespace convfuzz
