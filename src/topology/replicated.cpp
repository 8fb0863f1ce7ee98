#include <algorithm>
#include <map>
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
  void search() override {
    stage_ = Stage::asking;
    for (const Address& address : engine_.config.addresses) {
      Probe& probe = probe_at(address);
      if (probe.awaits_answers()) continue;
      // Unlike ROLE, no ACL hides this.
      probe.ask({{"HELLO", "2"}}, [this, &address](Probe::Answers answers) {
        try {
          roles_[address] = read_hello(accepted(answers.value()[0])).master;
        } catch (const Error& error) {
          roles_.erase(address);
          failure_ = error;
        }
        if (stage_ == Stage::overdue || (stage_ == Stage::asking && !awaits_answers())) decide();
      });
    }
  }

  void on_overdue() override {
    stage_ = Stage::overdue;
    decide();
  }

  // A server that is slow to answer keeps the role that it last gave.
  void decide() {
    std::vector<Address> masters;
    std::vector<Address> replicas;
    for (const auto& [address, master] : roles_) (master ? masters : replicas).push_back(address);
    // A new client's first master gets all the time that connecting may take.
    if (masters.empty() && !master_ && awaits_answers()) return;
    stage_ = Stage::decided;

    // An old master that comes back claims the role too, until it is made a replica.
    const bool stays = master_ && std::ranges::contains(masters, *master_);
    const std::optional<Error> failure = std::exchange(failure_, std::nullopt);
    if (stays || masters.size() == 1) {
      if (!stays) master_ = masters.front();
      found({{Shard{*master_, std::move(replicas)}}});
    } else if (masters.empty()) {
      failed(failure.value_or(Error(Errc::unreachable, "none of the servers is a master")));
    } else {
      failed(Error(Errc::unreachable, "several of the servers say that they are the master"));
    }
  }

  enum class Stage { asking, overdue, decided };
  Stage stage_ = Stage::decided;
  /// Whether each server that can be reached is a master.
  std::map<Address, bool> roles_;
  std::optional<Error> failure_;
  std::optional<Address> master_;
};

}  // namespace

std::unique_ptr<Topology> make_replicated_topology(Engine& engine, Topology::Listener& listener) {
  return std::make_unique<ReplicatedTopology>(engine, listener);
}

}  // namespace redgrid::detail
