#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>

#include <redgrid/detail/callback.hpp>
#include <redgrid/detail/handle.hpp>
#include <redgrid/stream.hpp>
#include <redgrid/subscription.hpp>
#include <redgrid/topics/topic_core.hpp>

namespace redgrid {

/// The methods of every topic. Its stream gives `Item`s: a `T` or a `TopicMessage<T>`.
template <class T, class Item, class View>
class Subscribable : public detail::Handle<View, Coder<T>> {
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using detail::Handle<View, Coder<T>>::Handle;

  /// Calls `callback(message)` or `callback(channel, message)` for each message, in order, on the
  /// callback pool. The subscription is live when it is returned, and is restored after a gap.
  template <class Callback>
  [[nodiscard]] Return<Subscription> subscribe(Callback callback, ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    constexpr bool with_channel = detail::callback::Takes<Callback&, const std::string&, T>;
    constexpr bool fits = with_channel || detail::callback::Takes<Callback&, T>;
    static_assert(fits, "a topic's callback takes (message) or (channel, message)");
    auto receiver = [coder = this->settings(),
                     callback = detail::callback::or_stand_in<fits>(callback)](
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

  /// Subscribes, and keeps the messages until the stream's `next` asks for them. Where some were
  /// missed, one `next` fails with what a subscription's `ErrorHandler` would be told.
  [[nodiscard]] Return<Stream<Item>> stream() const
    requires view::Immediate<View>
  {
    const auto backlog = detail::topic::make_backlog(this->scope());
    auto open = [backlog, decode = item(), keep = detail::decode::subscription(this->scope())](
                    std::unique_ptr<detail::Feed>& feed) {
      return Stream<Item>([backlog, decode, subscription = keep(feed)](std::stop_token stop) {
        return view::Async().deliver(detail::topic::reserve(backlog, std::move(stop)), decode);
      });
    };
    return this->deliver(detail::topic::fill(backlog), std::move(open));
  }

 private:
  [[nodiscard]] auto item() const {
    return [coder = this->settings()](std::unique_ptr<detail::topic::Reservation>& entry) -> Item {
      TopicMessage<std::string> message = entry->claim();
      if constexpr (std::same_as<Item, T>) {
        return coder.decode(std::move(message.value));
      } else {
        return {std::move(message.channel), coder.decode(std::move(message.value))};
      }
    };
  }
};

/// The methods of a topic that is one channel.
template <class T, class View, const detail::Command& Publish, const detail::Command& Count>
class BasicTopic : public Subscribable<T, T, View> {
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Subscribable<T, T, View>::Subscribable;

  /// Sends a message, and returns how many clients of the same server it went to.
  Return<std::size_t> publish(const T& message) const {
    return this->deliver(this->call(Publish).arg(this->settings(), message), detail::decode::count);
  }

  /// How many clients are subscribed.
  [[nodiscard]] Return<std::size_t> count_subscribers() const {
    return this->deliver(this->call(Count),
                         [](const Reply& reply) { return detail::decode::count(reply[1]); });
  }
};

}  // namespace redgrid
