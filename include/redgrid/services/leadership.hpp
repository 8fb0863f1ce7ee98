#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include <redgrid/duration.hpp>
#include <redgrid/locks/guard.hpp>

namespace redgrid {

/// How to stand for election.
struct ElectionOptions {
  /// How long to go on trying while others lead. By default there is one try.
  Duration wait{};
  /// How long a leader that has died keeps its seat; by default `Config::lock_watchdog_timeout`.
  std::optional<Lease> lease{};
  /// How long the seat stays taken from the election on, however soon the leader is done.
  Duration min_lease{};
  /// Whether the lease is renewed. If not, the leadership is lost when it runs out.
  bool auto_extend = true;
  /// How many may lead at once, from 1 to 1,000. All who lead together must agree on it.
  std::size_t max_leaders = 1;
};

/// One term as a leader. A copy may outlive the term.
class Leadership {
 public:
  Leadership(std::shared_ptr<detail::Hold> seat, std::stop_token stop) noexcept
      : seat_(std::move(seat)), stop_(std::move(stop)) {}

  /// A fencing token: larger than that of every earlier term of this election.
  [[nodiscard]] std::int64_t token() const noexcept;
  /// Whether the lease is certain to be running. It reads the clock and sends nothing.
  [[nodiscard]] bool held() const noexcept;
  /// Fires when the leader should stop: the lease is lost, or the caller has cancelled.
  [[nodiscard]] std::stop_token stop_token() const noexcept { return stop_; }

 private:
  std::shared_ptr<detail::Hold> seat_;
  std::stop_token stop_;
};

/// What came of standing for election.
enum class ElectionOutcome {
  elected,  ///< The action ran to its end as the leader.
  skipped,  ///< Others lead, and the action did not run.
  failed,   ///< The action threw.
  lost,     ///< The lease ended before the action did, so another may have led meanwhile.
};

/// The detailed result of an action that returns a `T`.
template <class T>
struct ElectionResult {
  ElectionOutcome outcome = ElectionOutcome::skipped;
  /// The term's fencing token; zero if skipped.
  std::int64_t token = 0;
  /// What the action returned, even if the lease was lost.
  std::optional<std::conditional_t<std::is_void_v<T>, std::monostate, T>> value{};
  /// What the action threw, even if the lease was lost.
  std::exception_ptr error{};
};

/// Someone who has a seat. The times are the server's.
struct Leader {
  /// For a plain or Java lock of the same name: its owner, with no token or election time.
  std::string node_id;
  std::int64_t token = 0;
  std::chrono::system_clock::time_point elected_at;
  std::chrono::system_clock::time_point lease_ends_at;
  /// Whether it is done, and only its minimum lease is still running.
  bool finished = false;
};

}  // namespace redgrid
