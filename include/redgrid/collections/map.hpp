#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/at_key.hpp>
#include <redgrid/collections/map_codec.hpp>
#include <redgrid/collections/map_core.hpp>
#include <redgrid/detail/callback.hpp>
#include <redgrid/detail/encode.hpp>
#include <redgrid/object.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// A map in a Redis hash, shared with Java's `RMap`. Keys match by their encoded bytes.
/// Entries have no order. A `fast_` method spares fetching the old value.
template <class K, class V, class View = view::Blocking>
class RMap : public detail::Viewable<RMap<K, V, View>, Object<View, MapCodec<K, V>>> {
  using Base = detail::Viewable<RMap, Object<View, MapCodec<K, V>>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using Entry = std::pair<K, V>;

 public:
  using Base::Base;
  RMap(const Client& client, std::string_view name)
      : RMap(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RMap(const Client& client, std::string_view name, MapCodec<K, V> codec)
      : Base({client, detail::map::kind, name}, std::move(codec)) {}

  /// The key's value.
  [[nodiscard]] Return<std::optional<V>> get(const K& key) const {
    return fetch(on(detail::map::get, key), optional_value());
  }

  /// The key's value, or `fallback`.
  [[nodiscard]] Return<V> get_or_default(const K& key, V fallback) const {
    return fetch(
        on(detail::map::get, key),
        [decode = optional_value(), fallback = std::move(fallback)](Reply& reply) mutable -> V {
          return decode(reply).value_or(std::move(fallback));
        });
  }

  /// Whether the key has a value.
  [[nodiscard]] Return<bool> contains(const K& key) const {
    return this->deliver(on(detail::map::contains, key), detail::decode::flag);
  }
  /// Redisson's name for `contains`.
  [[nodiscard]] Return<bool> contains_key(const K& key) const { return contains(key); }

  /// Whether any key has the value. The server reads the whole map.
  [[nodiscard]] Return<bool> contains_value(const V& value) const {
    return this->deliver(this->call(detail::map::contains_value).arg(codec().value, value),
                         detail::decode::flag);
  }

  /// The size of the key's encoded value in bytes; zero if there is none.
  [[nodiscard]] Return<std::size_t> value_size(const K& key) const {
    return this->deliver(on(detail::map::value_size, key), detail::decode::count);
  }

  /// The number of entries.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::map::size), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(this->call(detail::map::size), detail::decode::zero);
  }

  /// Sets the key's value, and returns the old one.
  Return<std::optional<V>> put(const K& key, const V& value) const {
    return fetch(on(detail::map::put, key, value), optional_value());
  }
  Return<void> fast_put(const K& key, const V& value) const {
    return this->deliver(on(detail::map::fast_put, key, value), detail::decode::nothing);
  }

  /// Sets the value of a new key. Returns the value that is there instead.
  Return<std::optional<V>> put_if_absent(const K& key, const V& value) const {
    return fetch(on(detail::map::put_if_absent, key, value), optional_value());
  }
  /// Returns whether the value was set.
  Return<bool> fast_put_if_absent(const K& key, const V& value) const {
    return this->deliver(on(detail::map::fast_put_if_absent, key, value), detail::decode::flag);
  }

  /// Sets the value of a key that has one, and returns the old one.
  Return<std::optional<V>> replace(const K& key, const V& value) const {
    return fetch(on(detail::map::replace, key, value), optional_value());
  }
  /// Returns whether the value was set.
  Return<bool> fast_replace(const K& key, const V& value) const {
    return this->deliver(on(detail::map::fast_replace, key, value), detail::decode::flag);
  }
  /// Sets the value only if it is `expected`, and returns whether it was.
  Return<bool> replace(const K& key, const V& expected, const V& value) const {
    return this->deliver(on(detail::map::replace_if_equal, key, expected, value),
                         detail::decode::flag);
  }

  /// Removes the key, and returns its value.
  Return<std::optional<V>> remove(const K& key) const {
    return fetch(on(detail::map::remove, key), optional_value());
  }
  /// Returns whether the key was there.
  Return<bool> fast_remove(const K& key) const {
    return this->deliver(on(detail::map::fast_remove, key), detail::decode::flag);
  }
  /// Removes the key only if its value is `expected`, and returns whether it was.
  Return<bool> remove(const K& key, const V& expected) const {
    return this->deliver(on(detail::map::remove_if_equal, key, expected), detail::decode::flag);
  }

