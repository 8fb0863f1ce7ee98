#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/collections/sharded_map_core.hpp>
#include <redgrid/detail/encode.hpp>

namespace redgrid {

/// How many hashes an `RShardedMap` is made of: from 1 to 16,384.
struct Shards {
  constexpr explicit Shards(std::size_t number) noexcept : count(number) {}
  std::size_t count;
};

namespace detail {

template <class K, class V>
struct ShardedSettings {
  MapCodec<K, V> codec;
  sharded::Layout layout;
};

}  // namespace detail

/// One map in many hashes, which a cluster spreads over its servers. Java has no counterpart.
///
/// A call on one key is that of `RMap`. A call on several goes to their shards at once, is atomic
/// only within each, and cannot join a batch.
template <class K, class V, class View = view::Blocking>
class RShardedMap : public detail::Viewable<RShardedMap<K, V, View>,
                                            detail::Handle<View, detail::ShardedSettings<K, V>>> {
  using Base = detail::Viewable<RShardedMap, detail::Handle<View, detail::ShardedSettings<K, V>>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using Entry = std::pair<K, V>;

 public:
  using Base::Base;
  /// Asks the server for the number of shards, so keep the handle. A new map gets `shards`, or 64.
  /// Throws `Errc::invalid_argument` if the map has a number other than `shards`.
  RShardedMap(const Client& client, std::string_view name, std::optional<Shards> shards = {})
      : RShardedMap(client, name, shards, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RShardedMap(const Client& client, std::string_view name, std::optional<Shards> shards,
              MapCodec<K, V> codec)
      : RShardedMap({client, detail::sharded::kind, name}, shards, std::move(codec)) {}

  /// The number of shards.
  [[nodiscard]] std::size_t shard_count() const noexcept { return layout().count(); }

  /// The shard that holds the key, for any other method of `RMap` on that key.
  [[nodiscard]] RMap<K, V, View> shard_of(const K& key) const {
    return {{this->binding().session, shard(layout().index_of(encoded(key)))},
            codec(),
            this->current_view()};
  }

  /// As in `RMap`.
  [[nodiscard]] auto get(const K& key) const { return shard_of(key).get(key); }
  [[nodiscard]] auto contains(const K& key) const { return shard_of(key).contains(key); }
  auto put(const K& key, const V& value) const { return shard_of(key).put(key, value); }
  auto fast_put(const K& key, const V& value) const { return shard_of(key).fast_put(key, value); }
  auto put_if_absent(const K& key, const V& value) const {
    return shard_of(key).put_if_absent(key, value);
  }
  auto replace(const K& key, const V& value) const { return shard_of(key).replace(key, value); }
  auto replace(const K& key, const V& expected, const V& value) const {
    return shard_of(key).replace(key, expected, value);
  }
  auto remove(const K& key) const { return shard_of(key).remove(key); }
  auto remove(const K& key, const V& expected) const { return shard_of(key).remove(key, expected); }
  auto fast_remove(const K& key) const { return shard_of(key).fast_remove(key); }
  auto add_and_get(const K& key, const V& delta) const {
    return shard_of(key).add_and_get(key, delta);
  }
  auto compute(const K& key, auto remap) const {
    return shard_of(key).compute(key, std::move(remap));
  }
  auto merge(const K& key, V value, auto combine) const {
    return shard_of(key).merge(key, std::move(value), std::move(combine));
  }

  /// Sets the values of a range of pairs.
  template <class Pairs = std::initializer_list<Entry>>
  Return<void> put_all(Pairs&& pairs) const
    requires view::Immediate<View>
  {
    auto calls = scatter(detail::map::fast_put);
    for (auto&& [key, value] : pairs) {
      calls[calls.add(encoded(detail::as_value<K>(key)))].arg(codec().value,
                                                              detail::as_value<V>(value));
    }
    return gather(calls.build(), detail::decode::nothing);
  }

  /// The entries of those of a range of keys that have a value, in any container of pairs.
  template <class Out = std::unordered_map<K, V>, class Keys = std::initializer_list<K>>
  [[nodiscard]] Return<Out> get_all(Keys&& keys) const
    requires view::Immediate<View>
  {
    auto calls = scatter(detail::map::get_all);
    std::vector<std::pair<std::size_t, std::string>> asked;
    for (auto&& key : keys) {
      std::string bytes = encoded(detail::as_value<K>(key));
      const std::size_t place = calls.add(bytes);
      asked.emplace_back(place, std::move(bytes));
    }
    return gather(calls.build(), [asked = std::move(asked),
                                  codec = codec()](std::vector<Reply>& replies) mutable {
      Out found;
      std::vector<std::size_t> used(replies.size());
      for (auto& [place, key] : asked) {
        Reply& value = replies[place][used[place]++];
        if (value.is_nil()) continue;
        found.insert(found.end(), codec.decode_entry(std::move(key), std::move(value.text())));
      }
      return found;
    });
  }

  /// Removes a range of keys, and returns how many were there.
  template <class Keys = std::initializer_list<K>>
  Return<std::size_t> fast_remove_all(Keys&& keys) const
    requires view::Immediate<View>
  {
    auto calls = scatter(detail::map::fast_remove);
    for (auto&& key : keys) calls.add(encoded(detail::as_value<K>(key)));
    return gather(calls.build(), &detail::sharded::total);
  }

  /// The number of entries.
  [[nodiscard]] Return<std::size_t> size() const
    requires view::Immediate<View>
  {
    return gather(on_each(detail::map::size), &detail::sharded::total);
  }
  [[nodiscard]] Return<bool> empty() const
    requires view::Immediate<View>
  {
    return gather(on_each(detail::map::size), [](const std::vector<Reply>& sizes) {
      return detail::sharded::total(sizes) == 0;
    });
  }

  /// Removes every entry, and keeps the number of shards.
  Return<void> clear() const
    requires view::Immediate<View>
  {
    return gather(on_each(detail::map::clear), detail::decode::nothing);
  }
  /// Removes the number of shards too. No handle made before may be used afterwards.
  Return<void> del() const
    requires view::Immediate<View>
  {
    auto calls = on_each(detail::map::clear);
    calls.push_back(detail::object::del(this->scope()));
    return gather(std::move(calls), detail::decode::nothing);
  }

  /// One page of entries, as in `RMap`. A scan reads one shard after another.
  [[nodiscard]] Return<Page<Entry>> scan(Cursor cursor = {},
                                         std::size_t size = default_page_size) const {
    // A cursor is a shard's own cursor, times the number of shards, plus the shard's index.
    const std::uint64_t count = shard_count();
    const std::uint64_t index = cursor.position % count;
    return this->deliver(
        detail::scan_from({shard(index), detail::map::scan}, {cursor.position / count}, size),
        [codec = codec(), count, index](Reply& reply) {
          const std::uint64_t within = detail::cursor_of(reply).position;
          return Page<Entry>{codec.template decode_entries<std::vector<Entry>>(reply[1]),
                             {within == 0 ? (index + 1) % count : within * count + index}};
        });
  }

  /// Begins a `scan` as an input range.
  [[nodiscard]] ScanIterator<Entry> begin() const
    requires view::Synchronous<View>
  {
    return ScanIterator<Entry>([map = this->async()](Cursor cursor) { return map.scan(cursor); });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

 private:
  RShardedMap(const detail::Binding& binding, std::optional<Shards> shards, MapCodec<K, V> codec)
      : Base(binding, {std::move(codec),
                       {binding.scope, shards ? std::optional(shards->count) : std::nullopt}}) {}

  [[nodiscard]] const MapCodec<K, V>& codec() const { return this->settings().codec; }
  [[nodiscard]] const detail::sharded::Layout& layout() const { return this->settings().layout; }
  [[nodiscard]] detail::Scope shard(std::size_t index) const {
    return layout().shard(this->scope(), index);
  }
  [[nodiscard]] std::string encoded(const K& key) const {
    return detail::encode_for(this->scope(), codec().key, key);
  }

  [[nodiscard]] detail::sharded::Scatter scatter(const detail::Command& command) const {
    return {this->scope(), layout(), command};
  }
  [[nodiscard]] std::vector<detail::PendingCall> on_each(const detail::Command& command) const {
    return layout().on_each(this->scope(), command);
  }
  auto gather(std::vector<detail::PendingCall> calls, auto decode) const {
    return this->deliver(detail::sharded::gather(this->scope(), std::move(calls)),
                         std::move(decode));
  }
};

}  // namespace redgrid

template <class K, class V, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RShardedMap<K, V, View>> = true;
