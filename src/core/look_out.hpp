#pragma once

#include "core/time.hpp"

namespace redgrid::detail {

/// For a thread that looks for a reply instead of sleeping: lets other threads go first, and says
/// whether to look again. False from `limit` on, and for a while after another thread has kept the
/// core for long, because a sleeper would have got it back sooner.
bool keep_looking(Instant limit) noexcept;

}  // namespace redgrid::detail
