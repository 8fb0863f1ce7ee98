#pragma once

#include <string>
#include <string_view>

#include "executor/subscriber.hpp"

namespace redgrid::detail::lock {

/// Where a release is announced.
inline Channel channel_of(const Target& lock) {
  return {Channel::Type::automatic, lock.prefixed("redisson_lock__channel")};
}

/// The key that counts fencing tokens.
inline std::string counter_of(const Target& lock) { return lock.prefixed("redisson_lock_token"); }

/// The key that refuses a late copy of `owner`'s request.
inline std::string tombstone_of(const Target& lock, std::string_view owner) {
  return lock.prefixed("redgrid_tombstone").append(1, ':').append(owner);
}

}  // namespace redgrid::detail::lock
