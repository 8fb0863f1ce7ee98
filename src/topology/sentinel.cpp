#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "topology/polled_topology.hpp"

namespace redgrid::detail {
namespace {

// A Sentinel's record of a server is a flat list of names and values.
std::map<std::string_view, std::string_view> fields_of(const Reply& record) {
  std::map<std::string_view, std::string_view> fields;
  for (std::size_t i = 0; i + 1 < record.elements().size(); i += 2) {
    fields[record[i].text()] = record[i + 1].text();
  }
  return fields;
}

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
    const auto master =
        announced_address(config, named[0].text(), named[1].text(), probe.address());
    if (!master) throw Error(Errc::protocol_error, "it gives no usable address for the master");
    check_epoch(answers[3]);

    Shard shard{*master, healthy(answers[1], probe)};
    std::erase(shard.replicas, *master);  // during a failover it is listed as both
    if (config.sentinel.discover) set_discovered(healthy(answers[2], probe));
    listen_to(probe.address());
    return {.shards = {std::move(shard)}, .lists_replicas = answers[1].is_list()};
  }

  // A Sentinel that has missed a failover names the old master, which may still take writes. But
  // Sentinels that were set up anew count from the start.
  void check_epoch(const Reply& master) {
    if (!master.is_list()) return;  // an ACL may hide it
    const std::string_view text = fields_of(master)["config-epoch"];
    std::uint64_t epoch = 0;
    std::from_chars(text.data(), text.data() + text.size(), epoch);
    if (epoch < epoch_ && !at_a_loss()) throw Error(Errc::unreachable, "it has missed a failover");
    epoch_ = epoch;
  }

  // The servers of a list that are up and, if replicas, in touch with the master.
  [[nodiscard]] std::vector<Address> healthy(const Reply& servers, const Probe& informant) const {
    std::vector<Address> addresses;
    if (!servers.is_list()) return addresses;  // an ACL may allow only the master's address
    for (const Reply& server : servers.elements()) {
      auto fields = fields_of(server);
      fields.try_emplace("master-link-status", "ok");
      const bool up = fields["flags"].find("_down") == std::string_view::npos &&
                      fields["master-link-status"] == "ok";
      const auto address =
          announced_address(engine_.config, fields["ip"], fields["port"], informant.address());
      if (up && address) addresses.push_back(*address);
    }
    std::ranges::sort(addresses);
    return addresses;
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
