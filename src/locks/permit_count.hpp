#pragma once

#include <cstdint>
#include <limits>

#include "executor/subscriber.hpp"

/// What both kinds of semaphore know of their count.
namespace redgrid::detail::semaphore {

/// Java counts in an `int`.
inline constexpr std::int64_t most_permits = std::numeric_limits<std::int32_t>::max();

Channel channel_of(const Target& target);

/// Throws unless the number is within the bounds.
void check_permits(const Scope& scope, std::int64_t permits, std::int64_t least = 0,
                   std::int64_t most = most_permits);

}  // namespace redgrid::detail::semaphore
