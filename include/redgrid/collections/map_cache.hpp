#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <redgrid/collections/at_key.hpp>
#include <redgrid/collections/map_cache_core.hpp>
#include <redgrid/collections/map_codec.hpp>
#include <redgrid/detail/callback.hpp>
#include <redgrid/detail/encode.hpp>
#include <redgrid/object.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// A map whose entries expire, shared with Java's `RMapCache`. An expired entry is absent to every
/// method. `limits` are a `Ttl`, a `MaxIdle`, both or neither; reading restarts the idle time.
template <class K, class V, class View = view::Blocking>
class RMapCache : public detail::Viewable<RMapCache<K, V, View>, Object<View, MapCodec<K, V>>> {
  using Base = detail::Viewable<RMapCache, Object<View, MapCodec<K, V>>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using Entry = std::pair<K, V>;
  using Stored = std::optional<std::string>;
  using Limits = detail::map_cache::Limits;

 public:
  using Base::Base;
  RMapCache(const Client& client, std::string_view name)
      : RMapCache(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RMapCache(const Client& client, std::string_view name, MapCodec<K, V> codec)
      : Base({client, detail::map_cache::kind, name}, std::move(codec)) {}

  /// The key's value.
  [[nodiscard]] Return<std::optional<V>> get(const K& key) const {
    return read("get", key, optional_value());
  }
  /// The key's value, without counting as a use or restarting the idle time.
  [[nodiscard]] Return<std::optional<V>> get_with_ttl_only(const K& key) const {
    return read("peek", key, optional_value());
  }
  /// The key's value, or `fallback`.
  [[nodiscard]] Return<V> get_or_default(const K& key, V fallback) const {
    return read(
        "get", key, [coder = codec().value, fallback = std::move(fallback)](Reply& reply) mutable {
          return reply.is_nil() ? std::move(fallback) : coder.decode(std::move(reply.text()));
        });
  }

  /// Whether the key has a value.
  [[nodiscard]] Return<bool> contains(const K& key) const {
    return read("contains", key, detail::decode::present);
  }
  /// Redisson's name for `contains`.
  [[nodiscard]] Return<bool> contains_key(const K& key) const { return contains(key); }
  /// Whether any key has the value. The server reads the whole map.
  [[nodiscard]] Return<bool> contains_value(const V& value) const {
    return this->deliver(list("find").arg(codec().value, value), detail::decode::flag);
  }

  using Base::remain_time_to_live;
  /// The time until the entry's nearer deadline; empty if it has none or is absent.
  [[nodiscard]] Return<std::optional<std::chrono::milliseconds>> remain_time_to_live(
      const K& key) const {
    return read("time_left", key, detail::cache::time_left);
  }

  /// The number of live entries.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::map_cache::size), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(this->call(detail::map_cache::size), detail::decode::zero);
  }

  /// Sets the key's value and replaces both of its limits. Returns the old value.
  Return<std::optional<V>> put(const K& key, const V& value, EntryLimit auto... limits) const {
    return exchange("any", "put", Limits(limits...), key, value);
  }
  Return<void> fast_put(const K& key, const V& value, EntryLimit auto... limits) const {
    auto call = detail::map_cache::put(this->scope(), Limits(limits...));
    return this->deliver(add(call, key, value), detail::decode::nothing);
  }

  /// Sets the value of a new key. Returns the value that is there instead.
  Return<std::optional<V>> put_if_absent(const K& key, const V& value,
                                         EntryLimit auto... limits) const {
    return exchange("absent", "put", Limits(limits...), key, value);
  }
  /// Returns whether the value was set.
  Return<bool> fast_put_if_absent(const K& key, const V& value, EntryLimit auto... limits) const {
    return attempt("absent", "put", Limits(limits...), key, value);
  }

  /// Sets the value of a key that has one, and returns the old one. The entry keeps its limits.
  Return<std::optional<V>> replace(const K& key, const V& value) const {
    return exchange("present", "replace", Limits(), key, value);
  }
  /// Returns whether the value was set.
  Return<bool> fast_replace(const K& key, const V& value) const {
    return attempt("present", "replace", Limits(), key, value);
  }
  /// Sets the value only if it is `expected`, and returns whether it was.
  Return<bool> replace(const K& key, const V& expected, const V& value) const {
    return attempt("equal", "replace", Limits(), key, expected, value);
  }

  /// Replaces both limits of an entry, counting from now; false if there is no entry.
  Return<bool> expire_entry(const K& key, EntryLimit auto... limits) const {
    return attempt("present", "limit", Limits(limits...), key);
  }

  /// Removes the key, and returns its value.
  Return<std::optional<V>> remove(const K& key) const {
    return exchange("present", "remove", Limits(), key);
  }
  /// Returns whether the key was there.
  Return<bool> fast_remove(const K& key) const {
    return attempt("present", "remove", Limits(), key);
  }
  /// Removes the key only if its value is `expected`, and returns whether it was.
  Return<bool> remove(const K& key, const V& expected) const {
    return attempt("equal", "remove", Limits(), key, expected);
  }