  /// Removes every entry.
  Return<void> clear() const {
    return this->deliver(this->call(detail::map::clear), detail::decode::nothing);
  }

  /// Adds to a number, which starts at zero, and returns the sum. The server does the adding, so
  /// the codec must store bare decimal text, as `Codec::plain` does.
  Return<V> add_and_get(const K& key, const V& delta) const
    requires(std::is_arithmetic_v<V> && !std::same_as<V, bool>)
  {
    detail::map::require_decimal(this->scope(),
                                 detail::encode_for(this->scope(), codec().value, V{1}));
    const auto& add = std::is_integral_v<V> ? detail::map::add_integer : detail::map::add_floating;
    return this->deliver(on(add, key, delta), [coder = codec().value](Reply& sum) {
      return coder.decode(sum.is_text() ? std::move(sum.text()) : std::to_string(sum.integer()));
    });
  }

  /// Atomically replaces the key's value by `remap(std::optional<V>)`, or removes it if that is
  /// empty. Returns the new value. `remap` runs again if the entry changes meanwhile.
  template <class Remap>
  Return<std::optional<V>> compute(const K& key, Remap remap) const
    requires view::Immediate<View>
  {
    return update(key, [remap = detail::callback::remap<V>(std::move(remap))](
                           const auto& bytes, const auto& coder, const auto& scope) mutable {
      return encoded(scope, coder, std::optional<V>(remap(decoded(coder, bytes))));
    });
  }

  /// Gives a key that has no value `make()`, unless that is empty. Returns the key's value.
  template <class Make>
  Return<std::optional<V>> compute_if_absent(const K& key, Make make) const
    requires view::Immediate<View>
  {
    return update(key, [make = detail::callback::make<V>(std::move(make))](
                           const auto& bytes, const auto& coder, const auto& scope) mutable {
      return bytes ? bytes : encoded(scope, coder, std::optional<V>(make()));
    });
  }

  /// `compute` with `remap(V)`, for a key that has a value.
  template <class Remap>
  Return<std::optional<V>> compute_if_present(const K& key, Remap remap) const
    requires view::Immediate<View>
  {
    return compute(key, [remap = detail::callback::remap_present<V>(std::move(remap))](
                            std::optional<V> old) mutable {
      return old ? std::optional<V>(remap(std::move(*old))) : std::nullopt;
    });
  }

  /// Sets `value` if the key has none, and else `combine(old, value)`, as `compute` does.
  template <class Combine>
  Return<std::optional<V>> merge(const K& key, V value, Combine combine) const
    requires view::Immediate<View>
  {
    return update(
        key, [value = std::move(value), combine = detail::callback::combine<V>(std::move(combine))](
                 const auto& bytes, const auto& coder, const auto& scope) mutable {
          if (!bytes) return std::optional(detail::encode_for(scope, coder, value));
          return encoded(scope, coder,
                         std::optional<V>(combine(*decoded(coder, bytes), std::as_const(value))));
        });
  }

  /// Sets the values of a range of pairs, in one step.
  template <class Pairs = std::initializer_list<Entry>>
  Return<void> put_all(Pairs&& pairs) const {
    auto call = this->call(detail::map::fast_put);
    for (auto&& [key, value] : pairs) {
      call.arg(codec().key, detail::as_value<K>(key))
          .arg(codec().value, detail::as_value<V>(value));
    }
    return this->deliver(call.if_no_args(Reply()), detail::decode::nothing);
  }

  /// The entries of those of a range of keys that have a value, in any container of pairs.
  template <class Out = std::unordered_map<K, V>, class Keys = std::initializer_list<K>>
  [[nodiscard]] Return<Out> get_all(Keys&& keys) const {
    std::vector<K> asked;
    if constexpr (requires { std::size(keys); }) asked.reserve(std::size(keys));
    for (auto&& key : keys) asked.push_back(detail::as_value<K>(key));
    auto call =
        this->call(detail::map::get_all).args(codec().key, asked).if_no_args(Reply()).build();
    const detail::Operation* sent = &call.operation();
    return this->deliver(std::move(call), [sent, asked = std::move(asked),
                                           coder = codec().value](Reply& reply) mutable {
      Out found;
      for (std::size_t i = 0; i < asked.size(); ++i) {
        if (reply[i].is_nil()) continue;
        const auto decode = [&] { return coder.decode(std::move(reply[i].text())); };
        found.insert(found.end(),
                     {std::move(asked[i]), detail::at_key(detail::SentKey{sent, i}, decode)});
      }
      return found;
    });
  }

