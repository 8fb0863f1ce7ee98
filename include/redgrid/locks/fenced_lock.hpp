#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string_view>
#include <utility>

#include <redgrid/locks/lock.hpp>

namespace redgrid {
namespace detail::fenced_lock {

extern const Kind kind;
PendingCall last_token(const Scope& scope);
std::optional<std::int64_t> thread_token(const Scope& scope) noexcept;

}  // namespace detail::fenced_lock

/// A `LockGuard` with a fencing token.
class [[nodiscard]] FencedGuard : public LockGuard {
 public:
  /// A guard that holds nothing.
  FencedGuard() = default;
  explicit FencedGuard(detail::Grant granted);

  /// Larger than that of every earlier grant. It stays readable after a loss or a release.
  [[nodiscard]] std::int64_t token() const noexcept { return token_; }

 private:
  std::int64_t token_ = 0;
};

/// An `RLock` whose every grant has a larger token than the last, Java's grants included. A store
/// that refuses a token below the largest that it has seen is safe from a paused holder.
template <class View>
class BasicFencedLock
    : public detail::Viewable<BasicFencedLock<View>, Lockable<View, FencedGuard>> {
  using Base = detail::Viewable<BasicFencedLock, Lockable<View, FencedGuard>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;
  BasicFencedLock(const Client& client, std::string_view name)
      : Base({client, detail::fenced_lock::kind, name}, &detail::lock::protocol) {}

  /// `lock`, which gives the token. Entering again gives the same one.
  [[nodiscard]] std::int64_t lock_and_get_token(std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    this->lock(std::move(stop));
    return token().value();
  }
  [[nodiscard]] std::int64_t lock_and_get_token(Lease lease, std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    this->lock(lease, std::move(stop));
    return token().value();
  }

  /// `try_lock_for`, which gives the token.
  [[nodiscard]] std::optional<std::int64_t> try_lock_and_get_token(Duration wait = {},
                                                                   std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    return this->try_lock_for(wait, std::move(stop)) ? token() : std::nullopt;
  }
  [[nodiscard]] std::optional<std::int64_t> try_lock_and_get_token(Duration wait, Lease lease,
                                                                   std::stop_token stop = {}) const
    requires view::Synchronous<View>
  {
    return this->try_lock_for(wait, lease, std::move(stop)) ? token() : std::nullopt;
  }

  /// The token of this thread's hold, if it has one. Sends nothing.
  [[nodiscard]] std::optional<std::int64_t> token() const noexcept
    requires view::Synchronous<View>
  {
    return detail::fenced_lock::thread_token(this->scope());
  }

  /// The last token that anyone was given; zero if there has been none. Never fence with it.
  [[nodiscard]] Return<std::int64_t> get_token() const {
    return this->deliver(detail::fenced_lock::last_token(this->scope()), [](Reply& last) {
      return detail::decode::Optional<std::int64_t>{Codec::plain}(last).value_or(0);
    });
  }
};

/// The fenced lock in the blocking view.
using RFencedLock = BasicFencedLock<view::Blocking>;

}  // namespace redgrid
