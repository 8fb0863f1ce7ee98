#include <limits>
#include <utility>

#include <redgrid/locks/rate_limiter.hpp>

#include "coordination/wait_loop.hpp"
#include "locks/limiter_acquire.lua.hpp"
#include "locks/limiter_configure.lua.hpp"

namespace redgrid::detail::limiter {
namespace {

// Lua counts in doubles.
constexpr std::int64_t max_rate = std::int64_t{1} << 53U;
// A log entry has four bytes for its permits.
constexpr std::int64_t max_permits = std::numeric_limits<std::uint32_t>::max();

std::vector<std::string> side_keys(const Target& target) {
  const std::string value = target.suffixed("value");
  const std::string log = target.suffixed("permits");
  const std::string client = ':' + target.engine->id;
  return {value, log, value + client, log + client};
}

void add_side_keys(const Target& target, CallBuilder& call) {
  for (const std::string& key : side_keys(target)) call.key(key);
}

constexpr Command set_up{.script = &lua::limiter_configure, .frame = add_side_keys};
constexpr Command read_settings{.name = "HMGET", .effect = Effect::read};
constexpr Command take{.script = &lua::limiter_acquire,
                       .merge = Merge::same_keys,
                       .split = Split::element,
                       .takes_id = true,
                       .frame = add_side_keys};

void check_rate(const Scope& scope, const Rate& rate) {
  if (rate.permits <= 0 || rate.permits > max_rate || rate.interval <= 0ms) {
    throw scope.error(Errc::invalid_argument,
                      "a rate needs 1 to 2^53 permits and a positive interval");
  }
}

void check_request(const Scope& scope, const std::optional<Rate>& setup, std::int64_t permits) {
  if (setup) check_rate(scope, *setup);
  if (permits < 0 || permits > max_permits) {
    throw scope.error(Errc::invalid_argument, "the permits must be from 0 to 2^32 - 1");
  }
}

CallBuilder& add_rate(CallBuilder& call, const Rate& rate, Milliseconds keep_alive) {
  return call.shared(rate.permits)
      .shared(rate.interval.count())
      .shared(rate.type == RateType::per_client ? "1" : "0")
      .shared(keep_alive.count());
}

Task<RateDecision> await_permits(Flow& flow, std::optional<Rate> setup, std::int64_t permits,
                                 Instant deadline) {
  RateDecision answer;
  auto ask = [&]() -> Task<Attempt> {
    const PendingCall pending = try_acquire(flow.scope(), setup, permits);
    answer = decision(co_await flow.send(pending));
    const bool hopeless = deadline_after(answer.retry_after) > deadline;
    co_return answer.granted || hopeless ? Attempt::done() : Attempt::refused(answer.retry_after);
  };
  WaitLoop loop(flow, deadline);
  co_await loop.run(ask);
  co_return answer;
}

}  // namespace

constexpr Kind kind{"RRateLimiter", side_keys};

PendingCall configure(const Scope& scope, Rate rate, std::optional<Ttl> keep_alive, bool replace) {
  check_rate(scope, rate);
  if (keep_alive && keep_alive->length < rate.interval) {
    throw scope.error(Errc::invalid_argument, "the keep-alive cannot be shorter than the interval");
  }
  CallBuilder call(scope, set_up);
  return add_rate(call, rate, keep_alive ? keep_alive->length : 0ms)
      .arg(replace ? "replace" : "keep")
      .build();
}

PendingCall read_rate(const Scope& scope) {
  return CallBuilder(scope, read_settings).arg("rate").arg("interval").arg("type").build();
}

std::optional<Rate> rate(const Reply& reply) {
  if (reply[0].is_nil() || reply[1].is_nil() || reply[2].is_nil()) return std::nullopt;
  const auto number = [](const Reply& field) {
    return Coder<std::int64_t>(Codec::plain).decode(std::string(field.text()));
  };
  return Rate(number(reply[0]), Milliseconds(number(reply[1])),
              reply[2].text() == "1" ? RateType::per_client : RateType::overall);
}

PendingCall try_acquire(const Scope& scope, const std::optional<Rate>& setup,
                        std::int64_t permits) {
  check_request(scope, setup, permits);
  CallBuilder call(scope, take);
  if (setup) {
    add_rate(call, *setup, setup->interval + 1s);
  } else {
    call.shared("");
  }
  return call.arg(permits).build();
}

RateDecision decision(const Reply& reply) {
  if (reply.is_integer()) return {true, reply.integer(), {}};
  return {false, reply[0].integer(), Milliseconds(reply[1].integer())};
}

Pending<RateDecision> acquire(const Scope& scope, const std::optional<Rate>& setup,
                              std::int64_t permits, Duration wait, std::stop_token stop) {
  check_request(scope, setup, permits);
  return make_flow<RateDecision>(scope, std::move(stop),
                                 [setup, permits, deadline = deadline_after(wait)](Flow& flow) {
                                   return await_permits(flow, setup, permits, deadline);
                                 });
}

}  // namespace redgrid::detail::limiter
