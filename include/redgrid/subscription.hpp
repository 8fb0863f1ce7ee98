#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <redgrid/detail/scope.hpp>
#include <redgrid/error.hpp>

namespace redgrid {
namespace detail {

/// A source of callbacks. Destroying it ends them, and waits for one that is running.
class Feed {
 public:
  virtual ~Feed() = default;
};

}  // namespace detail

/// Told, in order with the messages, of what a subscription could not deliver: a gap in the
/// connection (`unreachable`), an overflow (`backlog_full`), a message that could not be read
/// (`decode_failed`) or a callback that threw (`callback_failed`). Without one they are logged.
using ErrorHandler = std::function<void(const Error&)>;

/// Keeps a callback subscribed, and its client running.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  Subscription(std::unique_ptr<detail::Feed> feed, std::shared_ptr<detail::Session> session)
      : session_(std::move(session)), feed_(std::move(feed)) {}
  Subscription(Subscription&&) noexcept = default;
  Subscription& operator=(Subscription&& other) noexcept {
    feed_ = std::move(other.feed_);
    session_ = std::move(other.session_);
    return *this;
  }
  /// Unsubscribes.
  ~Subscription() = default;

  /// Ends the callbacks. On return none is running, unless this is called from inside one.
  void unsubscribe() noexcept { *this = {}; }

  /// Whether it is subscribed.
  explicit operator bool() const noexcept { return feed_ != nullptr; }

 private:
  std::shared_ptr<detail::Session> session_;
  std::unique_ptr<detail::Feed> feed_;
};

namespace detail::decode {

inline auto subscription(const Scope& scope) {
  return [scope](std::unique_ptr<Feed>& feed) {
    return Subscription(std::move(feed), scope.session());
  };
}

}  // namespace detail::decode
}  // namespace redgrid
