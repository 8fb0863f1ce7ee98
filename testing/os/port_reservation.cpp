#include "os/port_reservation.hpp"

#include <limits>
#include <stdexcept>

namespace redgrid::testing::detail {

PortReservation::PortReservation(bool with_cluster_bus) {
  constexpr int bus_offset = 10000;
  constexpr int attempts = 1000;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    sockets_.clear();
    sockets_.push_back(Socket::bind(0));
    if (!with_cluster_bus) return;

    const int bus_port = port() + bus_offset;
    if (bus_port > std::numeric_limits<std::uint16_t>::max()) continue;
    sockets_.push_back(Socket::bind(static_cast<std::uint16_t>(bus_port)));
    if (sockets_.back()) return;
  }
  throw std::runtime_error("found no free pair of ports for a cluster node");
}

void PortReservation::share(bool shared) const {
  for (const Socket& socket : sockets_) socket.reuse_address(shared);
}

}  // namespace redgrid::testing::detail
