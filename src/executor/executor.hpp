#pragma once

#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "executor/node.hpp"
#include "topology/topology.hpp"

namespace redgrid::detail {

/// Takes each call to the server that has its key.
class Executor final : public Service, public Router, Topology::Listener {
 public:
  explicit Executor(Engine& engine);

  // From any thread.

  /// Begins to connect. The future ends when a server has answered, or an attempt has failed.
  std::future<void> connect();

  void submit(Ref<Call> call);
  void submit(Call& call) { submit(Ref<Call>(&call)); }
  /// Queues calls in order, each server's as one run on the first call's route.
  void submit(std::span<const Ref<Call>> calls);
  /// Blocks until the call has ended. A lone caller does its own I/O, unless another thread must
  /// be able to cancel the call.
  void run(Call& call, Instant now, bool cancellable = false);
  /// Ends a receipted call that is stuck behind a blocking one, over the shared connection.
  void overtake(Call& call, Receipt::Mode mode);

  /// The node that takes the slot's writes.
  [[nodiscard]] Node& master_of(std::uint16_t slot) const noexcept;
  [[nodiscard]] std::size_t blocked_callers() const override { return callers_; }
  [[nodiscard]] bool clustered() const override { return owners_.size() > 1; }
  [[nodiscard]] bool sharded_channels() const override { return sharded_channels_; }

  // On the I/O thread.

  void suspect_layout() override;

  void stop() override;
  [[nodiscard]] bool drained() const override;
  void close() override;

 private:
  void reroute(Request request) override;
  void redirect(Request request, std::string_view reply, const Address& from) override;
  void on_layout(const Layout& layout) override;
  void on_search_failed(const Error& cause) override;

  [[nodiscard]] Node& node_for(const Call& call) const noexcept;
  Node& node_at(const Endpoint& endpoint);
  std::vector<Node*> readers_of(const Shard& shard);
  void on_contact(const Error* failure);

  Engine& engine_;
  std::unique_ptr<Topology> topology_;
  /// What `owners_` was made from, unless a redirection has changed it since.
  std::optional<Layout> layout_;
  /// Holds the calls whose slot has no server yet.
  Node nowhere_;
  /// Never removed, so that any thread may hold one.
  std::map<Endpoint, std::unique_ptr<Node>> nodes_;
  /// By slot, or one for all slots.
  std::vector<std::atomic<Node*>> owners_;
  std::atomic<bool> sharded_channels_{false};
  /// The threads inside `run`, those that have their reply and wait for a core included.
  std::atomic<unsigned> callers_{0};
  std::optional<std::promise<void>> first_contact_;
  bool search_failure_logged_ = false;
  bool closed_ = false;
};

}  // namespace redgrid::detail
