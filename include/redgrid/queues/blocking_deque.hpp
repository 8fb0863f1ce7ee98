#pragma once

#include <concepts>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/queues/deque.hpp>

namespace redgrid {

/// An `RBlockingQueue` with the methods of `RDeque`, which can wait at both ends. Shared with
/// Java's `RBlockingDeque`.
template <class T, class View = view::Blocking>
class RBlockingDeque
    : public detail::Viewable<RBlockingDeque<T, View>,
                              detail::DoubleEnded<T, View, RBlockingQueue<T, View>>> {
  using Base =
      detail::Viewable<RBlockingDeque, detail::DoubleEnded<T, View, RBlockingQueue<T, View>>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  using Base::move;
  using Base::poll_first;
  using Base::poll_last;

  RBlockingDeque(const Client& client, std::string_view name)
      : RBlockingDeque(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RBlockingDeque(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::queue::deque_kind, name}, std::move(codec)) {}

  /// The same object, without the methods that wait.
  operator RDeque<T, View>() const {  // NOLINT(google-explicit-constructor)
    return {this->binding(), this->coder(), this->current_view()};
  }

  /// Java's name for `add_first` on a blocking deque.
  Return<void> put_first(const T& element) const { return this->add_first(element); }
  /// Java's name for `add_last` on a blocking deque.
  Return<void> put_last(const T& element) const { return this->add_last(element); }

  /// The same as `take`.
  [[nodiscard]] Return<T> take_first(std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->take(std::move(stop));
  }
  /// Waits for the tail, removes it and returns it.
  [[nodiscard]] Return<T> take_last(std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->take_with(detail::queue::poll_last, std::move(stop));
  }

  /// The same as `poll`.
  [[nodiscard]] Return<std::optional<T>> poll_first(Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->poll(wait, std::move(stop));
  }
  /// Waits up to `wait` for the tail.
  [[nodiscard]] Return<std::optional<T>> poll_last(Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->poll_with(detail::queue::poll_last, wait, std::move(stop));
  }

  /// The same as `poll_from_any`.
  [[nodiscard]] Return<std::optional<QueueElement<T>>> poll_first_from_any(
      Duration wait, const std::vector<std::string>& others, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->poll_from_any(wait, others, std::move(stop));
  }
  /// Waits up to `wait` for the tail of this deque or of one of `others`, tried in that order.
  [[nodiscard]] Return<std::optional<QueueElement<T>>> poll_last_from_any(
      Duration wait, const std::vector<std::string>& others, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->poll_any_with(detail::queue::poll_last, wait, others, std::move(stop));
  }

  /// Waits up to `wait` for an element to `move`.
  Return<std::optional<T>> move(QueueEnd from, std::string_view destination, QueueEnd to,
                                Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(this->await_move(from, destination, to, wait, std::move(stop)),
                         this->if_taken());
  }

  /// The same as `subscribe_on_elements`.
  template <class Callback>
  [[nodiscard]] Return<Subscription> subscribe_on_first_elements(Callback callback,
                                                                 ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    return this->subscribe_on_elements(std::move(callback), std::move(on_error));
  }
  /// As `subscribe_on_elements`, from the tail.
  template <class Callback>
  [[nodiscard]] Return<Subscription> subscribe_on_last_elements(Callback callback,
                                                                ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    return this->subscribe_with(detail::queue::poll_last, std::move(callback), std::move(on_error));
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RBlockingDeque<T, View>> = true;
