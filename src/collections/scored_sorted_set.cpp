#include <algorithm>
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
#include "coordination/wait_loop.hpp"

namespace redgrid::detail::scored {
namespace {

using Frame = void (*)(const Target&, CallBuilder&);

constexpr Command add_with(Frame options) { return {.name = "ZADD", .frame = options}; }
constexpr Command rank_after(Frame commands) {
  return {.script = &lua::scored_rank_after, .frame = commands};
}

constexpr Command read_range{.name = "ZRANGE", .effect = Effect::read};

// A member that has been added again meanwhile keeps its newer score.
constexpr Command pop_entries = members::pop_command(
    [](const Scope& scope, Reply& popped) { members::put_back(scope, popped, {"zadd", "nx"}); });

PendingCall finish_range(CallBuilder& call, Order order, Scores scores) {
  if (order == Order::descending) call.arg("REV");
  if (scores == Scores::with) call.arg("WITHSCORES");
  return call.build();
}

constexpr Command read_from_sets(std::string_view name) {
  return {.name = name, .effect = Effect::read, .own_keys = true};
}

void add_scoring(const Scope& scope, CallBuilder& call, const Scoring& scoring, std::size_t sets) {
  if (!scoring.weights.empty()) {
    if (scoring.weights.size() != sets) {
      throw scope.error(Errc::invalid_argument, "give one weight for each of the " +
                                                    std::to_string(sets) + " sets, or none");
    }
    call.arg("WEIGHTS");
    for (const double weight : scoring.weights) add_bound(scope, call, weight);
  }
  if (scoring.aggregate != Aggregate::sum) {
    call.arg("AGGREGATE").arg(scoring.aggregate == Aggregate::min ? "MIN" : "MAX");
  }
}

// Nothing announces a new member, and what BZPOPMIN takes is lost with its reply. So a wait asks
// again and again, at first soon.
Task<PendingCall> await_pop(Flow& flow, Order order, Instant deadline) {
  constexpr Nanoseconds longest_pause = 50ms;
  Nanoseconds pause = 500us;
  PendingCall taken;
  auto attempt = [&]() -> Task<Attempt> {
    PendingCall call = pop(flow.scope(), order, 1);
    const Reply& popped = co_await flow.send_to_the_end(call);
    pause = std::min(2 * pause, longest_pause);
    if (popped.is_nil()) co_return Attempt::refused(pause);
    taken = std::move(call);
    co_return Attempt::done();
  };
  WaitLoop loop(flow, deadline);
  co_await loop.run(attempt);
  co_return std::move(taken);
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

constexpr Command read_union = read_from_sets("ZUNION");
constexpr Command read_intersection = read_from_sets("ZINTER");
constexpr Command read_diff = read_from_sets("ZDIFF");
constexpr Command store_union{.name = "ZUNIONSTORE"};
constexpr Command store_intersection{.name = "ZINTERSTORE"};
constexpr Command store_diff{.name = "ZDIFFSTORE"};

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

Pending<PendingCall> take(const Scope& scope, Order order, Duration wait, std::stop_token stop) {
  return make_flow<PendingCall>(scope, std::move(stop),
                                [order, deadline = deadline_after(wait)](Flow& flow) {
                                  return await_pop(flow, order, deadline);
                                });
}

PendingCall combine(const Scope& scope, const Command& command,
                    const std::vector<std::string>& names, const Scoring& scoring) {
  const std::size_t sets = names.size() + (command.reads() ? 1 : 0);
  if (sets == 0) {
    throw scope.error(Errc::invalid_argument, "name at least one set to store; clear() empties");
  }
  // The number comes before the keys, which therefore go as arguments.
  CallBuilder call(scope, command);
  call.arg(capped(sets));
  if (command.reads()) call.arg(scope.target->key);
  for (const std::string& name : names) call.arg(scope.sibling(name).target->key);
  add_scoring(scope, call, scoring, sets);
  return finish_range(call, Order::ascending, command.reads() ? Scores::with : Scores::without);
}

double score_of(const Reply& reply) { return parse_number<double>(reply.text()); }

}  // namespace redgrid::detail::scored
