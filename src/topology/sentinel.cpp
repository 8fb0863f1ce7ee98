#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "topology/announcements.hpp"
#include "topology/polled_topology.hpp"

namespace redgrid::detail {
namespace {

class SentinelTopology final : public PolledTopology {
 public:
  SentinelTopology(Engine& engine, Listener& listener)
      : PolledTopology(engine, listener, Endpoint::Role::sentinel) {}

  void close() override {
    PolledTopology::close();
    if (events_) events_->close();
  }

 private:
  void search() override {
    const std::string& name = engine_.config.sentinel.master_name;
    ask_in_turn(
        {{"SENTINEL", "GET-MASTER-ADDR-BY-NAME", name},
         {"SENTINEL", "REPLICAS", name},
         {"SENTINEL", "SENTINELS", name},
         {"SENTINEL", "MASTER", name}},
        [this](const Probe& probe, std::vector<Reply>& answers) { return read(probe, answers); });
  }

  Layout read(const Probe& probe, std::vector<Reply>& answers) {
    const Config& config = engine_.config;
    if (!probe.server().sentinel) {
      throw Error(Errc::invalid_config, "it is not a Sentinel; list the Sentinels' addresses");
    }
    const Reply& named = accepted(answers[0]);
    if (named.is_nil()) {
      throw Error(Errc::invalid_config,
                  "it knows no master called " + in_quotes(config.sentinel.master_name));
    }
    const Address master = read_master(config, named, probe.address());
    check_epoch(answers[3]);

    Shard shard{master, read_healthy(config, answers[1], probe.address())};
    std::erase(shard.replicas, master);  // during a failover it is listed as both
    if (config.sentinel.discover) set_discovered(read_healthy(config, answers[2], probe.address()));
    listen_to(probe.address());
    return {.shards = {std::move(shard)}, .lists_replicas = answers[1].is_list()};
  }

  // A Sentinel that has missed a failover names the old master, which may still take writes. But
  // Sentinels that were set up anew count from the start.
  void check_epoch(const Reply& master) {
    if (!master.is_list()) return;  // an ACL may hide it
    const std::uint64_t epoch = read_epoch(master);
    if (epoch < epoch_ && !at_a_loss()) throw Error(Errc::unreachable, "it has missed a failover");
    epoch_ = epoch;
  }

  // An event only hastens the next search, so one that is missed costs time and nothing else.
  void listen_to(const Address& sentinel) {
    if (events_ && events_->address() != sentinel) {
      events_->close();
      events_.reset();
    }
    if (!events_) events_.emplace(engine_, Endpoint{sentinel, Endpoint::Role::sentinel});
    // The Sentinel that leads a failover announces the switch last, but the promotion at once.
    events_->listen({"SUBSCRIBE", "+switch-master", "+promoted-slave"}, [this] { look_again(); });
  }

  std::optional<Probe> events_;
  std::uint64_t epoch_ = 0;
};

}  // namespace

std::unique_ptr<Topology> make_sentinel_topology(Engine& engine, Topology::Listener& listener) {
  return std::make_unique<SentinelTopology>(engine, listener);
}

}  // namespace redgrid::detail
