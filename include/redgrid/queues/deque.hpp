#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/queues/queue.hpp>

namespace redgrid {
namespace detail {

/// Gives a `Queue` the methods that work at either end.
template <class T, class View, class Queue>
class DoubleEnded : public Queue {
 protected:
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Queue::Queue;

  /// Adds at the head.
  Return<void> add_first(const T& element) const {
    return this->deliver(this->with(queue::add_first, element), decode::nothing);
  }
  /// The same as `add`.
  Return<void> add_last(const T& element) const { return this->add(element); }
  /// Adds at the head, and returns true.
  Return<bool> offer_first(const T& element) const {
    return this->deliver(this->with(queue::add_first, element), decode::flag);
  }
  /// The same as `offer`.
  Return<bool> offer_last(const T& element) const { return this->offer(element); }
  /// Adds each element of a range at the head, in one step, so that the last becomes the head.
  template <class Range = std::initializer_list<T>>
  Return<void> add_all_first(Range&& elements) const {
    auto call = this->call(queue::add_first);
    return this->deliver(call.args(this->coder(), elements).if_no_args(Reply()), decode::nothing);
  }

  /// Adds at the head unless the deque is empty. Returns the new size, which then is 0.
  Return<std::size_t> add_first_if_exists(const T& element) const {
    return this->deliver(this->with(queue::add_first_if_exists, element), decode::count);
  }
  /// Adds at the tail unless the deque is empty. Returns the new size, which then is 0.
  Return<std::size_t> add_last_if_exists(const T& element) const {
    return this->deliver(this->with(queue::add_if_exists, element), decode::count);
  }

  /// The same as `poll`.
  [[nodiscard]] Return<std::optional<T>> poll_first() const { return this->poll(); }
  /// Removes and returns the tail.
  [[nodiscard]] Return<std::optional<T>> poll_last() const {
    return this->deliver(queue::poll_last(this->scope()), this->optional_element());
  }
  /// The same as `poll_many`.
  [[nodiscard]] Return<std::vector<T>> poll_first_many(std::size_t limit) const {
    return this->poll_many(limit);
  }
  /// Removes and returns up to `limit` elements from the tail, the last first, in one step.
  [[nodiscard]] Return<std::vector<T>> poll_last_many(std::size_t limit) const {
    return this->deliver(queue::poll_many(this->scope(), limit, QueueEnd::last),
                         decode::Vector<T, true>{this->coder()});
  }

  /// As a stack: the same as `add_first`.
  Return<void> push(const T& element) const { return add_first(element); }
  /// As a stack: the same as `poll_first`.
  [[nodiscard]] Return<std::optional<T>> pop() const { return poll_first(); }

  /// The same as `peek`.
  [[nodiscard]] Return<std::optional<T>> peek_first() const { return this->peek(); }
  /// Returns the tail, and leaves it there.
  [[nodiscard]] Return<std::optional<T>> peek_last() const { return this->peek_at(-1); }

  /// The same as `remove`.
  Return<bool> remove_first_occurrence(const T& element) const { return this->remove(element); }
  /// Removes the last equal element; false if there is none.
  Return<bool> remove_last_occurrence(const T& element) const {
    return this->deliver(this->call(queue::remove).arg(-1).arg(this->coder(), element),
                         decode::flag);
  }

  /// Moves the element at one end of this deque to an end of `destination`, and returns it.
  Return<std::optional<T>> move(QueueEnd from, std::string_view destination, QueueEnd to) const {
    return this->move_now(from, destination, to);
  }
};

}  // namespace detail

/// An `RQueue` that can add and remove at both ends, shared with Java's `RDeque`.
/// An element that is put back returns to the end that it came from.
template <class T, class View = view::Blocking>
class RDeque
    : public detail::Viewable<RDeque<T, View>, detail::DoubleEnded<T, View, RQueue<T, View>>> {
  using Base = detail::Viewable<RDeque, detail::DoubleEnded<T, View, RQueue<T, View>>>;

 public:
  using Base::Base;
  RDeque(const Client& client, std::string_view name)
      : RDeque(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RDeque(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::queue::deque_kind, name}, std::move(codec)) {}
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RDeque<T, View>> = true;
