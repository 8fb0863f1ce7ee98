#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/locks/guard.hpp>
#include <redgrid/locks/semaphore.hpp>

namespace redgrid {
namespace detail::permits {

extern const Kind kind;
Pending<Grant> acquire(const Scope& scope, std::int64_t permits, Duration wait,
                       std::optional<Lease> lease, std::stop_token stop);
PendingCall release(const Scope& scope, std::span<const std::string> ids);
/// Answers with the free and the held permits.
PendingCall count(const Scope& scope);
PendingCall set_permits(const Scope& scope, std::int64_t permits);
PendingCall lease_time(const Scope& scope, std::string_view id);
PendingCall update_lease_time(const Scope& scope, std::string_view id, Lease lease);

}  // namespace detail::permits

/// Holds leased permits, as a `LockGuard` holds a lock. Losing one of them counts as losing all.
class [[nodiscard]] PermitGuard : private LockGuard {
 public:
  /// A guard that holds nothing.
  PermitGuard() = default;
  explicit PermitGuard(detail::Grant grant) : LockGuard(std::move(grant)) {}

  using LockGuard::held;
  using LockGuard::stop_token;

  /// The id of each permit, as Java shows it: 32 hex digits. None after a release.
  [[nodiscard]] std::vector<std::string> ids() const;

  /// Releases the permits; false, with a log message, if they were no longer ours or Redis did not
  /// answer.
  bool release() noexcept { return unlock(); }
  /// The same without waiting. The future has the error if Redis does not answer.
  Future<bool> release_async() { return unlock_async(); }

  /// Empties the guard but leaves the permits taken, until they are released by these ids or their
  /// lease, which is no longer renewed, runs out.
  [[nodiscard]] std::vector<std::string> detach();
};

/// A semaphore whose permits have ids and leases, so that those of a dead process come back.
/// Without a `Lease` the watchdog renews them. A wait that is stopped throws `Errc::cancelled`.
template <class View>
class BasicPermitExpirableSemaphore
    : public detail::Viewable<BasicPermitExpirableSemaphore<View>, Object<View>> {
  using Base = detail::Viewable<BasicPermitExpirableSemaphore, Object<View>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using Maybe = std::optional<PermitGuard>;

 public:
  using Base::Base;
  BasicPermitExpirableSemaphore(const Client& client, std::string_view name)
      : Base({client, detail::permits::kind, name}, {}) {}

  /// Creates the semaphore; false if it exists, even with no permit free.
  Return<bool> try_set_permits(std::int64_t permits) const {
    return this->deliver(detail::semaphore::try_set_permits(this->scope(), permits, std::nullopt),
                         detail::decode::flag);
  }

  /// Makes the free and the held permits add up to `permits`. No holder loses any.
  Return<void> set_permits(std::int64_t permits) const {
    return this->deliver(detail::permits::set_permits(this->scope(), permits),
                         detail::decode::nothing);
  }

  /// Raises the total, or with a negative number lowers it.
  Return<void> add_permits(std::int64_t permits) const {
    return this->deliver(detail::semaphore::add_permits(this->scope(), permits),
                         detail::decode::nothing);
  }

  /// The permits that are free; negative if more are held than there now are.
  [[nodiscard]] Return<std::int64_t> available_permits() const {
    return count([](const Reply& counts) { return counts[0].integer(); });
  }
  /// The permits that are held.
  [[nodiscard]] Return<std::int64_t> acquired_permits() const {
    return count([](const Reply& counts) { return counts[1].integer(); });
  }
  /// Both together.
  [[nodiscard]] Return<std::int64_t> get_permits() const {
    return count([](const Reply& counts) { return counts[0].integer() + counts[1].integer(); });
  }

  /// Waits until a guard holds all of the permits, from 1 to 10,000.
  [[nodiscard]] Return<PermitGuard> acquire(std::int64_t permits = 1,
                                            std::stop_token stop = {}) const {
    return guard<PermitGuard>(permits, Duration::forever(), std::nullopt, std::move(stop));
  }
  [[nodiscard]] Return<PermitGuard> acquire(std::int64_t permits, Lease lease,
                                            std::stop_token stop = {}) const {
    return guard<PermitGuard>(permits, Duration::forever(), lease, std::move(stop));
  }
  [[nodiscard]] Return<PermitGuard> acquire(std::stop_token stop) const {
    return acquire(1, std::move(stop));
  }

  /// Waits up to `wait` for a guard that holds all of the permits.
  [[nodiscard]] Return<Maybe> try_acquire(std::int64_t permits = 1, Duration wait = {},
                                          std::stop_token stop = {}) const {
    return guard<Maybe>(permits, wait, std::nullopt, std::move(stop));
  }
  [[nodiscard]] Return<Maybe> try_acquire(std::int64_t permits, Duration wait, Lease lease,
                                          std::stop_token stop = {}) const {
    return guard<Maybe>(permits, wait, lease, std::move(stop));
  }
  [[nodiscard]] Return<Maybe> try_acquire(Duration wait, std::stop_token stop = {}) const {
    return try_acquire(1, wait, std::move(stop));
  }

  /// Releases a permit, whoever took it; false if it has been released or has expired.
  Return<bool> release(const std::string& id) const { return release_all({&id, 1}); }

  /// Releases all of the permits, or none if one of them is not held.
  Return<bool> release_all(std::span<const std::string> ids) const {
    return this->deliver(detail::permits::release(this->scope(), ids), detail::decode::flag);
  }

  /// Makes a permit's lease end `lease` from now; false if it is not held. It is meant for
  /// detached permits: a guard keeps to the lease that it knows.
  Return<bool> update_lease_time(std::string_view id, Lease lease) const {
    return this->deliver(detail::permits::update_lease_time(this->scope(), id, lease),
                         detail::decode::flag);
  }

  /// The rest of a permit's lease; empty if it is not held.
  [[nodiscard]] Return<std::optional<std::chrono::milliseconds>> get_lease_time(
      std::string_view id) const {
    return this->deliver(detail::permits::lease_time(this->scope(), id), [](const Reply& left) {
      return left.is_nil() ? std::nullopt
                           : std::optional(std::chrono::milliseconds(left.integer()));
    });
  }

 private:
  Return<std::int64_t> count(auto decode) const {
    return this->deliver(detail::permits::count(this->scope()), decode);
  }

  template <class Guard>
  Return<Guard> guard(std::int64_t permits, Duration wait, std::optional<Lease> lease,
                      std::stop_token stop) const {
    return this->deliver(
        detail::permits::acquire(this->scope(), permits, wait, lease, std::move(stop)),
        [](detail::Grant& grant) {
          return grant ? Guard(PermitGuard(std::move(grant))) : Guard();
        });
  }
};

/// The semaphore of leased permits in the blocking view.
using RPermitExpirableSemaphore = BasicPermitExpirableSemaphore<view::Blocking>;

}  // namespace redgrid
