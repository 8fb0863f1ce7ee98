#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

#include <redgrid/queues/blocking_queue.hpp>

namespace redgrid {

/// An `RBlockingQueue` with a capacity, shared with Java's `RBoundedBlockingQueue`.
///
/// When it is full, `put` waits, `offer` returns false, and `add` and `add_all` throw
/// `Errc::backlog_full`. Until it has a capacity they fail with `Errc::not_configured`.
/// Every removal gives its room back in the same step.
template <class T, class View = view::Blocking>
class RBoundedBlockingQueue
    : public detail::Viewable<RBoundedBlockingQueue<T, View>, RBlockingQueue<T, View>> {
  using Base = detail::Viewable<RBoundedBlockingQueue, RBlockingQueue<T, View>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  RBoundedBlockingQueue(const Client& client, std::string_view name)
      : RBoundedBlockingQueue(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RBoundedBlockingQueue(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::bounded::kind, name}, std::move(codec)) {}

  /// Sets the capacity; false if it has one already. Elements that are there count against it.
  Return<bool> try_set_capacity(std::size_t capacity) const {
    return this->deliver(detail::bounded::try_set_capacity(this->scope(), capacity),
                         detail::decode::flag);
  }

  /// How many more elements fit; 0 if the capacity has not been set.
  [[nodiscard]] Return<std::size_t> remaining_capacity() const {
    return this->deliver(detail::bounded::room(this->scope()), detail::queue::decode_capacity);
  }

  /// Adds a whole range at the tail if it fits, and else nothing.
  template <class Range = std::initializer_list<T>>
  [[nodiscard]] Return<bool> offer_all(Range&& elements) const {
    auto call = detail::queue::begin_add(this->scope(), detail::queue::Adding::all_if_room);
    return this->deliver(call.args(this->coder(), elements).if_no_args(Reply(std::int64_t{0})),
                         detail::decode::present);
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RBoundedBlockingQueue<T, View>> =
    true;
