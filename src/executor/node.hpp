#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "executor/direct_line.hpp"
#include "executor/lane.hpp"

namespace redgrid::detail {

/// One server's connections. Nothing slow shares the main one; the others open on first use.
class Node {
 public:
  /// A node without an address holds the calls that have no server yet.
  /// `on_state` hears of the main connection: null when it is made, else why it is not.
  Node(Engine& engine, Router& router, std::optional<Address> address,
       Function<void(const Error*)> on_state);

  [[nodiscard]] const std::optional<Address>& address() const noexcept { return address_; }

  // From any thread.

  [[nodiscard]] Lane& main() noexcept { return *main_; }
  /// Queues calls or a request on the lane of `route`. Blocking ones get a lane to themselves.
  void submit(Route route, std::span<const Ref<Call>> calls);
  void submit(Route route, Request request);
  /// Lets a caller do its own I/O, if no earlier call is waiting that it might overtake.
  bool run_directly(Call& call, Instant now);
  /// A further lane, which lives as long as the node.
  Lane& add_lane(LanePolicy policy);

  // On the I/O thread.

  /// A node is retired while the layout has no use for it.
  void set_retired(bool retired);
  [[nodiscard]] bool retired() const noexcept { return retired_; }
  void report_trouble(const Error& cause);
  /// Whether every call but the blocking ones has had its answer.
  [[nodiscard]] bool drained() const;
  void close();

 private:
  template <class Work>
  void submit_by(Route route, Work work);
  [[nodiscard]] std::vector<Lane*> lanes() const;
  void on_main_closed(const Error& cause);

  Engine& engine_;
  Router& router_;
  std::optional<Address> address_;
  Function<void(const Error*)> on_state_;
  bool outage_logged_ = false;

  // Recursive, because a refused call may send another from inside `submit`.
  mutable std::recursive_mutex mutex_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Lane*> blocking_;
  std::atomic<bool> retired_{false};
  bool closed_ = false;

  Lane* main_;
  Lane* renewal_;
  std::optional<DirectLine> direct_;
};

}  // namespace redgrid::detail
