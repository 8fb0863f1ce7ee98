#pragma once

#include <string_view>

#include <redgrid/locks/lockable.hpp>

namespace redgrid {
namespace detail::fair_lock {

extern const Kind kind;
extern const LockProtocol protocol;

}  // namespace detail::fair_lock

/// A lock that is granted in order of arrival, across processes and Java clients.
/// It meets the standard's `TimedLockable`. A try without a wait never passes a waiter.
template <class View>
class BasicFairLock : public detail::Viewable<BasicFairLock<View>, Lockable<View>> {
  using Base = detail::Viewable<BasicFairLock, Lockable<View>>;

 public:
  using Base::Base;
  BasicFairLock(const Client& client, std::string_view name)
      : Base({client, detail::fair_lock::kind, name}, &detail::fair_lock::protocol) {}
};

/// The fair lock in the blocking view.
using RFairLock = BasicFairLock<view::Blocking>;

}  // namespace redgrid
