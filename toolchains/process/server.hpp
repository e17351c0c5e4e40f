#pragma once
#include "toolchains/process/watchdog.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {

/// A child that serves jobs by the protocol: a worker or a runner.
class Server {
 public:
  /// `hits` becomes its descriptor for coverage.
  Server(const Command& command, const MemoryFile& hits);

  void submit(std::string_view request);
  /// Nothing once the child is gone, or when it says nothing for `seconds`. Throws Interrupted.
  std::optional<protocol::Message> receive(double seconds = 60);
  int socket() const { return sockets_.first.number(); }
  std::string reply() const { return reply_.content(); }
  std::string log() const { return log_.content(); }
  Child& child() { return child_; }

 private:
  std::pair<Descriptor, Descriptor> sockets_ = socket_pair();
  MemoryFile log_;
  MemoryFile request_;
  MemoryFile reply_;
  Child child_;
};

}  // namespace convfuzz
