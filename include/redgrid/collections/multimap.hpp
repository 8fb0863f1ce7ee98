#pragma once

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/collections/at_key.hpp>
#include <redgrid/collections/map_codec.hpp>
#include <redgrid/collections/map_core.hpp>
#include <redgrid/collections/multimap_core.hpp>
#include <redgrid/detail/encode.hpp>
#include <redgrid/object.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// A map from each key to several values; use it as `RSetMultimap` or `RListMultimap`.
/// Keys and values match by their encoded bytes. A key is there for as long as it has a value.
template <class K, class V, class Values, class View>
class Multimap
    : public detail::Viewable<Multimap<K, V, Values, View>, detail::Handle<View, MapCodec<K, V>>> {
  using Base = detail::Viewable<Multimap, detail::Handle<View, MapCodec<K, V>>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using Entry = std::pair<K, V>;

 public:
  using Base::Base;
  Multimap(const Client& client, std::string_view name)
      : Multimap(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  Multimap(const Client& client, std::string_view name, MapCodec<K, V> codec)
      : Base({client, Values::kind(), name}, std::move(codec)) {}

  /// Gives the key another value; false if it is a set that has the value already.
  Return<bool> put(const K& key, const V& value) const {
    return this->deliver(change("put", encoded(key)).arg(codec().value, value),
                         detail::decode::flag);
  }
  /// The same for a range of values, in one step. Returns how many were added.
  template <class Range = std::initializer_list<V>>
  Return<std::size_t> put_all(const K& key, Range&& values) const {
    return this->deliver(change("put", encoded(key)).args(codec().value, values),
                         detail::decode::count);
  }
  /// Makes a range the key's only values, and returns the old ones.
  template <class Range = std::initializer_list<V>>
  Return<std::vector<V>> replace_values(const K& key, Range&& values) const {
    const std::string bytes = encoded(key);
    return this->deliver(change("replace", bytes).args(codec().value, values), values_of(bytes));
  }

  /// The key's values, in one step. If there are many, iterate over `equal_range`.
  [[nodiscard]] Return<std::vector<V>> get_all(const K& key) const {
    const std::string bytes = encoded(key);
    return this->deliver(detail::multimap::values(this->scope(), bytes), values_of(bytes));
  }
  /// The number of the key's values.
  [[nodiscard]] Return<std::size_t> count(const K& key) const {
    return this->deliver(detail::multimap::count(this->scope(), encoded(key)),
                         detail::decode::count);
  }
  /// Whether the key has a value.
  [[nodiscard]] Return<bool> contains_key(const K& key) const {
    return this->deliver(this->call(detail::map::contains).arg(codec().key, key),
                         detail::decode::flag);
  }
  /// Whether the key has this value.
  [[nodiscard]] Return<bool> contains_entry(const K& key, const V& value) const {
    return this->deliver(
        detail::multimap::find(this->scope(), encoded(key)).arg(codec().value, value),
        &Values::found);
  }
  /// Whether any key has the value. The server visits every key.
  [[nodiscard]] Return<bool> contains_value(const V& value) const {
    return this->deliver(detail::multimap::survey(this->scope(), "find").arg(codec().value, value),
                         detail::decode::flag);
  }

  /// Removes one value of the key, from a list the first that is equal; false if there is none.
  Return<bool> remove(const K& key, const V& value) const {
    return this->deliver(change("remove", encoded(key)).arg(codec().value, value),
                         detail::decode::flag);
  }
  /// Removes the key, and returns its values.
  Return<std::vector<V>> remove_all(const K& key) const { return replace_values(key, {}); }
  /// Removes the key without fetching its values; false if it was not there.
  Return<bool> fast_remove(const K& key) const {
    return this->deliver(detail::multimap::remove_keys(this->scope(), {encoded(key)}),
                         detail::decode::flag);
  }
  /// Removes a range of keys in one step, and returns how many were there.
  template <class Keys = std::initializer_list<K>>
  Return<std::size_t> fast_remove_all(Keys&& keys) const {
    std::vector<std::string> bytes;
    for (auto&& key : keys) bytes.push_back(encoded(detail::as_value<K>(key)));
    return this->deliver(detail::multimap::remove_keys(this->scope(), bytes),
                         detail::decode::count);
  }
  /// Removes every entry.
  Return<void> clear() const {
    return this->deliver(detail::multimap::del(this->scope()), detail::decode::nothing);
  }

  /// The number of values of all keys. The server visits every key.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(detail::multimap::survey(this->scope(), "size"), detail::decode::count);
  }
  /// The number of keys.
  [[nodiscard]] Return<std::size_t> key_size() const {
    return this->deliver(this->call(detail::map::size), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(this->call(detail::map::size), detail::decode::zero);
  }
  /// Every key, in one step.
  [[nodiscard]] Return<std::vector<K>> read_all_keys() const {
    return this->deliver(this->call(detail::map::read_all_keys),
                         detail::decode::Vector<K>{codec().key});
  }

  /// Begins an input range over every (key, value), which fetches a page at a time.
  [[nodiscard]] ScanIterator<Entry> begin() const
    requires view::Synchronous<View>
  {
    return walk(std::nullopt);
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }
  /// The same range for one key.
  [[nodiscard]] auto equal_range(const K& key) const
    requires view::Synchronous<View>
  {
    return std::ranges::subrange(walk(encoded(key)), end());
  }

  /// As in `Object`. Those that write cover the values of every key, in one step.
  [[nodiscard]] Return<bool> exists() const { return index().exists(); }
  [[nodiscard]] auto remain_time_to_live() const { return index().remain_time_to_live(); }
  Return<bool> del() const { return whether(detail::multimap::del(this->scope())); }
  Return<bool> expire(Ttl ttl) const {
    return whether(detail::multimap::expire(this->scope(), ttl));
  }
  Return<bool> expire_at(std::chrono::system_clock::time_point time) const {
    return whether(detail::multimap::expire_at(this->scope(), time));
  }
  Return<bool> clear_expire() const {
    return whether(detail::multimap::clear_expire(this->scope()));
  }
  Return<void> rename(std::string_view name) const {
    return this->deliver(detail::multimap::rename(this->scope(), name, true),
                         detail::decode::nothing);
  }
  Return<bool> renamenx(std::string_view name) const {
    return whether(detail::multimap::rename(this->scope(), name, false));
  }

 private:
  [[nodiscard]] const MapCodec<K, V>& codec() const { return this->settings(); }
  [[nodiscard]] Object<View> index() const { return {this->binding(), {}, this->current_view()}; }

  [[nodiscard]] std::string encoded(const K& key) const {
    return detail::encode_for(this->scope(), codec().key, key);
  }
  [[nodiscard]] detail::CallBuilder change(std::string_view step, std::string_view key) const {
    return detail::multimap::change(this->scope(), step, key);
  }
  [[nodiscard]] auto values_of(const std::string& key) const {
    return detail::naming_key(key, detail::decode::Vector<V>{codec().value});
  }
  auto whether(detail::PendingCall call) const {
    return this->deliver(std::move(call), detail::decode::flag);
  }

  [[nodiscard]] ScanIterator<Entry> walk(std::optional<std::string> only) const {
    const auto state = std::make_shared<detail::multimap::Walk>(this->scope(), std::move(only));
    const auto decode = [state, codec = codec()](Reply& reply) {
      Page<Entry> page;
      for (auto& [key, value] : state->advance(reply)) {
        page.items.push_back(codec.decode_entry(std::move(key), std::move(value)));
      }
      page.next.position = state->done() ? 0 : 1;  // the walk itself knows where it is
      return page;
    };
    // The session keeps the client running, as a handle would.
    return ScanIterator<Entry>([state, decode, session = this->binding().session](Cursor) {
      return view::Async().deliver(state->next(), decode);
    });
  }
};

/// A multimap whose keys each have a set of values, shared with Java's `RSetMultimap`.
template <class K, class V, class View = view::Blocking>
using RSetMultimap = Multimap<K, V, detail::multimap::Sets, View>;

/// A multimap whose keys each have a list of values, shared with Java's `RListMultimap`.
template <class K, class V, class View = view::Blocking>
using RListMultimap = Multimap<K, V, detail::multimap::Lists, View>;

}  // namespace redgrid

template <class K, class V, class Values, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::Multimap<K, V, Values, View>> =
    true;
