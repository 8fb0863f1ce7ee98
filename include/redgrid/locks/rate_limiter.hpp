#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string_view>
#include <utility>

#include <redgrid/object.hpp>

namespace redgrid {

/// Whom a rate applies to.
enum class RateType {
  overall,     ///< All clients together.
  per_client,  ///< Each `Client` by itself.
};

/// So many permits in any span of `interval`.
struct Rate {
  Rate(std::int64_t count, Duration per, RateType applies_to = RateType::overall)
      : permits(count), interval(per.milliseconds()), type(applies_to) {}

  std::int64_t permits;
  std::chrono::milliseconds interval;
  RateType type;

  friend bool operator==(const Rate&, const Rate&) = default;
};

/// The answer to a request for permits.
struct [[nodiscard]] RateDecision {
  bool granted = false;
  /// The permits left afterwards.
  std::int64_t remaining = 0;
  /// After a refusal, the time until enough permits will have come back.
  std::chrono::milliseconds retry_after{};

  /// Whether the permits were granted.
  explicit operator bool() const noexcept { return granted; }
};

namespace detail::limiter {

extern const Kind kind;
PendingCall configure(const Scope& scope, Rate rate, std::optional<Ttl> keep_alive, bool replace);
PendingCall read_rate(const Scope& scope);
PendingCall try_acquire(const Scope& scope, const std::optional<Rate>& setup, std::int64_t permits);
Pending<RateDecision> acquire(const Scope& scope, const std::optional<Rate>& setup,
                              std::int64_t permits, Duration wait, std::stop_token stop);
RateDecision decision(const Reply& reply);
std::optional<Rate> rate(const Reply& reply);

}  // namespace detail::limiter

/// A sliding-window rate limiter: no span of the interval grants more than the rate.
template <class View>
class BasicRateLimiter
    : public detail::Viewable<BasicRateLimiter<View>, Object<View, std::optional<Rate>>> {
  using Base = detail::Viewable<BasicRateLimiter, Object<View, std::optional<Rate>>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;

  /// With a `rate`, the limiter sets itself up whenever it is used and has no rate stored, and
  /// expires when it has been idle for its interval.
  BasicRateLimiter(const Client& client, std::string_view name,
                   std::optional<Rate> rate = std::nullopt)
      : Base({client, detail::limiter::kind, name}, rate) {}

  /// Sets the rate; false if one is set already. With `keep_alive`, at least the interval, the
  /// limiter expires after so long without use.
  Return<bool> try_set_rate(RateType type, std::int64_t permits, Duration interval,
                            std::optional<Ttl> keep_alive = std::nullopt) const {
    return this->deliver(
        detail::limiter::configure(this->scope(), {permits, interval, type}, keep_alive, false),
        detail::decode::flag);
  }

  /// Replaces the rate, and forgets the permits granted so far. Under `per_client`, other clients
  /// count theirs against the new rate.
  Return<void> set_rate(RateType type, std::int64_t permits, Duration interval,
                        std::optional<Ttl> keep_alive = std::nullopt) const {
    return this->deliver(
        detail::limiter::configure(this->scope(), {permits, interval, type}, keep_alive, true),
        detail::decode::nothing);
  }

  /// The stored rate, if there is one.
  [[nodiscard]] Return<std::optional<Rate>> get_config() const {
    return this->deliver(detail::limiter::read_rate(this->scope()), detail::limiter::rate);
  }

  /// The permits that could be taken now.
  [[nodiscard]] Return<std::int64_t> available_permits() const {
    return this->deliver(detail::limiter::try_acquire(this->scope(), this->settings(), 0),
                         detail::decode::integer);
  }

  /// Takes all of the permits now, or none.
  [[nodiscard]] Return<RateDecision> try_acquire(std::int64_t permits = 1) const {
    return this->deliver(detail::limiter::try_acquire(this->scope(), this->settings(), permits),
                         detail::limiter::decision);
  }

  /// Waits up to `wait` for the permits. Refuses at once if they cannot come back in time.
  [[nodiscard]] Return<RateDecision> try_acquire(std::int64_t permits, Duration wait,
                                                 std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return await(permits, wait, std::move(stop), detail::decode::itself);
  }
  [[nodiscard]] Return<RateDecision> try_acquire(Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return try_acquire(1, wait, std::move(stop));
  }

  /// Waits for the permits. Waiters are not served in order.
  Return<void> acquire(std::int64_t permits = 1, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return await(permits, Duration::forever(), std::move(stop), detail::decode::nothing);
  }
  Return<void> acquire(std::stop_token stop) const
    requires view::Immediate<View>
  {
    return acquire(1, std::move(stop));
  }

 private:
  auto await(std::int64_t permits, Duration wait, std::stop_token stop, auto decode) const {
    return this->deliver(
        detail::limiter::acquire(this->scope(), this->settings(), permits, wait, std::move(stop)),
        decode);
  }
};

/// The rate limiter in the blocking view.
using RRateLimiter = BasicRateLimiter<view::Blocking>;

}  // namespace redgrid
