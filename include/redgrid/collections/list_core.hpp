#pragma once

#include <redgrid/detail/call_builder.hpp>

/// The byte-level core of `RList`, beyond what it shares with `RQueue`.
namespace redgrid::detail::list {

extern const Kind kind;

// Each takes the arguments of the Redis command behind it.
extern const Command insert_beside, trim;
// Each takes an index, then any encoded elements.
extern const Command set, fast_set, insert, remove_at;
// Each takes encoded elements.
extern const Command remove_all, retain_all;

}  // namespace redgrid::detail::list
