#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <redgrid/config.hpp>
#include <redgrid/reply.hpp>

#include "connection/buffer.hpp"
#include "connection/endpoint.hpp"

namespace redgrid::detail {

/// What a server says of itself when greeted.
struct ServerInfo {
  bool master = true;
  bool clustered = false;
  bool sentinel = false;
  int major_version = 0;
};

/// Reads the reply to HELLO.
ServerInfo read_hello(const Reply& reply);

/// The opening of a connection: login, name and database. It does no I/O.
class Greeting {
 public:
  /// Writes the commands to `out`.
  Greeting(const Config& config, Endpoint::Role role, const Credentials& login, WriteBuffer& out);

  /// Takes the next reply; true after the last. Throws the refusal, without any secret.
  bool accept(const Reply& reply);

  [[nodiscard]] const ServerInfo& server() const noexcept { return server_; }

 private:
  enum class Step { auth, hello, setup };

  std::vector<Step> steps_;
  std::size_t answered_ = 0;
  ServerInfo server_;
};

}  // namespace redgrid::detail
