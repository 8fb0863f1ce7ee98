#pragma once

#include <chrono>
#include <stop_token>
#include <string_view>
#include <utility>

#include <redgrid/locks/lockable.hpp>

namespace redgrid {
namespace detail::rwlock {

extern const Kind write_kind;
extern const LockProtocol side_protocol;
extern const LockProtocol whole_protocol;
Scope read_side(const Scope& scope);

}  // namespace detail::rwlock

/// The read or the write side of an `RReadWriteLock`, with the methods of any lock.
template <class View>
class BasicLockSide : public detail::Viewable<BasicLockSide<View>, Lockable<View>> {
 public:
  using detail::Viewable<BasicLockSide, Lockable<View>>::Viewable;
};

/// The read or write lock in the blocking view.
using RLockSide = BasicLockSide<view::Blocking>;

/// A lock for many readers or one writer, Java's included. It meets the standard's
/// `TimedLockable`, which takes the write side, and `SharedTimedLockable`. Its own `is_locked` and
/// `force_unlock` cover both sides.
///
/// A waiting writer keeps new readers out. A thread that writes may also read, and so downgrade.
/// One that only reads cannot write: a try is refused, and `lock` throws `Errc::would_deadlock`.
template <class View>
class BasicReadWriteLock : public detail::Viewable<BasicReadWriteLock<View>, Lockable<View>> {
  using Base = detail::Viewable<BasicReadWriteLock, Lockable<View>>;

 public:
  using Base::Base;
  BasicReadWriteLock(const Client& client, std::string_view name)
      : Base({client, detail::rwlock::write_kind, name}, &detail::rwlock::whole_protocol) {}

  /// The side that any number can hold together.
  [[nodiscard]] BasicLockSide<View> read_lock() const {
    return side(detail::rwlock::read_side(this->scope()));
  }
  /// The side that excludes everyone else.
  [[nodiscard]] BasicLockSide<View> write_lock() const { return side(this->scope()); }

  /// `read_lock().lock()`.
  void lock_shared(std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    read_lock().lock(std::move(stop));
  }

  /// `read_lock().try_lock()`.
  [[nodiscard]] bool try_lock_shared() const
    requires view::Synchronous<View>
  {
    return read_lock().try_lock();
  }

  /// `read_lock().try_lock_for(wait)`.
  [[nodiscard]] bool try_lock_shared_for(Duration wait, std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    return read_lock().try_lock_for(wait, std::move(stop));
  }

  /// `read_lock().try_lock_until(time)`.
  template <class Clock, class Unit>
  [[nodiscard]] bool try_lock_shared_until(std::chrono::time_point<Clock, Unit> time,
                                           std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    return read_lock().try_lock_until(time, std::move(stop));
  }

  /// `read_lock().unlock()`.
  bool unlock_shared() const noexcept
    requires view::Synchronous<View>
  {
    return read_lock().unlock();
  }

 private:
  [[nodiscard]] BasicLockSide<View> side(const detail::Scope& scope) const {
    return {detail::Binding(this->binding().session, scope), &detail::rwlock::side_protocol,
            this->current_view()};
  }
};

/// The read-write lock in the blocking view.
using RReadWriteLock = BasicReadWriteLock<view::Blocking>;

}  // namespace redgrid
