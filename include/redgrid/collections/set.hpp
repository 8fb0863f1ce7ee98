#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/set_core.hpp>
#include <redgrid/object.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// A set in a Redis set, shared with Java's `RSet`. Members match by their encoded bytes, and have
/// no order. On a cluster, sets that one call names need a common {hash tag}.
template <class T, class View = view::Blocking>
class RSet : public detail::Viewable<RSet<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RSet, Object<View, Coder<T>>>;
  template <class R>
  using Return = typename View::template Return<R>;
  using Names = std::vector<std::string>;

 public:
  using Base::Base;
  RSet(const Client& client, std::string_view name)
      : RSet(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RSet(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::set::kind, name}, std::move(codec)) {}

  /// Adds a member; false if it was there.
  Return<bool> add(const T& member) const { return ask(detail::set::add, member); }
  /// Adds a range in one step, and returns how many were new.
  template <class Range = std::initializer_list<T>>
  Return<std::size_t> add_all(Range&& members) const {
    return this->deliver(with_all(detail::set::add, members).if_no_args(Reply(0)),
                         detail::decode::count);
  }
  /// Adds a range only if none of it is there, and returns whether that was so.
  template <class Range = std::initializer_list<T>>
  Return<bool> try_add(Range&& members) const {
    return this->deliver(with_all(detail::set::try_add, members), detail::decode::flag);
  }

  /// Removes a member; false if it was not there.
  Return<bool> remove(const T& member) const { return ask(detail::set::remove, member); }
  /// Removes a range in one step, and returns how many were there.
  template <class Range = std::initializer_list<T>>
  Return<std::size_t> remove_all(Range&& members) const {
    return this->deliver(with_all(detail::set::remove, members).if_no_args(Reply(0)),
                         detail::decode::count);
  }
  /// Removes all that is not in a range, and returns how many. The server reads the whole set.
  template <class Range = std::initializer_list<T>>
  Return<std::size_t> retain_all(Range&& members) const {
    return this->deliver(with_all(detail::set::retain, members), detail::decode::count);
  }
  /// Moves a member to the set called `destination`; false if it was not here.
  Return<bool> move(std::string_view destination, const T& member) const {
    return this->deliver(detail::set::move_to(this->scope(), destination).arg(coder(), member),
                         detail::decode::flag);
  }
  /// Removes every member.
  Return<void> clear() const {
    return this->deliver(this->call(detail::set::clear), detail::decode::nothing);
  }

  /// Whether it is a member.
  [[nodiscard]] Return<bool> contains(const T& member) const {
    return ask(detail::set::contains, member);
  }
  /// Whether all of a range are members.
  template <class Range = std::initializer_list<T>>
  [[nodiscard]] Return<bool> contains_all(Range&& members) const {
    return this->deliver(
        with_all(detail::set::contains_each, members).if_no_args(Reply(std::vector<Reply>())),
        [](const Reply& each) { return std::ranges::all_of(each.elements(), &Reply::integer); });
  }

  /// The number of members.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::set::size), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(this->call(detail::set::size), detail::decode::zero);
  }

  /// A random member.
  [[nodiscard]] Return<std::optional<T>> random() const {
    return this->deliver(this->call(detail::set::random), detail::decode::Optional<T>{coder()});
  }
  /// Up to `limit` different random members.
  [[nodiscard]] Return<std::vector<T>> random(std::size_t limit) const {
    return this->deliver(this->call(detail::set::random).arg(detail::capped(limit)), members());
  }

  /// Removes and returns a random member. It is not lost with a connection, a timeout or a dropped
  /// future, and goes back if it cannot be decoded.
  [[nodiscard]] Return<std::optional<T>> remove_random() const {
    return this->deliver(detail::set::pop(this->scope(), 1), [coder = coder()](Reply& popped) {
      return popped.is_nil() ? std::nullopt : detail::decode::Optional<T>{coder}(popped[0]);
    });
  }
  /// The same for up to `limit` members, in one step.
  [[nodiscard]] Return<std::vector<T>> remove_random(std::size_t limit) const {
    return this->deliver(detail::set::pop(this->scope(), limit),
                         detail::decode::Vector<T, true>{coder()});
  }

  /// What is in this set or any of the sets called `names`.
  [[nodiscard]] Return<std::vector<T>> read_union(const Names& names) const {
    return combine(detail::set::read_union, names, members());
  }
  /// What is in this set and all of them.
  [[nodiscard]] Return<std::vector<T>> read_intersection(const Names& names) const {
    return combine(detail::set::read_intersection, names, members());
  }
  /// What is in this set and none of them.
  [[nodiscard]] Return<std::vector<T>> read_diff(const Names& names) const {
    return combine(detail::set::read_diff, names, members());
  }

  /// Replaces this set by the union of the sets called `names`, which may include its own name.
  /// Returns the new size.
  Return<std::size_t> store_union(const Names& names) const {
    return combine(detail::set::store_union, names, detail::decode::count);
  }
  /// The same with their intersection.
  Return<std::size_t> store_intersection(const Names& names) const {
    return combine(detail::set::store_intersection, names, detail::decode::count);
  }
  /// The same with what only the first of them has.
  Return<std::size_t> store_diff(const Names& names) const {
    return combine(detail::set::store_diff, names, detail::decode::count);
  }

  /// Every member, in one step. For a large set, iterate.
  [[nodiscard]] Return<std::vector<T>> read_all() const {
    return this->deliver(this->call(detail::set::read_all), members());
  }

  /// One page of members. A whole scan has every member that was there throughout; if the set
  /// shrinks meanwhile, some may come twice.
  [[nodiscard]] Return<Page<T>> scan(Cursor cursor = {},
                                     std::size_t size = default_page_size) const {
    return this->deliver(detail::scan_from(this->call(detail::set::scan), cursor, size),
                         [decode = members()](Reply& reply) {
                           return Page<T>{decode(reply[1]), detail::cursor_of(reply)};
                         });
  }

  /// Begins a `scan` as an input range.
  [[nodiscard]] ScanIterator<T> begin() const
    requires view::Synchronous<View>
  {
    return ScanIterator<T>([set = this->async()](Cursor cursor) { return set.scan(cursor); });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

 private:
  [[nodiscard]] const Coder<T>& coder() const { return this->settings(); }
  [[nodiscard]] auto members() const { return detail::decode::Vector<T>{coder()}; }

  auto ask(const detail::Command& command, const T& member) const {
    return this->deliver(this->call(command).arg(coder(), member), detail::decode::flag);
  }

  [[nodiscard]] detail::CallBuilder with_all(const detail::Command& command, auto& range) const {
    auto call = this->call(command);
    call.args(coder(), range);
    return call;
  }

  auto combine(const detail::Command& command, const Names& names, auto decode) const {
    return this->deliver(detail::set::combine(this->scope(), command, names), std::move(decode));
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RSet<T, View>> = true;
