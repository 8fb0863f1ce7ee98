#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <redgrid/config.hpp>
#include <redgrid/reply.hpp>

#include "connection/buffer.hpp"

namespace redgrid::detail {

/// What a server says of itself when greeted.
struct ServerInfo {
  bool master = true;
  bool clustered = false;
  int major_version = 0;
};

/// The opening of a connection: login, name and database. It does no I/O.
class Greeting {
 public:
  /// Writes the commands to `out`.
  Greeting(const Config& config, WriteBuffer& out);

  /// Takes the next reply; true after the last. Throws the refusal, without any secret.
  bool accept(const Reply& reply);

  [[nodiscard]] const ServerInfo& server() const noexcept { return server_; }

 private:
  enum class Step { auth, hello, select };

  void read_hello(const Reply& reply);

  std::vector<Step> steps_;
  std::size_t answered_ = 0;
  ServerInfo server_;
};

}  // namespace redgrid::detail
