#include "toolchains/process/server.hpp"

#include <sys/socket.h>

#include "support/interrupt.hpp"

namespace convfuzz {

Server::Server(const Command& command, const MemoryFile& hits)
    : child_(command, {sockets_.second.number(), log_.number(), log_.number(), request_.number(), reply_.number(),
                       hits.number()}) {
  sockets_.second = {};
}

void Server::submit(std::string_view request) {
  log_.assign({});
  request_.assign(request);
  const protocol::Message job{protocol::Message::job, 0};
  send(socket(), &job, sizeof job, MSG_NOSIGNAL);  // A dead child shows in `receive`.
}

std::optional<protocol::Message> Server::receive(double seconds) {
  for (const double end = now() + seconds; !readable(socket(), 0.05);) {
    throw_if_stopped();
    if (now() > end) return std::nullopt;
  }
  protocol::Message message{};
  if (recv(socket(), &message, sizeof message, 0) != sizeof message) return std::nullopt;
  return message;
}

}  // namespace convfuzz
