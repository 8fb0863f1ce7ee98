#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include <redgrid/coordination/grant.hpp>
#include <redgrid/detail/pending.hpp>
#include <redgrid/future.hpp>

namespace redgrid {

/// Holds a lock. It may move between threads, and keeps its client running.
/// Its destructor queues the release without waiting for it.
class [[nodiscard]] LockGuard {
 public:
  /// A guard that holds nothing.
  LockGuard() = default;
  explicit LockGuard(detail::Grant grant);
  LockGuard(LockGuard&&) noexcept = default;
  LockGuard& operator=(LockGuard&& other) noexcept {
    grant_ = std::move(other.grant_);
    session_ = std::move(other.session_);
    return *this;
  }
  ~LockGuard() = default;

  /// Whether the lease is certain to be running. It reads the clock and sends nothing, and turns
  /// false for good a little before the lease can have expired.
  [[nodiscard]] bool held() const noexcept;

  /// Fires when the lock is lost, though not when it is released.
  [[nodiscard]] std::stop_token stop_token() const noexcept;

  /// Releases the lock; false, with a log message, if it was no longer ours or Redis did not
  /// answer.
  bool unlock() noexcept;
  /// The same without waiting. The future has the error if Redis does not answer.
  Future<bool> unlock_async();

 protected:
  [[nodiscard]] const detail::Grant& grant() const noexcept { return grant_; }

 private:
  std::shared_ptr<detail::Session> session_;
  detail::Grant grant_;
};

}  // namespace redgrid
