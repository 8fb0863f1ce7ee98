#pragma once

#include <initializer_list>
#include <span>

#include <redgrid/locks/lockable.hpp>

namespace redgrid {

/// A lock of any kind and any client, as a member of an `RMultiLock` or an `RRedLock`.
class AnyLock {
 public:
  /// Converts from any lock, and keeps its client running.
  template <class... Traits>
  AnyLock(const Lockable<Traits...>& lock)
      : binding_(lock.binding()), protocol_(&lock.protocol()) {}

  /// Which lock it is, for the group that it joins.
  [[nodiscard]] const detail::Scope& scope() const noexcept { return binding_.scope; }
  /// How that group takes and frees it.
  [[nodiscard]] const detail::LockProtocol& protocol() const noexcept { return *protocol_; }

 private:
  detail::Binding binding_;
  const detail::LockProtocol* protocol_;
};

namespace detail {

/// How many of a group's members must be held.
enum class Quorum { all, majority };

namespace lock_group {

extern const LockProtocol protocol;
Binding bind(std::span<const AnyLock> members, Quorum quorum);

}  // namespace lock_group

/// The methods of a lock that need no key of its own.
template <class View>
class LockGroup : protected Lockable<View> {
  using Base = Lockable<View>;

 public:
  using Base::Base;
  LockGroup(std::span<const AnyLock> members, Quorum quorum)
      : Base(lock_group::bind(members, quorum), &lock_group::protocol) {}

  using Base::acquire;
  using Base::get_hold_count;
  using Base::is_held_by_current_thread;
  using Base::lock;
  using Base::stop_token;
  using Base::try_acquire;
  using Base::try_lock;
  using Base::try_lock_for;
  using Base::try_lock_until;
  using Base::unlock;
};

}  // namespace detail

/// Holds all of several locks or none, and is lost when any of them is. The order in which they are
/// given does not matter. It meets the standard's `TimedLockable`.
template <class View>
class BasicMultiLock : public detail::Viewable<BasicMultiLock<View>, detail::LockGroup<View>> {
  using Base = detail::Viewable<BasicMultiLock, detail::LockGroup<View>>;

 public:
  using Base::Base;
  explicit BasicMultiLock(std::span<const AnyLock> members) : Base(members, detail::Quorum::all) {}
  BasicMultiLock(std::initializer_list<AnyLock> members) : BasicMultiLock(std::span(members)) {}
};

/// Holds a majority of locks on independent servers, and is lost when it no longer has one.
/// It meets the standard's `TimedLockable`.
template <class View>
class BasicRedLock : public detail::Viewable<BasicRedLock<View>, detail::LockGroup<View>> {
  using Base = detail::Viewable<BasicRedLock, detail::LockGroup<View>>;

 public:
  using Base::Base;
  explicit BasicRedLock(std::span<const AnyLock> members)
      : Base(members, detail::Quorum::majority) {}
  BasicRedLock(std::initializer_list<AnyLock> members) : BasicRedLock(std::span(members)) {}
};

/// The multi-lock in the blocking view.
using RMultiLock = BasicMultiLock<view::Blocking>;
/// The majority lock in the blocking view.
using RRedLock = BasicRedLock<view::Blocking>;

}  // namespace redgrid
