#pragma once

#include <cstdint>
#include <stop_token>
#include <string_view>
#include <utility>

#include <redgrid/object.hpp>

namespace redgrid {
namespace detail::latch {

extern const Kind kind;
PendingCall try_set_count(const Scope& scope, std::int64_t count);
PendingCall count_down(const Scope& scope);
PendingCall count(const Scope& scope);
PendingCall del(const Scope& scope);
Pending<bool> wait(const Scope& scope, Duration wait, std::stop_token stop);

}  // namespace detail::latch

/// Lets any number of waiters go on once a count has reached zero. An absent latch is open.
template <class View>
class BasicCountDownLatch : public detail::Viewable<BasicCountDownLatch<View>, Object<View>> {
  using Base = detail::Viewable<BasicCountDownLatch, Object<View>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;
  BasicCountDownLatch(const Client& client, std::string_view name)
      : Base({client, detail::latch::kind, name}, {}) {}

  /// Closes the latch with `count`, which cannot be negative; false if it is closed already.
  Return<bool> try_set_count(std::int64_t count) const {
    return this->deliver(detail::latch::try_set_count(this->scope(), count), detail::decode::flag);
  }

  /// Lowers the count by one, unless the latch is open.
  Return<void> count_down() const {
    return this->deliver(detail::latch::count_down(this->scope()), detail::decode::nothing);
  }

  /// The count; zero if the latch is open.
  [[nodiscard]] Return<std::int64_t> get_count() const {
    return this->deliver(detail::latch::count(this->scope()), [](Reply& count) {
      return detail::decode::Optional<std::int64_t>{Codec::plain}(count).value_or(0);
    });
  }

  /// Waits until the latch is open.
  Return<void> wait(std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::latch::wait(this->scope(), Duration::forever(), std::move(stop)),
                         detail::decode::nothing);
  }

  /// Waits up to `wait`; false if the latch is still closed.
  [[nodiscard]] Return<bool> wait_for(Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::latch::wait(this->scope(), wait, std::move(stop)),
                         detail::decode::itself);
  }

  /// Opens the latch and wakes its waiters; false if it was open.
  Return<bool> del() const {
    return this->deliver(detail::latch::del(this->scope()), detail::decode::flag);
  }
};

/// The latch in the blocking view.
using RCountDownLatch = BasicCountDownLatch<view::Blocking>;

}  // namespace redgrid
