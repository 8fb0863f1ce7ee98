#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <stop_token>
#include <utility>

#include <redgrid/duration.hpp>
#include <redgrid/locks/guard.hpp>
#include <redgrid/object.hpp>

namespace redgrid {

class AnyLock;

namespace detail {

/// What a caller asks of a lock.
struct LockTerms {
  /// Who is to hold the lock: a guard that nobody or this thread waits for, or this thread.
  enum class Asker { future, guard, thread };

  LockTerms(Duration how_long, std::optional<Lease> fixed, std::stop_token token)
      : wait(how_long), lease(fixed), stop(std::move(token)) {}

  Duration wait;
  std::optional<Lease> lease;
  std::stop_token stop;
  Asker asker = Asker::future;
};

/// What sets one kind of lock apart.
struct LockProtocol {
  /// Gives an empty grant if the wait runs out.
  Pending<Grant> (*acquire)(const Scope&, LockTerms);
  Pending<bool> (*force_unlock)(const Scope&);
  PendingCall (*is_locked)(const Scope&);
};

namespace lockable {

Pending<Grant> acquire(const Scope& scope, const LockProtocol& protocol, LockTerms terms,
                       bool blocking);
bool enter(const Scope& scope, const LockProtocol& protocol, LockTerms terms);
bool leave(const Scope& scope) noexcept;
std::size_t get_hold_count(const Scope& scope) noexcept;
std::stop_token stop_token(const Scope& scope);

}  // namespace lockable
}  // namespace detail

/// The methods that all locks have. A lock is held either by a thread (`lock`, reentrant) or by a
/// guard (`acquire`, not reentrant). Without a `Lease` the watchdog renews it.
/// A wait that is stopped throws `Errc::cancelled`.
template <class View, class Guard = LockGuard>
class Lockable : public Object<View, const detail::LockProtocol*> {
  using Base = Object<View, const detail::LockProtocol*>;

 protected:
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;

  /// Waits until a guard holds the lock.
  [[nodiscard]] Return<Guard> acquire(std::stop_token stop = {}) const {
    return guard({Duration::forever(), std::nullopt, std::move(stop)});
  }
  [[nodiscard]] Return<Guard> acquire(Lease lease, std::stop_token stop = {}) const {
    return guard({Duration::forever(), lease, std::move(stop)});
  }

  /// Waits up to `wait` for a guard.
  [[nodiscard]] Return<std::optional<Guard>> try_acquire(Duration wait = {},
                                                         std::stop_token stop = {}) const {
    return guard<std::optional<Guard>>({wait, std::nullopt, std::move(stop)});
  }
  [[nodiscard]] Return<std::optional<Guard>> try_acquire(Duration wait, Lease lease,
                                                         std::stop_token stop = {}) const {
    return guard<std::optional<Guard>>({wait, lease, std::move(stop)});
  }
  [[nodiscard]] Return<std::optional<Guard>> try_acquire(Lease lease) const {
    return try_acquire({}, lease);
  }

  /// Waits until this thread holds the lock. Entering again never shortens the hold: a `Lease`
  /// extends a fixed one, and leaving it out makes the hold a renewed one.
  void lock(std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    enter({Duration::forever(), std::nullopt, std::move(stop)});
  }
  void lock(Lease lease, std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    enter({Duration::forever(), lease, std::move(stop)});
  }

  /// Takes the lock for this thread if it is free.
  [[nodiscard]] bool try_lock(std::optional<Lease> lease = std::nullopt) const
    requires view::Synchronous<View>
  {
    return enter({{}, lease, {}});
  }

  /// Waits up to `wait` to take the lock for this thread.
  [[nodiscard]] bool try_lock_for(Duration wait, std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    return enter({wait, std::nullopt, std::move(stop)});
  }
  [[nodiscard]] bool try_lock_for(Duration wait, Lease lease, std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    return enter({wait, lease, std::move(stop)});
  }

  /// `try_lock_for` the time that is left until `time`.
  template <class Clock, class Unit, class... Rest>
  [[nodiscard]] bool try_lock_until(std::chrono::time_point<Clock, Unit> time, Rest... rest) const
    requires view::Synchronous<View>
  {
    return try_lock_for(Duration::until(time), std::move(rest)...);
  }

  /// Leaves the lock once. False, with a log message, if this thread did not hold it, had lost it,
  /// or Redis did not answer.
  bool unlock() const noexcept
    requires view::Synchronous<View>
  {
    return detail::lockable::leave(this->scope());
  }

  /// How often this thread has entered the lock; zero once it is lost. Sends nothing.
  [[nodiscard]] std::size_t get_hold_count() const noexcept
    requires view::Synchronous<View>
  {
    return detail::lockable::get_hold_count(this->scope());
  }
  [[nodiscard]] bool is_held_by_current_thread() const noexcept
    requires view::Synchronous<View>
  {
    return get_hold_count() > 0;
  }

  /// Fires when this thread's hold is lost. Has fired already if the thread has none.
  [[nodiscard]] std::stop_token stop_token() const
    requires view::Synchronous<View>
  {
    return detail::lockable::stop_token(this->scope());
  }

  /// Whether anyone holds the lock.
  [[nodiscard]] Return<bool> is_locked() const {
    return this->deliver(protocol().is_locked(this->scope()), detail::decode::flag);
  }

  /// Frees the lock whoever holds it, and wakes the waiters; false if it was free.
  Return<bool> force_unlock() const
    requires view::Immediate<View>
  {
    return this->deliver(protocol().force_unlock(this->scope()), detail::decode::itself);
  }
  /// The same as `force_unlock`.
  Return<bool> del() const
    requires view::Immediate<View>
  {
    return force_unlock();
  }

 private:
  friend AnyLock;

  [[nodiscard]] const detail::LockProtocol& protocol() const { return *this->settings(); }

  bool enter(detail::LockTerms terms) const {
    return detail::lockable::enter(this->scope(), protocol(), std::move(terms));
  }

  template <class Answer = Guard>
  Return<Answer> guard(detail::LockTerms terms) const {
    return this->deliver(
        detail::lockable::acquire(this->scope(), protocol(), std::move(terms),
                                  view::Synchronous<View>),
        [](detail::Grant& grant) { return grant ? Answer(Guard(std::move(grant))) : Answer(); });
  }
};

}  // namespace redgrid
