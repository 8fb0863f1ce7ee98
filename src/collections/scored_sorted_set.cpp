#include <array>
#include <charconv>
#include <cmath>
#include <string_view>
#include <utility>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/scored_sorted_set_core.hpp>

#include "codec/number_text.hpp"
#include "collections/members.hpp"
#include "collections/scored_rank_after.lua.hpp"

namespace redgrid::detail::scored {
namespace {

using Frame = void (*)(const Target&, CallBuilder&);

constexpr Command add_with(Frame options) { return {.name = "ZADD", .frame = options}; }
constexpr Command rank_after(Frame commands) {
  return {.script = &lua::scored_rank_after, .frame = commands};
}

constexpr Command read_range{.name = "ZRANGE", .effect = Effect::read};

// A member that has been added again meanwhile keeps its newer score.
constexpr Command pop_entries = members::pop_command([](const Scope& scope, Reply& popped) {
  members::put_back(scope, popped, {"zadd", "nx"});
});

PendingCall finish_range(CallBuilder& call, Order order, Scores scores) {
  if (order == Order::descending) call.arg("REV");
  if (scores == Scores::with) call.arg("WITHSCORES");
  return call.build();
}

}  // namespace

constexpr Kind kind{"RScoredSortedSet"};

constexpr Command add{.name = "ZADD"};
constexpr Command add_score{.name = "ZINCRBY"};
constexpr Command add_if_absent = add_with([](const Target&, CallBuilder& c) { c.shared("NX"); });
constexpr Command add_if_exists =
    add_with([](const Target&, CallBuilder& c) { c.shared("XX").shared("CH"); });
constexpr Command add_if_greater =
    add_with([](const Target&, CallBuilder& c) { c.shared("GT").shared("CH"); });
constexpr Command add_if_less =
    add_with([](const Target&, CallBuilder& c) { c.shared("LT").shared("CH"); });

constexpr Command add_and_get_rank =
    rank_after([](const Target&, CallBuilder& c) { c.shared("zadd").shared("zrank"); });
constexpr Command add_and_get_rev_rank =
    rank_after([](const Target&, CallBuilder& c) { c.shared("zadd").shared("zrevrank"); });
constexpr Command add_score_and_get_rank =
    rank_after([](const Target&, CallBuilder& c) { c.shared("zincrby").shared("zrank"); });
constexpr Command add_score_and_get_rev_rank =
    rank_after([](const Target&, CallBuilder& c) { c.shared("zincrby").shared("zrevrank"); });

constexpr Command score{
    .name = "ZMSCORE", .effect = Effect::read, .merge = Merge::same_keys, .split = Split::element};
constexpr Command rank{.name = "ZRANK", .effect = Effect::read};
constexpr Command rev_rank{.name = "ZREVRANK", .effect = Effect::read};
constexpr Command size{.name = "ZCARD", .effect = Effect::read};
constexpr Command count{.name = "ZCOUNT", .effect = Effect::read};
constexpr Command scan{.name = "ZSCAN", .effect = Effect::master_read};

constexpr Command remove{.name = "ZREM"};
constexpr Command remove_by_rank{.name = "ZREMRANGEBYRANK"};
constexpr Command remove_by_score{.name = "ZREMRANGEBYSCORE"};
constexpr Command clear{.name = "UNLINK"};

CallBuilder& add_bound(const Scope& scope, CallBuilder& call, ScoreBound bound) {
  if (std::isnan(bound.score)) throw scope.error(Errc::invalid_argument, "a score cannot be NaN");
  std::array<char, 32> text{'('};
  const char* end = std::to_chars(&text[1], text.data() + text.size(), bound.score).ptr;
  const char* begin = &text[bound.included ? 1 : 0];
  return call.arg(std::string_view(begin, end));
}

PendingCall within(const Scope& scope, const Command& command, ScoreRange range) {
  CallBuilder call(scope, command);
  add_bound(scope, call, range.low);
  return add_bound(scope, call, range.high).build();
}

PendingCall by_rank(const Scope& scope, Order order, Scores scores, std::int64_t first,
                    std::int64_t last) {
  return finish_range(CallBuilder(scope, read_range).arg(first).arg(last), order, scores);
}

PendingCall by_score(const Scope& scope, Order order, Scores scores, ScoreRange range,
                     std::size_t offset, std::size_t limit) {
  if (order == Order::descending) std::swap(range.low, range.high);
  CallBuilder call(scope, read_range);
  add_bound(scope, call, range.low);
  add_bound(scope, call, range.high).arg("BYSCORE");
  return finish_range(call.arg("LIMIT").arg(capped(offset)).arg(capped(limit)), order, scores);
}

PendingCall pop(const Scope& scope, Order order, std::size_t limit) {
  return members::pop(scope, pop_entries, order == Order::ascending ? "zpopmin" : "zpopmax", limit);
}

double score_of(const Reply& reply) { return parse_number<double>(reply.text()); }

}  // namespace redgrid::detail::scored