  /// Removes every entry, without events. Unlike `del`, it keeps the size bound and the listeners.
  Return<void> clear() const {
    return this->deliver(this->call(detail::map_cache::clear), detail::decode::nothing);
  }

  /// Atomically replaces the key's value by `remap(std::optional<V>)`, or removes it if that is
  /// empty, as `RMap::compute` does. `limits` are for a new entry: an old one keeps its own.
  template <class Remap>
  Return<std::optional<V>> compute(const K& key, Remap remap, EntryLimit auto... limits) const
    requires view::Immediate<View>
  {
    return update(key, Limits(limits...),
                  [remap = detail::callback::remap<V>(std::move(remap))](
                      Stored old, const Coder<V>& coder, const detail::Scope& scope) mutable {
                    std::optional<V> value;
                    if (old) value = coder.decode(std::move(*old));
                    return encoded(scope, coder, remap(std::move(value)));
                  });
  }

  /// Gives a key that has no value `make()`, unless that is empty. Returns the key's value.
  template <class Make>
  Return<std::optional<V>> compute_if_absent(const K& key, Make make,
                                             EntryLimit auto... limits) const
    requires view::Immediate<View>
  {
    return update(
        key, Limits(limits...),
        [make = detail::callback::make<V>(std::move(make))](
            const Stored& old, const Coder<V>& coder, const detail::Scope& scope) mutable {
          return old ? old : encoded(scope, coder, make());
        });
  }

  /// Sets `value` if the key has none, and else `combine(old, value)`, as `compute` does.
  template <class Combine>
  Return<std::optional<V>> merge(const K& key, V value, Combine combine,
                                 EntryLimit auto... limits) const
    requires view::Immediate<View>
  {
    auto remap = [value = std::move(value), combine = detail::callback::combine<V>(
                                                std::move(combine))](std::optional<V> old) mutable {
      return old ? std::optional<V>(combine(std::move(*old), std::as_const(value)))
                 : std::optional<V>(value);
    };
    return compute(key, std::move(remap), limits...);
  }

  /// Sets the values of a range of pairs, in one step.
  template <class Pairs = std::initializer_list<Entry>>
  Return<void> put_all(Pairs&& pairs, EntryLimit auto... limits) const {
    auto call = detail::map_cache::put(this->scope(), Limits(limits...));
    for (auto&& [key, value] : pairs) {
      add(call, detail::as_value<K>(key), detail::as_value<V>(value));
    }
    return this->deliver(call.if_no_args(Reply()), detail::decode::nothing);
  }

  /// The entries of those of a range of keys that have a value, in any container of pairs.
  template <class Out = std::unordered_map<K, V>, class Keys = std::initializer_list<K>>
  [[nodiscard]] Return<Out> get_all(Keys&& keys) const {
    std::vector<K> asked;
    for (auto&& key : keys) asked.push_back(detail::as_value<K>(key));
    auto call = detail::map_cache::get_all(this->scope());
    auto built = call.args(codec().key, asked).if_no_args(Reply()).build();
    const detail::Operation* sent = &built.operation();
    return this->deliver(std::move(built), [sent, asked = std::move(asked),
                                            decode = optional_value()](Reply& reply) mutable {
      Out found;
      for (std::size_t i = 0; i < asked.size(); ++i) {
        auto value = detail::at_key(detail::SentKey{sent, i}, [&] { return decode(reply[i]); });
        if (value) found.insert(found.end(), {std::move(asked[i]), std::move(*value)});
      }
      return found;
    });
  }

  /// Removes a range of keys in one step, and returns how many were there.
  template <class Keys = std::initializer_list<K>>
  Return<std::size_t> fast_remove_all(Keys&& keys) const {
    auto call = detail::map_cache::change(this->scope(), {"present", "remove", "count"});
    return this->deliver(call.args(codec().key, keys).if_no_args(Reply(0)), detail::decode::count);
  }

  /// Every key, in one step. For a large map, iterate.
  [[nodiscard]] Return<std::vector<K>> read_all_keys() const {
    return this->deliver(list("keys"), detail::decode::Vector<K>{codec().key});
  }
  /// Every value, in one step.
  [[nodiscard]] Return<std::vector<V>> read_all_values() const {
    return this->deliver(list("values"), detail::decode::Vector<V>{codec().value});
  }
  /// Every entry, in one step, in any container of pairs.
  template <class Out = std::unordered_map<K, V>>
  [[nodiscard]] Return<Out> read_all_map() const {
    return this->deliver(list("entries"), [codec = codec()](Reply& reply) {
      return codec.template decode_entries<Out>(reply);
    });
  }

  /// One page of entries, as `RMap::scan` gives them.
  [[nodiscard]] Return<Page<Entry>> scan(Cursor cursor = {},
                                         std::size_t size = default_page_size) const {
    auto call = list("scan");
    call.arg(std::to_string(cursor.position)).arg(std::to_string(detail::page_size(size)));
    return this->deliver(call, [codec = codec()](Reply& reply) {
      return Page<Entry>{codec.template decode_entries<std::vector<Entry>>(reply[1]),
                         detail::cursor_of(reply)};
    });
  }

