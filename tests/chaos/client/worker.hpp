#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <redgrid/client.hpp>

#include "chaos/dice.hpp"
#include "chaos/history/history.hpp"

namespace redgrid::chaos {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

/// What the threads of a client process share.
struct Site {
  std::string name;
  Recorder& history;
  /// One for each independent server or deployment. Only the red lock uses more than the first.
  std::vector<Client> clients;
  /// Whether the nemesis may kill this process. If so it must not take what has no lease.
  bool mortal = false;
  /// Whether to misbehave, in order to show that the checker notices.
  bool broken = false;
};

/// One thread of one workload.
struct Worker {
  /// Unique in the run, and never a part of another id.
  std::string fresh_id();

  /// Keeps a hold for a while, mostly briefly and at times for longer than a lease, and records
  /// `claim` for as long as `held` says so. False if it never did.
  bool keep(Event claim, const std::function<bool()>& held);
  /// Records a token that is current now, unless `held` denies that.
  void show_token(std::int64_t token, const std::function<bool()>& held) const;

  /// Records that `send` makes the write `id`, and how that ends. Errors pass through.
  /// `replicated` says that the call waits for the replicas, so that no failover may lose it.
  void write(const std::string& id, const std::function<void()>& send,
             bool replicated = false) const;
  /// Records that the effect of a write was seen, and the `field` of a hash that it was taken from.
  void saw(const std::string& id, std::int64_t times = 1, const std::string& field = {}) const;

  const Site& site;
  const Client& client;
  /// The workload's, and so its main object's.
  std::string name;
  std::string thread_name;
  Dice dice;
  /// Round 0 has no faults, so it is the time to set things up.
  int round = 0;
  int ids_used = 0;
  /// What a workload needs from one step to the next.
  std::shared_ptr<void> kept{};
};

}  // namespace redgrid::chaos
