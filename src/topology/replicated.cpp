#include <algorithm>
#include <optional>
#include <utility>

#include "topology/polled_topology.hpp"

namespace redgrid::detail {
namespace {

/// Asks every configured server for its role.
class ReplicatedTopology final : public PolledTopology {
 public:
  ReplicatedTopology(Engine& engine, Listener& listener)
      : PolledTopology(engine, listener, Endpoint::Role::master) {}

 private:
  struct Poll {
    std::size_t awaited = 0;
    std::vector<Address> masters;
    std::vector<Address> replicas;
    std::optional<Error> failure;
  };

  void search() override {
    poll_ = {
        .awaited = engine_.config.addresses.size(), .masters = {}, .replicas = {}, .failure = {}};
    for (const Address& address : engine_.config.addresses) {
      // Unlike ROLE, no ACL hides this.
      probe_at(address).ask({{"HELLO", "2"}}, [this, &address](Probe::Answers answers) {
        try {
          const bool master = read_hello(accepted(answers.value()[0])).master;
          (master ? poll_.masters : poll_.replicas).push_back(address);
        } catch (const Error& error) {
          poll_.failure = error;
        }
        if (--poll_.awaited == 0) decide();
      });
    }
  }

  void decide() {
    // An old master that comes back claims the role too, until it is made a replica.
    const bool stays = master_ && std::ranges::find(poll_.masters, *master_) != poll_.masters.end();
    if (stays || poll_.masters.size() == 1) {
      if (!stays) master_ = poll_.masters.front();
      std::ranges::sort(poll_.replicas);
      found({{Shard{*master_, std::move(poll_.replicas)}}});
    } else if (poll_.masters.empty()) {
      failed(poll_.failure.value_or(Error(Errc::unreachable, "none of the servers is a master")));
    } else {
      failed(Error(Errc::unreachable, "several of the servers say that they are the master"));
    }
  }

  Poll poll_;
  std::optional<Address> master_;
};

}  // namespace

std::unique_ptr<Topology> make_replicated_topology(Engine& engine, Topology::Listener& listener) {
  return std::make_unique<ReplicatedTopology>(engine, listener);
}

}  // namespace redgrid::detail
