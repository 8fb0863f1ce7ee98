#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string_view>
#include <utility>

#include <redgrid/object.hpp>

namespace redgrid {
namespace detail::semaphore {

extern const Kind kind;
PendingCall try_set_permits(const Scope& scope, std::int64_t permits, std::optional<Ttl> ttl);
PendingCall add_permits(const Scope& scope, std::int64_t permits);
PendingCall release(const Scope& scope, std::int64_t permits);
/// A release that also calls up this client's waiters.
Pending<bool> hand_on(const Scope& scope, std::int64_t permits);
PendingCall available_permits(const Scope& scope);
PendingCall drain_permits(const Scope& scope);
/// Gives the call that took the permits, which go back unless it is claimed; or no call.
Pending<PendingCall> acquire(const Scope& scope, std::int64_t permits, Duration wait,
                             std::stop_token stop);
bool claim(PendingCall& taken);

}  // namespace detail::semaphore

/// A count of permits that have no owner and no lease: those of a process that dies are gone.
/// An absent semaphore has none. A wait that is stopped throws `Errc::cancelled`.
template <class View>
class BasicSemaphore : public detail::Viewable<BasicSemaphore<View>, Object<View>> {
  using Base = detail::Viewable<BasicSemaphore, Object<View>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;
  BasicSemaphore(const Client& client, std::string_view name)
      : Base({client, detail::semaphore::kind, name}, {}) {}

  /// Creates the semaphore; false if it exists, even with no permit free.
  Return<bool> try_set_permits(std::int64_t permits, std::optional<Ttl> ttl = std::nullopt) const {
    return this->deliver(detail::semaphore::try_set_permits(this->scope(), permits, ttl),
                         detail::decode::flag);
  }

  /// Raises the count, or with a negative number lowers it, even below zero.
  Return<void> add_permits(std::int64_t permits) const {
    return this->deliver(detail::semaphore::add_permits(this->scope(), permits),
                         detail::decode::nothing);
  }

  /// The permits that are free.
  [[nodiscard]] Return<std::int64_t> available_permits() const {
    return this->deliver(detail::semaphore::available_permits(this->scope()), [](Reply& count) {
      return detail::decode::Optional<std::int64_t>{Codec::plain}(count).value_or(0);
    });
  }

  /// Sets the count to zero, and says what it was.
  Return<std::int64_t> drain_permits() const {
    return this->deliver(detail::semaphore::drain_permits(this->scope()), detail::decode::integer);
  }

  /// Waits until all of the permits can be taken at once.
  Return<void> acquire(std::int64_t permits = 1, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(
        detail::semaphore::acquire(this->scope(), permits, Duration::forever(), std::move(stop)),
        [](detail::PendingCall& taken) { detail::semaphore::claim(taken); });
  }
  Return<void> acquire(std::stop_token stop) const
    requires view::Immediate<View>
  {
    return acquire(1, std::move(stop));
  }

  /// Waits up to `wait` to take all of the permits; false if it took none.
  [[nodiscard]] Return<bool> try_acquire(std::int64_t permits = 1, Duration wait = {},
                                         std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::semaphore::acquire(this->scope(), permits, wait, std::move(stop)),
                         detail::semaphore::claim);
  }
  [[nodiscard]] Return<bool> try_acquire(Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return try_acquire(1, wait, std::move(stop));
  }

  /// Adds permits, whether or not the caller took any.
  Return<void> release(std::int64_t permits = 1) const {
    if constexpr (view::Immediate<View>) {
      return this->deliver(detail::semaphore::hand_on(this->scope(), permits),
                           detail::decode::nothing);
    } else {
      return this->deliver(detail::semaphore::release(this->scope(), permits),
                           detail::decode::nothing);
    }
  }
};

/// The semaphore in the blocking view.
using RSemaphore = BasicSemaphore<view::Blocking>;

}  // namespace redgrid
