#pragma once

#include <string_view>

#include <redgrid/locks/lockable.hpp>

namespace redgrid {
namespace detail::lock {

extern const Kind kind;
extern const LockProtocol protocol;

}  // namespace detail::lock

/// A lock that excludes every thread, guard and process, Java's `RLock` included.
/// It meets the standard's `TimedLockable`.
template <class View>
class BasicLock : public detail::Viewable<BasicLock<View>, Lockable<View>> {
  using Base = detail::Viewable<BasicLock, Lockable<View>>;

 public:
  using Base::Base;
  BasicLock(const Client& client, std::string_view name)
      : Base({client, detail::lock::kind, name}, &detail::lock::protocol) {}
};

/// The lock in the blocking view.
using RLock = BasicLock<view::Blocking>;

}  // namespace redgrid
