#pragma once

#include "core/time.hpp"

namespace redgrid::detail {

/// How long a thread looks for a local server's reply before it sleeps. Being woken takes as long.
inline constexpr auto longest_look_out = 50us;

/// Lets other threads go first, instead of sleeping. It declines, with false, for a while after
/// another thread has kept the core for long, because a sleeper would have got it back sooner.
bool step_aside(Instant now) noexcept;

/// For a thread that looks for a reply: steps aside, and says whether to look again. False from
/// `limit` on.
bool keep_looking(Instant limit) noexcept;

}  // namespace redgrid::detail
