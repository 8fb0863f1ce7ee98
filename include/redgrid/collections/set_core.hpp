#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/detail/call_builder.hpp>

/// The byte-level core of `RSet`.
namespace redgrid::detail::set {

extern const Kind kind;

// Each takes the arguments of the Redis command behind it, or else encoded members.
extern const Command add, try_add, remove, retain, contains, contains_each, size, clear;
extern const Command read_all, random, scan;

// For `combine`.
extern const Command read_union, read_intersection, read_diff;
extern const Command store_union, store_intersection, store_diff;

/// Calls `command` on this set and the sets called `names`.
PendingCall combine(const Scope& scope, const Command& command,
                    const std::vector<std::string>& names);

/// Begins a move to the set called `destination`. It takes the member.
CallBuilder move_to(const Scope& scope, std::string_view destination);

/// Pops a list of up to `limit` members, or nil. Unless it is claimed, they go back.
PendingCall pop(const Scope& scope, std::size_t limit);

}  // namespace redgrid::detail::set
