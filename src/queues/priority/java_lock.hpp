#pragma once

/// \file
/// The lock that Java holds while it changes a priority queue. We never take it: each change is
/// one script, which refuses to run while the lock is held.

#include <cstdint>
#include <string>

#include "coordination/wait_loop.hpp"

namespace redgrid::detail::priority {

std::string lock_key(const Scope& queue);

/// What a wait does about such a refusal.
Attempt await_unlock(WaitLoop& loop, const Scope& queue);

/// How long a change outlasts an absent server.
enum class Patience : std::uint8_t {
  usual,
  /// For an element that goes back, which exists nowhere else.
  chore,
};

/// Sends a change again until the lock is free, and gives its reply.
Task<Reply> send_unlocked(Flow& flow, PendingCall change, Patience patience);

}  // namespace redgrid::detail::priority
