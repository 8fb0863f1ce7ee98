#pragma once

#include <concepts>
#include <iterator>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/detail/callback.hpp>
#include <redgrid/detail/encode.hpp>
#include <redgrid/queues/queue.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {

/// An element, and the name of the queue that it came from.
template <class T>
struct QueueElement {
  std::string queue;
  T value;
};

/// An `RQueue` that can also wait for elements, shared with Java's `RBlockingQueue`.
/// A wait that is stopped returns an element that it has already taken, or throws
/// `Errc::cancelled`.
template <class T, class View = view::Blocking>
class RBlockingQueue : public detail::Viewable<RBlockingQueue<T, View>, RQueue<T, View>> {
  using Base = detail::Viewable<RBlockingQueue, RQueue<T, View>>;
  using Taken = detail::queue::Taken;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  using RQueue<T, View>::offer;
  using RQueue<T, View>::poll;
  using RQueue<T, View>::poll_last_and_offer_first_to;

  /// Adds at the tail, waiting for room if the queue is bounded. In a batch it is `add`.
  Return<void> put(const T& element, [[maybe_unused]] std::stop_token stop = {}) const {
    if constexpr (view::Immediate<View>) {
      if (detail::bounded::is(this->scope())) {
        return this->deliver(await_room(element, Duration::forever(), std::move(stop)),
                             detail::decode::nothing);
      }
    }
    return this->add(element);
  }

  /// Adds at the tail; false if the queue is bounded and has no room within `wait`.
  [[nodiscard]] Return<bool> offer(const T& element, Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    if (!detail::bounded::is(this->scope())) return offer(element);
    return this->deliver(await_room(element, wait, std::move(stop)), detail::decode::itself);
  }

  /// Waits for the head, removes it and returns it.
  [[nodiscard]] Return<T> take(std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return take_with(detail::queue::poll, std::move(stop));
  }

  /// Waits up to `wait` for the head.
  [[nodiscard]] Return<std::optional<T>> poll(Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return poll_with(detail::queue::poll, wait, std::move(stop));
  }

  /// Waits up to `wait` for the head of this queue or of one of `others`, tried in that order.
  [[nodiscard]] Return<std::optional<QueueElement<T>>> poll_from_any(
      Duration wait, const std::vector<std::string>& others, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return poll_any_with(detail::queue::poll, wait, others, std::move(stop));
  }

  /// Waits up to `wait` to move the last element to the head of `destination`, and returns it.
  Return<std::optional<T>> poll_last_and_offer_first_to(std::string_view destination, Duration wait,
                                                        std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(
        await_move(QueueEnd::last, destination, QueueEnd::first, wait, std::move(stop)),
        if_taken());
  }
  /// The same without a limit.
  Return<T> take_last_and_offer_first_to(std::string_view destination,
                                         std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(await_move(QueueEnd::last, destination, QueueEnd::first,
                                    Duration::forever(), std::move(stop)),
                         taken_element());
  }

  /// Takes elements one at a time and passes each to `callback`, on the callback pool. An element
  /// that cannot be decoded is reported and stays at the head, to be tried again after a pause.
  template <class Callback>
  [[nodiscard]] Return<Subscription> subscribe_on_elements(Callback callback,
                                                           ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    return subscribe_with(detail::queue::poll, std::move(callback), std::move(on_error));
  }

 protected:
  [[nodiscard]] auto take_with(detail::queue::Pop pop, std::stop_token stop) const {
    return this->deliver(
        detail::queue::take({this->scope()}, Duration::forever(), std::move(stop), pop),
        taken_element());
  }

  [[nodiscard]] auto poll_with(detail::queue::Pop pop, Duration wait, std::stop_token stop) const {
    return this->deliver(detail::queue::take({this->scope()}, wait, std::move(stop), pop),
                         if_taken());
  }

  [[nodiscard]] auto poll_any_with(detail::queue::Pop pop, Duration wait,
                                   const std::vector<std::string>& others,
                                   std::stop_token stop) const {
    std::vector<detail::Scope> queues{this->scope()};
    for (const std::string& name : others) queues.push_back(this->scope().sibling(name));
    return this->deliver(detail::queue::take(std::move(queues), wait, std::move(stop), pop),
                         [decode = element()](Taken& taken) -> std::optional<QueueElement<T>> {
                           if (!taken.pop) return std::nullopt;
                           return {{std::string(taken.pop.scope().name()), taken.claim(decode)}};
                         });
  }

  [[nodiscard]] auto await_move(QueueEnd from, std::string_view destination, QueueEnd to,
                                Duration wait, std::stop_token stop) const {
    const detail::Scope& scope = this->scope();
    return detail::queue::move(scope, {from, scope.sibling(destination), to}, wait,
                               std::move(stop));
  }

  template <class Callback>
  [[nodiscard]] auto subscribe_with(detail::queue::Pop pop, Callback callback,
                                    ErrorHandler on_error) const {
    constexpr bool fits = detail::callback::Takes<Callback&, T>;
    static_assert(fits, "a queue's callback takes (element)");
    auto consume = [decode = element(), callback = detail::callback::or_stand_in<fits>(callback)](
                       Taken& taken) mutable { callback(taken.claim(decode)); };
    return this->deliver(
        detail::queue::consume(this->scope(), std::move(consume), std::move(on_error), pop),
        detail::decode::subscription(this->scope()));
  }

  [[nodiscard]] auto if_taken() const {
    return [decode = element()](Taken& taken) {
      return taken.pop ? std::optional<T>(taken.claim(decode)) : std::nullopt;
    };
  }

 private:
  [[nodiscard]] auto element() const { return detail::decode::Value<T>{this->coder()}; }

  [[nodiscard]] auto taken_element() const {
    return [decode = element()](Taken& taken) { return taken.claim(decode); };
  }

  [[nodiscard]] auto await_room(const T& added, Duration wait, std::stop_token stop) const {
    const detail::Scope& scope = this->scope();
    return detail::bounded::offer(scope, detail::encode_for(scope, this->coder(), added), wait,
                                  std::move(stop));
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RBlockingQueue<T, View>> = true;
