#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/client.hpp>
#include <redgrid/detail/handle.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {
namespace detail::topic {

extern const Kind kind;
extern const Command publish, count_subscribers;

/// Gets a channel's name, without the key prefix, and a message's bytes.
using Receiver = Function<void(const std::string& channel, std::string& message)>;

/// Ends once the subscription is live.
Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Receiver receiver,
                                         ErrorHandler on_error);

}  // namespace detail::topic

/// A channel that delivers each message, at most once, to whoever is subscribed at the time.
/// Shared with Java's `RTopic`. Nothing is stored, and channels span all databases.
template <class T, class View = view::Blocking>
class RTopic : public detail::Viewable<RTopic<T, View>, detail::Handle<View, Coder<T>>> {
  using Base = detail::Viewable<RTopic, detail::Handle<View, Coder<T>>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  RTopic(const Client& client, std::string_view name)
      : RTopic(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RTopic(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::topic::kind, name}, std::move(codec)) {}

  /// Sends a message, and returns how many clients of the same server it went to.
  Return<std::size_t> publish(const T& message) const {
    return this->deliver(this->call(detail::topic::publish).arg(this->settings(), message),
                         detail::decode::count);
  }

  /// Calls `callback(message)` or `callback(channel, message)` for each message, in order, on the
  /// callback pool. The subscription is live when it is returned, and is restored after a gap.
  template <class Callback>
  [[nodiscard]] Return<Subscription> subscribe(Callback callback, ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    constexpr bool with_channel = std::invocable<Callback&, const std::string&, T>;
    static_assert(with_channel || std::invocable<Callback&, T>,
                  "a topic's callback takes (message) or (channel, message)");
    auto receiver = [coder = this->settings(), callback = std::move(callback)](
                        [[maybe_unused]] const std::string& channel, std::string& bytes) mutable {
      if constexpr (with_channel) {
        callback(channel, coder.decode(std::move(bytes)));
      } else {
        callback(coder.decode(std::move(bytes)));
      }
    };
    return this->deliver(
        detail::topic::subscribe(this->scope(), std::move(receiver), std::move(on_error)),
        detail::decode::subscription(this->scope()));
  }

  /// How many clients are subscribed.
  [[nodiscard]] Return<std::size_t> count_subscribers() const {
    return this->deliver(this->call(detail::topic::count_subscribers),
                         [](const Reply& reply) { return detail::decode::count(reply[1]); });
  }
};

}  // namespace redgrid
