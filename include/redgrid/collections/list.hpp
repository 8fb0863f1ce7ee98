#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/list_core.hpp>
#include <redgrid/collections/optional_index.hpp>
#include <redgrid/object.hpp>
#include <redgrid/queues/queue.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// A sequence in a Redis list, shared with Java's `RList`. Elements match by their encoded bytes.
/// Reaching an index takes the server time in proportion to its distance from the nearer end.
template <class T, class View = view::Blocking>
class RList : public detail::Viewable<RList<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RList, Object<View, Coder<T>>>;
  template <class R>
  using Return = typename View::template Return<R>;
  using Index = std::optional<std::size_t>;

 public:
  using Base::Base;
  RList(const Client& client, std::string_view name)
      : RList(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RList(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::list::kind, name}, std::move(codec)) {}

  /// Adds at the end.
  Return<void> add(const T& element) const { return queue().add(element); }
  /// Adds a range at the end, in one step.
  template <class Range = std::initializer_list<T>>
  Return<void> add_all(Range&& elements) const {
    return queue().add_all(elements);
  }
  /// Inserts at `index`. Throws `Errc::invalid_argument` if that is above the size.
  Return<void> add(std::size_t index, const T& element) const {
    return this->deliver(at(detail::list::insert, index).arg(coder(), element),
                         detail::decode::nothing);
  }
  /// The same for a range, in one step.
  template <class Range = std::initializer_list<T>>
  Return<void> add_all(std::size_t index, Range&& elements) const {
    return this->deliver(at(detail::list::insert, index).args(coder(), elements),
                         detail::decode::nothing);
  }
  /// Inserts before the first `pivot`; false if there is none.
  Return<bool> add_before(const T& pivot, const T& element) const {
    return add_beside("BEFORE", pivot, element);
  }
  /// Inserts after the first `pivot`; false if there is none.
  Return<bool> add_after(const T& pivot, const T& element) const {
    return add_beside("AFTER", pivot, element);
  }

  /// The element at `index`; empty past the end.
  [[nodiscard]] Return<std::optional<T>> get(std::size_t index) const {
    return this->deliver(at(detail::queue::peek, index), detail::decode::Optional<T>{coder()});
  }
  /// Replaces the element at `index`, and returns the old one. Throws `Errc::invalid_argument`
  /// past the end.
  Return<T> set(std::size_t index, const T& element) const {
    return this->deliver(at(detail::list::set, index).arg(coder(), element),
                         detail::decode::Value<T>{coder()});
  }
  Return<void> fast_set(std::size_t index, const T& element) const {
    return this->deliver(at(detail::list::fast_set, index).arg(coder(), element),
                         detail::decode::nothing);
  }

  /// Removes and returns the element at `index`; empty past the end.
  Return<std::optional<T>> remove_at(std::size_t index) const {
    return this->deliver(at(detail::list::remove_at, index), detail::decode::Optional<T>{coder()});
  }
  /// Returns whether there was an element, which is not decoded.
  Return<bool> fast_remove_at(std::size_t index) const {
    return this->deliver(at(detail::list::remove_at, index), detail::decode::present);
  }
  /// Removes the first equal element; false if there is none.
  Return<bool> remove(const T& element) const { return queue().remove(element); }
  /// Removes every element that is in a range, and returns how many. The server reads the whole
  /// list.
  template <class Range = std::initializer_list<T>>
  Return<std::size_t> remove_all(Range&& elements) const {
    return filter(detail::list::remove_all, elements);
  }
  /// The same for every element that is not in the range.
  template <class Range = std::initializer_list<T>>
  Return<std::size_t> retain_all(Range&& elements) const {
    return filter(detail::list::retain_all, elements);
  }
  /// Keeps only `range(first, last)`.
  Return<void> trim(std::int64_t first, std::int64_t last) const {
    return this->deliver(this->call(detail::list::trim).arg(first).arg(last),
                         detail::decode::nothing);
  }
  /// Removes every element.
  Return<void> clear() const { return queue().clear(); }

  /// Whether there is an equal element.
  [[nodiscard]] Return<bool> contains(const T& element) const { return queue().contains(element); }
  /// The index of the first equal element.
  [[nodiscard]] Return<Index> index_of(const T& element) const { return find(element, 1); }
  /// The index of the last equal element.
  [[nodiscard]] Return<Index> last_index_of(const T& element) const { return find(element, -1); }

  /// The number of elements.
  [[nodiscard]] Return<std::size_t> size() const { return queue().size(); }
  [[nodiscard]] Return<bool> empty() const { return queue().empty(); }

  /// The elements from `first` to `last`, both included. -1 is the last element.
  [[nodiscard]] Return<std::vector<T>> range(std::int64_t first, std::int64_t last) const {
    return this->deliver(this->call(detail::queue::range).arg(first).arg(last),
                         detail::decode::Vector<T>{coder()});
  }
  /// Every element, in one step. For a large list, iterate.
  [[nodiscard]] Return<std::vector<T>> read_all() const { return range(0, -1); }

  /// One page of elements, by index: a change before the cursor makes a scan skip or repeat.
  [[nodiscard]] Return<Page<T>> scan(Cursor cursor = {},
                                     std::size_t size = default_page_size) const {
    return queue().scan(cursor, size);
  }

  /// Begins a `scan` as an input range.
  [[nodiscard]] ScanIterator<T> begin() const
    requires view::Synchronous<View>
  {
    return queue().begin();
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

 private:
  [[nodiscard]] const Coder<T>& coder() const { return this->settings(); }
  // A queue is stored in the same way.
  [[nodiscard]] RQueue<T, View> queue() const {
    return {this->binding(), coder(), this->current_view()};
  }

  [[nodiscard]] detail::CallBuilder at(const detail::Command& command, std::size_t index) const {
    auto call = this->call(command);
    call.arg(detail::capped(index));
    return call;
  }

  auto add_beside(std::string_view side, const T& pivot, const T& element) const {
    auto call = this->call(detail::list::insert_beside);
    call.arg(side).arg(coder(), pivot).arg(coder(), element);
    return this->deliver(call, [](const Reply& size) { return size.integer() > 0; });
  }

  auto filter(const detail::Command& command, auto& elements) const {
    return this->deliver(this->call(command).args(coder(), elements), detail::decode::count);
  }

  auto find(const T& element, std::int64_t rank) const {
    auto call = this->call(detail::queue::position);
    return this->deliver(call.arg(coder(), element).arg("RANK").arg(rank), detail::optional_index);
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RList<T, View>> = true;
