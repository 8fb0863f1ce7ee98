#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/collections/set_cache_core.hpp>
#include <redgrid/detail/callback.hpp>
#include <redgrid/object.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// A set whose members expire, shared with Java's `RSetCache`. An expired member is absent to
/// every method. Members match by their encoded bytes.
template <class T, class View = view::Blocking>
class RSetCache : public detail::Viewable<RSetCache<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RSetCache, Object<View, Coder<T>>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  RSetCache(const Client& client, std::string_view name)
      : RSetCache(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RSetCache(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::set_cache::kind, name}, std::move(codec)) {}

  /// Adds a member, or replaces its time to live. Returns whether it is new.
  Return<bool> add(const T& member, std::optional<Ttl> ttl = {}) const {
    return on_one("add", member, ttl);
  }
  /// Adds a member, but leaves alone one that is there. Returns whether it is new.
  Return<bool> add_if_absent(const T& member, std::optional<Ttl> ttl = {}) const {
    return on_one("add_if_absent", member, ttl);
  }
  /// Adds a range of members in one step, and returns how many are new.
  template <class Members = std::initializer_list<T>>
  Return<std::size_t> add_all(Members&& members, std::optional<Ttl> ttl = {}) const {
    return this->deliver(on_many("add", members, ttl), detail::decode::count);
  }

  /// Removes a member, and returns whether it was there.
  Return<bool> remove(const T& member) const { return on_one("remove", member); }
  /// Removes a range of members in one step, and returns how many were there.
  template <class Members = std::initializer_list<T>>
  Return<std::size_t> remove_all(Members&& members) const {
    return this->deliver(on_many("remove", members), detail::decode::count);
  }
  /// Removes every member.
  Return<void> clear() const {
    return this->deliver(this->call(detail::set_cache::clear), detail::decode::nothing);
  }

  /// Whether the member is there.
  [[nodiscard]] Return<bool> contains(const T& member) const { return on_one("contains", member); }
  /// Whether all of a range of members are there.
  template <class Members = std::initializer_list<T>>
  [[nodiscard]] Return<bool> contains_all(Members&& members) const {
    std::vector<T> asked;
    for (auto&& member : members) asked.push_back(detail::as_value<T>(member));
    return this->deliver(on_many("contains", asked), [all = asked.size()](const Reply& reply) {
      return detail::decode::count(reply) == all;
    });
  }

  using Base::remain_time_to_live;
  /// The time until the member expires; empty if it never does or is absent.
  [[nodiscard]] Return<std::optional<std::chrono::milliseconds>> remain_time_to_live(
      const T& member) const {
    return this->deliver(read("time_left").arg(this->settings(), member), detail::cache::time_left);
  }

  /// The number of live members.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(read("size"), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(read("size"), detail::decode::zero);
  }

  /// Every member, in one step. For a large set, iterate.
  [[nodiscard]] Return<std::vector<T>> read_all() const {
    return this->deliver(read("all"), detail::decode::Vector<T>{this->settings()});
  }

  /// One page of members. A whole scan has every member that was there throughout; if the set
  /// shrinks meanwhile, some may come twice.
  [[nodiscard]] Return<Page<T>> scan(Cursor cursor = {},
                                     std::size_t size = default_page_size) const {
    auto call = read("scan");
    call.arg(std::to_string(cursor.position)).arg(std::to_string(detail::page_size(size)));
    return this->deliver(call,
                         [decode = detail::decode::Vector<T>{this->settings()}](Reply& reply) {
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

  /// Calls `callback(member)` for each member that expires, within a second, on the callback pool.
  template <class Callback>
  [[nodiscard]] Return<Subscription> on_expired(Callback callback, ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    constexpr bool fits = detail::callback::Takes<Callback&, T>;
    static_assert(fits, "a set cache's listener takes (member)");
    auto receiver =
        [coder = this->settings(), callback = detail::callback::or_stand_in<fits>(callback)](
            detail::cache::Event& event) mutable { callback(coder.decode(std::move(event[0]))); };
    return this->deliver(
        detail::set_cache::subscribe(this->scope(), std::move(receiver), std::move(on_error)),
        detail::decode::subscription(this->scope()));
  }

 private:
  [[nodiscard]] detail::CallBuilder read(std::string_view mode) const {
    return detail::set_cache::read(this->scope(), mode);
  }

  Return<bool> on_one(std::string_view action, const T& member, std::optional<Ttl> ttl = {}) const {
    auto call = detail::set_cache::on_one(this->scope(), action, ttl);
    return this->deliver(call.arg(this->settings(), member), detail::decode::flag);
  }

  detail::PendingCall on_many(std::string_view action, auto& members,
                              std::optional<Ttl> ttl = {}) const {
    auto call = detail::set_cache::on_many(this->scope(), action, ttl);
    return call.args(this->settings(), members).if_no_args(Reply(0)).build();
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RSetCache<T, View>> = true;
