#pragma once
#include <memory>

#include "toolchains/compile/hit_log.hpp"
#include "toolchains/compile/stock.hpp"
#include "toolchains/process/server.hpp"

namespace convfuzz {

/// A stock `llc` or `opt` that is loaded once, and forked for each run. It takes any flag, and needs no libLLVM.
class ForkServer {
 public:
  ForkServer(const fs::path& tool, const CoverageFiles& coverage, const HitLog& hits);

  /// False when the tool does not load the server, as one that is linked with no shared C library does not.
  bool start();
  /// It takes from `job` what to watch and what to disable.
  Exit run(const std::vector<std::string>& flags, std::string_view input, const Job& job, Limits limits);

 private:
  int await(protocol::Message::Kind kind);

  Command command_;
  const HitLog& hits_;
  std::unique_ptr<Server> server_;
};

}  // namespace convfuzz