  /// Removes a range of keys in one step, and returns how many were there.
  template <class Keys = std::initializer_list<K>>
  Return<std::size_t> fast_remove_all(Keys&& keys) const {
    return this->deliver(
        this->call(detail::map::fast_remove).args(codec().key, keys).if_no_args(Reply(0)),
        detail::decode::count);
  }

  /// Every key, in one step. For a large map, iterate.
  [[nodiscard]] Return<std::vector<K>> read_all_keys() const {
    return this->deliver(this->call(detail::map::read_all_keys),
                         detail::decode::Vector<K>{codec().key});
  }
  /// Every value, in one step.
  [[nodiscard]] Return<std::vector<V>> read_all_values() const {
    return this->deliver(this->call(detail::map::read_all_values),
                         detail::decode::Vector<V>{codec().value});
  }
  /// Every entry, in one step, in any container of pairs.
  template <class Out = std::unordered_map<K, V>>
  [[nodiscard]] Return<Out> read_all_map() const {
    return this->deliver(
        this->call(detail::map::read_all_entries),
        [codec = codec()](Reply& reply) { return codec.template decode_entries<Out>(reply); });
  }

  /// One page of entries. A whole scan has every entry that was there throughout; if the map
  /// shrinks meanwhile, some may come twice.
  [[nodiscard]] Return<Page<Entry>> scan(Cursor cursor = {},
                                         std::size_t size = default_page_size) const {
    auto call = detail::scan_from(this->call(detail::map::scan), cursor, size);
    return this->deliver(std::move(call), page());
  }

  /// Begins a `scan` as an input range.
  [[nodiscard]] ScanIterator<Entry> begin() const
    requires view::Synchronous<View>
  {
    return ScanIterator<Entry>(
        [map = this->async(), scope = this->scope(), page = page()](Cursor from) {
          return from.position == 0 ? view::Async().deliver(detail::map::first_page(scope), page)
                                    : map.scan(from);
        });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

 private:
  [[nodiscard]] const MapCodec<K, V>& codec() const { return this->settings(); }
  [[nodiscard]] auto optional_value() const { return detail::decode::Optional<V>{codec().value}; }
  [[nodiscard]] auto page() const {
    return [codec = codec()](Reply& reply) {
      return Page<Entry>{codec.template decode_entries<std::vector<Entry>>(reply[1]),
                         detail::cursor_of(reply)};
    };
  }

  [[nodiscard]] detail::CallBuilder on(const detail::Command& command, const K& key,
                                       const auto&... values) const {
    auto call = this->call(command);
    call.arg(codec().key, key);
    (call.arg(codec().value, values), ...);
    return call;
  }

  // Delivers a call that was made by `on` and answers with the key's value.
  auto fetch(detail::CallBuilder builder, auto decode) const {
    detail::PendingCall call = builder.build();
    const detail::SentKey key{&call.operation()};
    return this->deliver(std::move(call), detail::naming_key(key, std::move(decode)));
  }

  static std::optional<std::string> encoded(const detail::Scope& scope, const Coder<V>& coder,
                                            const std::optional<V>& value) {
    return value ? std::optional(detail::encode_for(scope, coder, *value)) : std::nullopt;
  }
  static std::optional<V> decoded(const Coder<V>& coder, std::optional<std::string> bytes) {
    return bytes ? std::optional<V>(coder.decode(std::move(*bytes))) : std::nullopt;
  }

  auto update(const K& key, auto change) const {
    detail::map::Remapping remap =
        [change = std::move(change), coder = codec().value,
         scope = this->scope()](const std::optional<std::string>& bytes) mutable {
          return change(bytes, coder, scope);
        };
    const std::string bytes = detail::encode_for(this->scope(), codec().key, key);
    return this->deliver(detail::map::compute(this->scope(), bytes, std::move(remap)),
                         detail::naming_key(bytes, optional_value()));
  }
};

}  // namespace redgrid

template <class K, class V, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RMap<K, V, View>> = true;
