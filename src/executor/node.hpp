#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "executor/direct_line.hpp"
#include "executor/lane.hpp"
#include "executor/replica_gate.hpp"

namespace redgrid::detail {

/// One server's connections. Nothing slow shares the main one; the others open on first use.
class Node {
 public:
  /// A node without an endpoint holds the calls that have no server yet.
  /// `on_state` hears of the main connection: null when it is made, else why it is not.
  Node(Engine& engine, Router& router, std::optional<Endpoint> endpoint,
       Function<void(const Error*)> on_state);

  // From any thread.

  [[nodiscard]] Lane& main() noexcept { return *main_; }
  /// Queues calls or a request on the lane of `route`. Blocking ones get a lane to themselves.
  void submit(Route route, Ref<Call> call);
  void submit(Route route, std::span<const Ref<Call>> calls);
  void submit(Route route, Request request);
  /// Lets a caller do its own I/O, if no earlier call is waiting that it might overtake.
  bool run_directly(Call& call, Instant now);
  /// Lets one blocking caller at a time wait for `block` and `behind` on a socket by itself.
  bool wait_directly(Call& block, Call& behind);
  /// The next of a master's replicas that is connected, or else the master.
  [[nodiscard]] Node& reader(bool master_takes_turns) noexcept;
  /// Whether a grant that was asked for at `asked` counts at once, with no replica to wait for.
  [[nodiscard]] bool grants_at_once(Instant asked) const { return gate_.open_since(asked); }
  /// A further lane, which lives as long as the node.
  Lane& add_lane(LanePolicy policy);

  // On the I/O thread.

  /// A node is retired while the layout has no use for it.
  void set_retired(bool retired);
  [[nodiscard]] bool retired() const noexcept { return retired_; }
  /// `readers` are the replicas to read from; `listed` is whether there are any, if known.
  void set_replicas(std::vector<Node*> readers, std::optional<bool> listed);
  void report_trouble(const Error& cause);
  /// Interrupts a caller in `wait_directly`, for good.
  void end_direct_waits();
  /// Whether every call but the blocking ones has had its answer.
  [[nodiscard]] bool drained() const;
  void close();

 private:
  template <class Work>
  void submit_by(Route route, Work&& work);
  [[nodiscard]] std::vector<Lane*> lanes() const;
  void on_main_ready(const ServerInfo& server);
  void on_main_closed(const Error& cause);
  void leave_direct_lines();

  Engine& engine_;
  Router& router_;
  std::optional<Endpoint> endpoint_;
  Function<void(const Error*)> on_state_;
  bool outage_logged_ = false;

  // Recursive, because a refused call may send another from inside `submit`.
  mutable std::recursive_mutex mutex_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Lane*> blocking_;
  std::atomic<bool> retired_{false};
  bool closed_ = false;

  /// Old lists are kept, so that any thread may hold one.
  std::set<std::vector<Node*>> reader_lists_;
  std::atomic<const std::vector<Node*>*> readers_{&*reader_lists_.emplace().first};
  std::atomic<std::size_t> reads_{0};

  Timer farewell_timer_;
  ReplicaGate gate_;
  Lane* main_;
  Lane* renewal_;
  std::optional<DirectLine> direct_;
  std::optional<DirectLine> direct_wait_;
};

}  // namespace redgrid::detail
