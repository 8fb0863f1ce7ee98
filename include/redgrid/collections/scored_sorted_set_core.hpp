#pragma once

#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include <redgrid/collections/scores.hpp>
#include <redgrid/detail/call_builder.hpp>
#include <redgrid/duration.hpp>

/// The byte-level core of `RScoredSortedSet`.
namespace redgrid::detail::scored {

extern const Kind kind;

// Each takes a score, then an encoded member; `add` takes any number of such pairs.
extern const Command add, add_if_absent, add_if_exists, add_if_greater, add_if_less, add_score;
extern const Command add_and_get_rank, add_and_get_rev_rank;
extern const Command add_score_and_get_rank, add_score_and_get_rev_rank;
// Each takes the arguments of the Redis command behind it.
extern const Command score, rank, rev_rank, size, count, scan;
extern const Command remove, remove_by_rank, remove_by_score, clear;
// For `combine`.
extern const Command read_union, read_intersection, read_diff;
extern const Command store_union, store_intersection, store_diff;

enum class Order : bool { ascending, descending };
/// Whether a reply has each member's score after it.
enum class Scores : bool { without, with };

/// Adds a score to a call. Throws if it is NaN.
CallBuilder& add_bound(const Scope& scope, CallBuilder& call, ScoreBound bound);
/// Calls a command that takes a range of scores.
PendingCall within(const Scope& scope, const Command& command, ScoreRange range);

/// Reads a range of ranks.
PendingCall by_rank(const Scope& scope, Order order, Scores scores, std::int64_t first,
                    std::int64_t last);
/// Reads part of a range of scores.
PendingCall by_score(const Scope& scope, Order order, Scores scores, ScoreRange range,
                     std::size_t offset, std::size_t limit);

/// Pops the first `limit` in that order, with scores, or nil. Unless they are claimed, they go
/// back.
PendingCall pop(const Scope& scope, Order order, std::size_t limit);

/// Waits until a `pop` of one entry gets it, and gives that call, or none if the time runs out.
Pending<PendingCall> take(const Scope& scope, Order order, Duration wait, std::stop_token stop);

/// Reads, with scores, what this set and the named ones make; or stores what the named ones make.
PendingCall combine(const Scope& scope, const Command& command,
                    const std::vector<std::string>& names, const Scoring& scoring);

/// The score in a reply.
double score_of(const Reply& reply);

}  // namespace redgrid::detail::scored