  /// Begins a `scan` as an input range.
  [[nodiscard]] ScanIterator<Entry> begin() const
    requires view::Synchronous<View>
  {
    return ScanIterator<Entry>([map = this->async()](Cursor cursor) { return map.scan(cursor); });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

  /// Bounds the number of entries, for every client. Zero lifts the bound.
  Return<void> set_max_size(std::size_t max_size, EvictionMode mode = EvictionMode::lru) const {
    return this->deliver(detail::map_cache::bound(this->scope(), max_size, mode, true),
                         detail::decode::nothing);
  }
  /// The same, unless a bound has been set before. Returns whether this one was.
  Return<bool> try_set_max_size(std::size_t max_size, EvictionMode mode = EvictionMode::lru) const {
    return this->deliver(detail::map_cache::bound(this->scope(), max_size, mode, false),
                         detail::decode::flag);
  }

  /// Calls `callback(key, value)` for each new entry, in order, on the callback pool.
  template <class Callback>
  [[nodiscard]] Return<Subscription> on_created(Callback callback, ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    return listen<1>("created", std::move(callback), std::move(on_error));
  }
  /// Calls `callback(key, value, old_value)` for each entry that is overwritten.
  template <class Callback>
  [[nodiscard]] Return<Subscription> on_updated(Callback callback, ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    return listen<1, 2>("updated", std::move(callback), std::move(on_error));
  }
  /// Calls `callback(key, value)` for each entry that is removed, or evicted by the size bound.
  template <class Callback>
  [[nodiscard]] Return<Subscription> on_removed(Callback callback, ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    return listen<1>("removed", std::move(callback), std::move(on_error));
  }
  /// Calls `callback(key, value)` for each entry that expires, within a second.
  template <class Callback>
  [[nodiscard]] Return<Subscription> on_expired(Callback callback, ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    return listen<1>("expired", std::move(callback), std::move(on_error));
  }

 private:
  [[nodiscard]] const MapCodec<K, V>& codec() const { return this->settings(); }
  [[nodiscard]] auto optional_value() const { return detail::decode::Optional<V>{codec().value}; }

  detail::CallBuilder& add(detail::CallBuilder& call, const K& key, const auto&... values) const {
    call.arg(codec().key, key);
    (call.arg(codec().value, values), ...);
    return call;
  }

  // Delivers a call about one key, which a decoding error then names.
  auto fetch(detail::PendingCall call, auto decode) const {
    const detail::SentKey key{&call.operation()};
    return this->deliver(std::move(call), detail::naming_key(key, std::move(decode)));
  }

  auto read(std::string_view mode, const K& key, auto decode) const {
    auto call = detail::map_cache::read(this->scope(), mode);
    return fetch(add(call, key).build(), std::move(decode));
  }

  [[nodiscard]] detail::CallBuilder list(std::string_view mode) const {
    return detail::map_cache::list(this->scope(), mode);
  }

  // A change that gives the old value.
  auto exchange(std::string_view condition, std::string_view action, const Limits& limits,
                const K& key, const auto&... values) const {
    auto call = detail::map_cache::change(this->scope(), {condition, action, "old"}, limits);
    return fetch(add(call, key, values...).build(), optional_value());
  }

  // A change that says whether it was made.
  auto attempt(std::string_view condition, std::string_view action, const Limits& limits,
               const K& key, const auto&... values) const {
    auto call = detail::map_cache::change(this->scope(), {condition, action, "flag"}, limits);
    return this->deliver(add(call, key, values...), detail::decode::flag);
  }

  static Stored encoded(const detail::Scope& scope, const Coder<V>& coder,
                        const std::optional<V>& value) {
    return value ? Stored(detail::encode_for(scope, coder, *value)) : std::nullopt;
  }

  auto update(const K& key, const Limits& limits, auto change) const {
    const std::string bytes = detail::encode_for(this->scope(), codec().key, key);
    auto remap = [change = std::move(change), coder = codec().value, scope = this->scope()](
                     const Stored& old) mutable { return change(old, coder, scope); };
    return this->deliver(detail::map_cache::compute(this->scope(), bytes, std::move(remap), limits),
                         detail::naming_key(bytes, optional_value()));
  }

  // `Values` are the places of the values in the event.
  template <std::size_t... Values, class Callback>
  auto listen(std::string_view name, Callback callback, ErrorHandler on_error) const {
    constexpr bool fits = sizeof...(Values) == 1 ? detail::callback::Takes<Callback&, K, V>
                                                 : detail::callback::Takes<Callback&, K, V, V>;
    static_assert(
        fits,
        "a map cache's listener takes (key, value), or for on_updated (key, value, old value)");
    auto receiver = [codec = codec(), callback = detail::callback::or_stand_in<fits>(callback)](
                        detail::cache::Event& event) mutable {
      callback(codec.key.decode(std::move(event[0])),
               codec.value.decode(std::move(event[Values]))...);
    };
    return this->deliver(
        detail::map_cache::subscribe(this->scope(), name, std::move(receiver), std::move(on_error)),
        detail::decode::subscription(this->scope()));
  }
};

}  // namespace redgrid

template <class K, class V, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RMapCache<K, V, View>> = true;
