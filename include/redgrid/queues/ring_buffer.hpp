#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/queues/queue.hpp>

namespace redgrid {

/// An `RQueue` that makes room for a new element by dropping its oldest, shared with Java's
/// `RRingBuffer`. Adding fails with `Errc::not_configured` until it has a capacity.
template <class T, class View = view::Blocking>
class RRingBuffer : public detail::Viewable<RRingBuffer<T, View>, RQueue<T, View>> {
  using Base = detail::Viewable<RRingBuffer, RQueue<T, View>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  RRingBuffer(const Client& client, std::string_view name)
      : RRingBuffer(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RRingBuffer(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::ring::kind, name}, std::move(codec)) {}

  /// Sets the capacity; false if it has one already.
  Return<bool> try_set_capacity(std::size_t capacity) const {
    return this->deliver(detail::ring::set_capacity(this->scope(), capacity, false),
                         detail::decode::flag);
  }
  /// Sets or changes the capacity. Shrinking keeps the newest elements.
  Return<void> set_capacity(std::size_t capacity) const {
    return this->deliver(detail::ring::set_capacity(this->scope(), capacity, true),
                         detail::decode::nothing);
  }

  /// The capacity, or 0 if it has not been set.
  [[nodiscard]] Return<std::size_t> capacity() const {
    return this->deliver(detail::ring::capacity(this->scope()), detail::queue::decode_capacity);
  }
  /// How many elements can be added before one is dropped.
  [[nodiscard]] Return<std::size_t> remaining_capacity() const {
    return this->deliver(detail::ring::room(this->scope()), detail::queue::decode_capacity);
  }

  /// Returns the newest element, and leaves it there.
  [[nodiscard]] Return<std::optional<T>> peek_last() const { return this->peek_at(-1); }
  /// Up to `limit` of the oldest elements, oldest first.
  [[nodiscard]] Return<std::vector<T>> read_oldest(std::size_t limit) const {
    return read(limit, QueueEnd::first);
  }
  /// Up to `limit` of the newest elements, oldest first.
  [[nodiscard]] Return<std::vector<T>> read_newest(std::size_t limit) const {
    return read(limit, QueueEnd::last);
  }

 private:
  [[nodiscard]] auto read(std::size_t limit, QueueEnd end) const {
    return this->deliver(detail::ring::read(this->scope(), limit, end),
                         detail::decode::Vector<T>{this->coder()});
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RRingBuffer<T, View>> = true;
