#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/testing/redis_server.hpp>

#include "chaos/dice.hpp"
#include "chaos/history/history.hpp"

namespace redgrid::chaos {

using testing::RedisServer;

/// What a fault may draw on.
struct Occasion {
  /// Lets a fault last: at times less than a call's timeout, at times more than a lease.
  void linger();

  Dice dice;
  Recorder& history;
  /// The names of the objects in use.
  std::vector<std::string> objects;
};

struct Fault {
  std::string_view kind;
  /// Does harm and repairs it. False if it found nothing to hit.
  std::function<bool(Occasion&)> strike;
};

/// Servers that never fail over by themselves, however long the machine stalls. Only the nemesis
/// does that, so every failover is witnessed.
class Deployment {
 public:
  virtual ~Deployment() = default;

  /// The servers that hold data.
  virtual std::vector<RedisServer>& nodes() = 0;
  /// Those, and then any others that clients talk to.
  virtual std::vector<RedisServer*> servers();
  virtual RedisServer& master_of(const std::string& object) = 0;
  /// The faults of this kind of deployment, and those of any.
  std::vector<Fault> faults();
  /// Returns once all is whole again.
  virtual void settle() {}

 protected:
  virtual std::vector<Fault> own_faults() = 0;
};

std::unique_ptr<Deployment> start_single();
std::unique_ptr<Deployment> start_sentinel();
std::unique_ptr<Deployment> start_cluster();

/// Waits for a condition, through lost connections. Throws if it does not come.
void await(std::string_view what, const std::function<bool()>& condition);
bool is_master(RedisServer& node);
/// Waits until there are so many masters, and the other nodes have caught up with them.
void await_replicas(std::vector<RedisServer>& nodes, int masters);

}  // namespace redgrid::chaos
