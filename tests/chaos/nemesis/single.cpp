#include "chaos/nemesis/deployment.hpp"

namespace redgrid::chaos {
namespace {

/// One server, and two more for the red lock. Each writes its log before it answers, so a kill
/// loses nothing.
class Single final : public Deployment {
 public:
  Single() {
    const testing::ServerOptions durable{.config = {"appendonly yes", "appendfsync no"}};
    while (nodes_.size() < 3) nodes_.emplace_back(durable);
  }

  std::vector<RedisServer>& nodes() override { return nodes_; }
  RedisServer& master_of(const std::string&) override { return nodes_.front(); }

 private:
  std::vector<Fault> own_faults() override {
    const auto restart = [this](Occasion& occasion) {
      RedisServer& node = occasion.dice.one_in(2) ? nodes_.front() : occasion.dice.pick(nodes_);
      node.kill();
      occasion.linger();
      node.start();
      return true;
    };
    return {{"server killed", restart}};
  }

  std::vector<RedisServer> nodes_;
};

}  // namespace

std::unique_ptr<Deployment> start_single() { return std::make_unique<Single>(); }

}  // namespace redgrid::chaos
