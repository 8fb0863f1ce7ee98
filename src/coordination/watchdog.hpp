#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "coordination/hold.hpp"

namespace redgrid::detail {

/// The lease engine's thread. Every third of the watchdog timeout it renews each hold, or for a
/// fixed lease checks that it is still there, and it ends a hold whose time is up.
class Watchdog final : public Service {
 public:
  explicit Watchdog(Engine& engine);

  /// The schedule's clock stands still while the machine is suspended, so that is looked for this
  /// often. A hold that is due no sooner need not wake the thread.
  static constexpr auto longest_sleep = 250ms;
  static Nanoseconds period_of(const Hold& hold) { return Nanoseconds(hold.renewed_lease()) / 3; }

  /// First looks at the hold when it is `due`. False if the client is shutting down.
  [[nodiscard]] bool watch(std::shared_ptr<Hold> hold, Instant due);
  enum class End { released, lost };
  void forget(Hold& hold, End end);
  /// Those that it watches now.
  [[nodiscard]] std::vector<std::shared_ptr<Hold>> holds();

  /// Signals every hold lost, and leaves it to expire.
  void stop() override;

 private:
  void run();
  void take_due(std::vector<std::shared_ptr<Hold>>& lapsed,
                std::vector<std::shared_ptr<Hold>>& due);
  void check(const std::vector<std::shared_ptr<Hold>>& due);
  void on_checked(const std::shared_ptr<Hold>& hold, const Call& call, Instant asked,
                  Milliseconds lease);
  void schedule(std::shared_ptr<Hold> hold, Instant time);

  Engine& engine_;
  Nanoseconds period_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Hold::Schedule schedule_;
  Instant asleep_until_{};
  std::thread thread_;
};

}  // namespace redgrid::detail
