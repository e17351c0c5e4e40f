#pragma once
#include "corpus/store/finding.hpp"
#include "generator/source.hpp"
#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// A failure that a worker has shown, and that stock tools have yet to confirm.
struct Incident {
  Kernel kernel;  ///< It has a harness only for a wrong result.
  const Toolchain* toolchain = nullptr;
  Outcome outcome;
  Traits traits;
  std::string source;                           ///< The name of the source that it came from, if that is known.
  std::function<std::vector<Draft>()> simpler;  ///< See Draft.
  bool is_beside_focus = false;                 ///< The campaign is aimed at code that has no part in it.
};

/// How a failure looks before it is investigated. Only failures that look alike are ever taken for one another.
struct Appearance {
  Arch arch;
  std::string version;  ///< The label of the toolchain.
  Signature signature;

  auto operator<=>(const Appearance&) const = default;
};

inline Appearance appearance_of(const Incident& incident) {
  return {incident.kernel.configuration.arch(), incident.toolchain->label, incident.outcome.signature()};
}

/// What an investigation came to.
struct Conclusion {
  enum class Kind {
    found,      ///< A new finding.
    known,      ///< It belongs to a finding that the store had.
    put_off,    ///< It resisted shrinking for as long as this attempt may take.
    doubtful,   ///< Stock tools failed on it, but not again, or without the proof that a finding needs.
    dismissed,  ///< Stock tools handle it.
  };

  Kind kind = Kind::dismissed;
  std::string finding;
  double worth = 0;                  ///< Of a new finding: about 1 for a crash on a real CPU.
  std::optional<Traits> smallest;    ///< Those of the shrunk kernel.
  std::vector<Incident> bystanders;  ///< Failures with other messages that shrinking has met.
};

/// The experiments that the triage queue asks for.
class Examiner {
 public:
  virtual ~Examiner() = default;
  /// What a kernel that another job has left does here. Nothing when it does not fail.
  virtual std::optional<Incident> screen(const Kernel& kernel) = 0;
  /// Whether the old toolchain of a gate fails on it too.
  virtual bool fails_on_baseline(const Incident& incident) = 0;
  /// Makes it smaller in a few compiles, and away from the traits that are `known` if it can. Nothing for a compile
  /// that was only large, and ends.
  virtual std::optional<Incident> reduce(const Incident& incident, const std::function<bool(const Traits&)>& known) = 0;
  /// Confirms, minimizes, blames and stores it. Each attempt, from 0, may take longer than the one before.
  virtual Conclusion investigate(const Incident& incident, int attempt) = 0;
};

}  // namespace convfuzz
