#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <redgrid/events.hpp>

#include "core/audience.hpp"
#include "executor/node.hpp"
#include "topology/topology.hpp"

namespace redgrid {
struct Metrics;
}

namespace redgrid::detail {

/// Follows a client's servers, their shared connections and their failovers. Thread-safe.
class ServerMeters final : public Service {
 public:
  explicit ServerMeters(Engine& /*engine*/) {}

  /// The node must live as long as the engine.
  void add(Node& node, const std::optional<Endpoint>& endpoint);
  /// Notes that a shared connection is up, or with a `failure` that it is not.
  void note_state(const Endpoint& endpoint, const Error* failure);
  void note_layout(const Layout& layout);

  /// Tells a new listener of the present state, before any change.
  void welcome(const Audience<ConnectionEvent>::Member& listener);
  /// The masters that are in use.
  [[nodiscard]] std::vector<std::pair<Address, Node*>> masters() const;
  void report(Metrics& metrics) const;

  Audience<ConnectionEvent> listeners;

 private:
  struct Server {
    Node* node = nullptr;
    std::optional<ConnectionEvent> state{};
    bool was_connected = false;
  };

  mutable std::mutex mutex_;
  /// The one without an endpoint holds the calls that have no server yet.
  std::map<std::optional<Endpoint>, Server> servers_;
  /// The last master that each slot was known to have.
  std::vector<Shard> shards_;
  std::uint64_t reconnects_ = 0;
  std::uint64_t failovers_ = 0;
};

}  // namespace redgrid::detail
