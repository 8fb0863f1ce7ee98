#include "executor/server_meters.hpp"

#include <algorithm>
#include <set>

#include <redgrid/metrics.hpp>

namespace redgrid::detail {
namespace {

using Type = ConnectionEvent::Type;

bool overlap(const Shard& one, const Shard& other) {
  return one.first_slot <= other.last_slot && other.first_slot <= one.last_slot;
}

bool is_master(const std::vector<Shard>& shards, const Address& server) {
  return std::ranges::contains(shards, server, &Shard::master);
}

}  // namespace

void ServerMeters::add(Node& node, const std::optional<Endpoint>& endpoint) {
  const std::scoped_lock lock(mutex_);
  servers_.emplace(endpoint, Server{&node});
}

void ServerMeters::note_state(const Endpoint& endpoint, const Error* failure) {
  const Type type = failure == nullptr ? Type::connected : Type::disconnected;
  const std::scoped_lock lock(mutex_);
  Server& server = servers_.at(endpoint);
  if (server.state && server.state->type == type) return;
  if (failure == nullptr && std::exchange(server.was_connected, true)) ++reconnects_;
  server.state = {type, endpoint.address.to_string(), failure == nullptr ? "" : failure->what()};
  listeners.tell(*server.state, 0);
}

// Slots that move from or to a server that is a master both before and after are only resharded.
void ServerMeters::note_layout(const Layout& layout) {
  const std::scoped_lock lock(mutex_);
  std::vector<Shard> known = layout.shards;
  std::set<Address> replaced;
  for (const Shard& old : shards_) {
    const auto takes_over = [&old](const Shard& shard) { return overlap(shard, old); };
    if (std::ranges::none_of(layout.shards, takes_over)) known.push_back(old);
    if (is_master(layout.shards, old.master)) continue;
    const auto promoted = std::ranges::find_if(layout.shards, [&](const Shard& shard) {
      return takes_over(shard) && !is_master(shards_, shard.master);
    });
    if (promoted == layout.shards.end() || !replaced.insert(old.master).second) continue;
    ++failovers_;
    listeners.tell({Type::failover, promoted->master.to_string(), old.master.to_string()}, 0);
  }
  shards_ = std::move(known);
}

void ServerMeters::welcome(const Audience<ConnectionEvent>::Member& listener) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [endpoint, server] : servers_) {
    if (server.state && !server.node->retired()) listener->push(*server.state, 0);
  }
  listeners.add(listener);
}

std::vector<std::pair<Address, Node*>> ServerMeters::masters() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<Address, Node*>> found;
  for (const auto& [endpoint, server] : servers_) {
    if (endpoint && endpoint->role == Endpoint::Role::master && !server.node->retired()) {
      found.emplace_back(endpoint->address, server.node);
    }
  }
  return found;
}

void ServerMeters::report(Metrics& metrics) const {
  const std::scoped_lock lock(mutex_);
  metrics.reconnects = reconnects_;
  metrics.failovers = failovers_;
  for (const auto& [endpoint, server] : servers_) {
    Lane& lane = server.node->main();
    const Request::Load backlog = lane.backlog();
    metrics.backlog += backlog.calls;
    metrics.backlog_bytes += backlog.bytes;
    if (!endpoint || server.node->retired()) continue;
    metrics.servers.push_back({endpoint->address.to_string(),
                               endpoint->role == Endpoint::Role::replica, lane.connected()});
  }
}

}  // namespace redgrid::detail
