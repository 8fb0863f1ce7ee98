#pragma once

#include <string>
#include <string_view>

#include <redgrid/locks/lock.hpp>

namespace redgrid::test {

/// Takes the lock that Java holds while it changes the priority queue called `name`. The name
/// must have a {hash tag}.
inline LockGuard take_java_lock(const Client& client, std::string_view name) {
  return RLock(client, "redisson_sortedset_lock:" + std::string(name)).acquire();
}

}  // namespace redgrid::test
