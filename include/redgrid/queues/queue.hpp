#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/object.hpp>
#include <redgrid/queues/queue_core.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// A first-in, first-out queue in a Redis list, shared with Java's `RQueue`.
///
/// An element is not lost with a connection, a timeout or a dropped future, and one that cannot be
/// decoded goes back to the head. It is lost if its consumer crashes.
template <class T, class View = view::Blocking>
class RQueue : public detail::Viewable<RQueue<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RQueue, Object<View, Coder<T>>>;
  using Adding = detail::queue::Adding;

 protected:
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  RQueue(const Client& client, std::string_view name)
      : RQueue(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RQueue(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::queue::kind, name}, std::move(codec)) {}

  /// Adds at the tail.
  Return<void> add(const T& element) const {
    return change(begin_add(Adding::one).arg(coder(), element).build(), detail::decode::nothing);
  }
  /// Adds at the tail, and returns whether there was room: only a bounded queue can lack it.
  Return<bool> offer(const T& element) const {
    return change(begin_add(Adding::one_if_room).arg(coder(), element).build(),
                  detail::decode::present);
  }
  /// Adds a range at the tail, in one step.
  template <class Range = std::initializer_list<T>>
  Return<void> add_all(Range&& elements) const {
    return change(begin_add(Adding::all).args(coder(), elements).if_no_args(Reply()).build(),
                  detail::decode::nothing);
  }

  /// Removes and returns the head.
  [[nodiscard]] Return<std::optional<T>> poll() const {
    return change(detail::queue::poll(this->scope()), optional_element());
  }
  /// Removes and returns up to `limit` elements from the head, in one step.
  [[nodiscard]] Return<std::vector<T>> poll_many(std::size_t limit) const {
    return change(detail::queue::poll_many(this->scope(), limit),
                  detail::decode::Vector<T, true>{coder()});
  }
  /// Removes and returns every element, in one step.
  [[nodiscard]] Return<std::vector<T>> drain() const { return poll_many(SIZE_MAX); }

  /// Moves the last element to the head of the queue called `destination`, and returns it.
  /// Empty if there is none, or if a bounded queue finds its destination full.
  Return<std::optional<T>> poll_last_and_offer_first_to(std::string_view destination) const {
    return move_now(QueueEnd::last, destination, QueueEnd::first);
  }

  /// Returns the head, and leaves it there.
  [[nodiscard]] Return<std::optional<T>> peek() const { return peek_at(0); }
  /// Every element, head first.
  [[nodiscard]] Return<std::vector<T>> read_all() const {
    return this->deliver(this->call(detail::queue::range).arg(0).arg(-1),
                         detail::decode::Vector<T>{coder()});
  }
  /// Whether an element has the same encoded bytes.
  [[nodiscard]] Return<bool> contains(const T& element) const {
    return this->deliver(with(detail::queue::position, element), detail::decode::present);
  }

  /// The number of elements.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::queue::size), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(this->call(detail::queue::size), detail::decode::zero);
  }

  /// Removes the first equal element; false if there is none.
  Return<bool> remove(const T& element) const {
    return change(detail::queue::begin_remove(this->scope()).arg(coder(), element).build(),
                  detail::decode::flag);
  }
  /// Removes every element.
  Return<void> clear() const {
    return change(detail::queue::remove_everything(this->scope()), detail::decode::nothing);
  }

  /// One page of elements, by position: a scan skips as many as are polled meanwhile.
  [[nodiscard]] Return<Page<T>> scan(Cursor cursor = {},
                                     std::size_t size = default_page_size) const {
    size = detail::page_size(size);
    const std::uint64_t next = cursor.position + size;
    auto call = this->call(detail::queue::range);
    call.arg(std::to_string(cursor.position)).arg(std::to_string(next - 1));
    return this->deliver(
        call, [decode = detail::decode::Vector<T>{coder()}, next, size](Reply& reply) {
          return Page<T>{decode(reply), {reply.elements().size() == size ? next : 0}};
        });
  }

  /// Begins a `scan` as an input range.
  [[nodiscard]] ScanIterator<T> begin() const
    requires view::Synchronous<View>
  {
    return ScanIterator<T>([queue = this->async()](Cursor cursor) { return queue.scan(cursor); });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

 protected:
  [[nodiscard]] const Coder<T>& coder() const { return this->settings(); }
  [[nodiscard]] auto optional_element() const { return detail::decode::Optional<T>{coder()}; }

  [[nodiscard]] detail::CallBuilder with(const detail::Command& command, const T& element) const {
    auto call = this->call(command);
    call.arg(coder(), element);
    return call;
  }

  [[nodiscard]] auto peek_at(std::int64_t index) const {
    return this->deliver(this->call(detail::queue::peek).arg(index), optional_element());
  }

  [[nodiscard]] auto move_now(QueueEnd from, std::string_view destination, QueueEnd to) const {
    const detail::Scope& scope = this->scope();
    return change(detail::queue::move(scope, {from, scope.sibling(destination), to}),
                  [decode = optional_element()](Reply& moved) {
                    return moved.is_text() ? decode(moved) : std::nullopt;
                  });
  }

 private:
  template <class Decode>
  auto change(detail::PendingCall call, Decode decode) const {
    if constexpr (view::Immediate<View>) {
      return this->deliver(detail::queue::carry_out(std::move(call)), std::move(decode));
    } else {
      return this->deliver(std::move(call), std::move(decode));
    }
  }

  [[nodiscard]] detail::CallBuilder begin_add(Adding adding) const {
    return detail::queue::begin_add(this->scope(), adding);
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RQueue<T, View>> = true;
