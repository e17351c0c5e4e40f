#pragma once
#include "toolchains/calls/difference.hpp"
#include "toolchains/calls/suite.hpp"

namespace convfuzz {

/// What one build did on one call, and how that is known.
struct CallEvidence {
  enum class Kind {
    agrees,
    shows_nothing,  ///< The call is undefined after all, or its results may be anything.
    proven_wrong,
    wrong,      ///< The interpreter cannot tell, and other compilations agree against this one.
    undecided,  ///< Compilations differ, and nothing can tell which is right.
    not_run,
  };
  Kind kind = Kind::agrees;
  caller::End end = caller::End::returned;
  std::string doubt;    ///< Why the interpreter cannot tell.
  std::string witness;  ///< What gives the expected results.
  /// For a wrong result, the bytes of each object that a right build gives, and the bits of them that show it.
  std::vector<std::string> expected{};
  std::vector<std::string> checked{};
};

/// Weighs what one toolchain's build of `own` does on the calls. When it differs from the instrumented copy, the
/// interpreter is asked about that one call. What that leaves open is held to the leeway of the call, and then to
/// other compilations: those of the `others` and the unoptimized ones.
class CallWeigher {
 public:
  CallWeigher(const WholeCalls& whole, const CallSubject& own, const Toolchain& toolchain,
              std::span<const Toolchain> others, Limits limits)
      : whole_(whole), own_(own), toolchain_(toolchain), others_(others), limits_(limits) {}

  CallEvidence weigh(const MadeCall& call, const Replayed& run);

 private:
  /// Another compilation, which is built when it is first asked.
  struct Opinion {
    const Toolchain* toolchain;
    const CallSubject* subject;
    bool is_unoptimized;
    std::optional<std::unique_ptr<Caller>> caller;
  };

  /// Adds runs with noise to `leeway` until it allows the lanes or no more are worth making.
  bool is_within(Leeway& leeway, int& samples, const MadeCall& call, const Replayed& run, std::vector<LaneAt>& lanes,
                 int most);
  Caller* caller_of(Opinion& opinion);
  void ask_others(const MadeCall& call, const Replayed& run, const Leeway& leeway, CallEvidence& evidence);

  const WholeCalls& whole_;
  const CallSubject& own_;
  const Toolchain& toolchain_;
  std::span<const Toolchain> others_;
  Limits limits_;
  std::unique_ptr<Caller> noisy_;
  std::vector<Opinion> opinions_;
};

}  // namespace convfuzz
