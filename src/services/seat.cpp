#include "services/seat.hpp"

#include <algorithm>
#include <utility>

#include "coordination/object_meters.hpp"
#include "coordination/wait_loop.hpp"
#include "locks/lock_names.hpp"
#include "services/election_steps.lua.hpp"
#include "services/strategic_round.hpp"

namespace redgrid::detail::election {
namespace {

// A take reads every seat.
constexpr std::size_t most_leaders = 1000;

constexpr Command step_on(Route route) {
  return {.script = &lua::election_steps,
          .effect = Effect::idempotent,
          .merge = Merge::any_keys,
          .split = Split::element,
          .route = route,
          .takes_publish_verb = true};
}
constexpr Command step = step_on(Route::shared);
constexpr Command renewal_step = step_on(Route::renewal);

Lease lease_of(const Scope& scope, const ElectionOptions& options) {
  return options.lease.value_or(Lease(engine_of(scope).config.lock_watchdog_timeout));
}

Task<Attempt> try_for_seat(Flow& flow, const Bid& bid, Grant& grant) {
  std::optional<Duration> pause;
  if (bid.strategy) pause = co_await seek_nomination(flow, bid);
  if (pause) co_return Attempt::refused(*pause);

  const auto seat = std::make_shared<Seat>(flow.scope(), bid.options);
  pause = co_await seat->take(flow, bid);
  if (pause) co_return Attempt::refused(*pause);
  grant = Grant(seat);
  co_await await_replication(flow, grant);
  co_return grant ? Attempt::done() : Attempt::refused(Duration());
}

}  // namespace

Seat::Seat(const Scope& scope, const ElectionOptions& options)
    : RequestedHold(scope, lease_of(scope, options)),
      owner_(engine_of(scope).unique_id()),
      min_lease_(options.min_lease.milliseconds()) {
  if (options.auto_extend) renew_own_lease();
}

Task<std::optional<Duration>> Seat::take(Flow& flow, const Bid& bid) {
  const Target& election = *scope().target;
  const Instant asked = Clock::now();
  // The minimum lease is there from the start, so that it holds even if the leader crashes.
  const PendingCall taking = CallBuilder(scope(), step)
                                 .key(lock::tombstone_of(election, owner_))
                                 .key(lock::counter_of(election))
                                 .arg("take")
                                 .arg(owner_)
                                 .arg(std::max(lease(), min_lease_).count())
                                 .arg(static_cast<std::int64_t>(bid.options.max_leaders))
                                 .arg(bid.node_id)
                                 .build();
  co_await request(flow, taking);
  const std::int64_t answer = taking.value().integer();
  if (answer > 0) set_token(answer);
  conclude(answer > 0, asked);
  if (answer > 0) co_return std::nullopt;
  co_return Milliseconds(-answer);
}

PendingCall Seat::renewal(Milliseconds length) const {
  return CallBuilder(scope(), renewal_step).arg("renew").arg(owner_).arg(length.count()).build();
}

Task<bool> Seat::give_back(Flow& flow) {
  const PendingCall vacating = freeing(copy_at_large());
  co_await let_go(flow, vacating);
  // A resend finds the seat gone if the first copy freed it.
  co_return vacating.value().integer() == 1 || vacating.call().resent();
}

PendingCall Seat::freeing(bool for_good) const {
  CallBuilder call(scope(), step);
  if (for_good) call.key(lock::tombstone_of(*scope().target, owner_));
  call.arg(for_good ? "bury" : "free").arg(owner_).arg(occupied_ ? min_lease_.count() : 0);
  return call.arg(lock::channel_of(*scope().target).name).build();
}

void check_bid(const Scope& scope, const Bid& bid) {
  check_lease(scope, bid.options.lease);
  const std::size_t limit = bid.options.max_leaders;
  if (bid.strategy && limit != 1) {
    throw scope.error(Errc::invalid_argument, "a round has one winner, so max_leaders must be 1");
  }
  if (limit < 1 || limit > most_leaders) {
    throw scope.error(Errc::invalid_argument,
                      fmt::format("max_leaders must be from 1 to {}", most_leaders));
  }
}

Task<Grant> win_seat(Flow& flow, const Bid& bid) {
  Grant grant;
  WaitLoop loop(flow, deadline_after(bid.options.wait), lock::channel_of);
  auto attempt = [&] { return try_for_seat(flow, bid, grant); };
  co_await loop.run(attempt);
  auto& meters = flow.engine().service<ObjectMeters>();
  (grant ? meters.leader_terms : meters.leader_skips).add();
  co_return std::move(grant);
}

}  // namespace redgrid::detail::election
