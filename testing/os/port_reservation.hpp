#pragma once

#include <cstdint>
#include <vector>

#include "os/socket.hpp"

namespace redgrid::testing::detail {

/// Keeps a free loopback port from everyone else, by binding it without listening. The kernel
/// gives a bound port neither to `bind(0)` nor to an outgoing connection.
class PortReservation {
 public:
  /// A cluster node also needs its bus port, at a distance that Redis 6.2 cannot change.
  explicit PortReservation(bool with_cluster_bus = false);

  [[nodiscard]] std::uint16_t port() const { return sockets_.front().local_port(); }

  /// While `open_listener` runs, a socket with SO_REUSEADDR can bind the port.
  template <class Function>
  void lend(Function open_listener) const {
    share(true);
    open_listener();
    share(false);
  }

 private:
  void share(bool shared) const;

  std::vector<Socket> sockets_;
};

}  // namespace redgrid::testing::detail
