#pragma once
#include "minimizer/shrink_ir.hpp"
#include "toolchains/examine/thread_pool.hpp"

namespace convfuzz {

/// Asks an interestingness script, as llvm-reduce does: it gets the path of a candidate, and exits 0 to keep it.
class ScriptOracle : public Oracle {
 public:
  /// Like llvm-reduce, it shows the script only IR that `verifier` accepts.
  ScriptOracle(ThreadPool& pool, const fs::path& script, const Toolchain& verifier, Limits limits);

  std::optional<size_t> first_failing(std::span<const ir::Code> modules) override;
  size_t width() const override { return pool_.size(); }
  bool exhausted() const override;
  int attempts() const { return attempts_; }

  std::function<void(const ir::Code& best)> on_progress;

 private:
  ThreadPool& pool_;
  fs::path script_;
  const Toolchain& verifier_;
  Limits limits_;
  Scratch scratch_;
  int attempts_ = 0;
};

}  // namespace convfuzz
