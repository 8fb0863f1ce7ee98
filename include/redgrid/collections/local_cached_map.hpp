#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include <redgrid/collections/local_cache_core.hpp>
#include <redgrid/collections/local_cache_options.hpp>
#include <redgrid/collections/map.hpp>

namespace redgrid {
namespace detail::local_cache {

template <class K, class V>
struct Settings {
  MapCodec<K, V> codec;
  std::shared_ptr<Cache> cache;
};

/// `RMap`'s methods, with their calls passed through a cache.
template <class K, class V, class View>
class CachedMap : public RMap<K, V, Through<View>> {
  using Base = RMap<K, V, Through<View>>;

 public:
  CachedMap(Binding binding, Settings<K, V> settings, View view = {})
      : Base(std::move(binding), settings.codec, Through<View>{settings.cache.get(), view}),
        cached_(std::move(settings)) {}

 protected:
  CachedMap(const Binding& binding, MapCodec<K, V> codec, const LocalCacheOptions& options)
      : CachedMap(binding, Settings<K, V>{std::move(codec), open(binding.scope, options)}) {}

  [[nodiscard]] const Settings<K, V>& settings() const noexcept { return cached_; }
  [[nodiscard]] View current_view() const noexcept { return Base::current_view().next; }

 private:
  Settings<K, V> cached_;
};

}  // namespace detail::local_cache

/// A map that answers reads by key from this process's memory, shared with Java's
/// `RLocalCachedMap`. It has all of `RMap`'s methods. A write tells every other client's cache.
/// The cache belongs to the client and the name, not to the handle.
template <class K, std::copy_constructible V, class View = view::Blocking>
class RLocalCachedMap : public detail::Viewable<RLocalCachedMap<K, V, View>,
                                                detail::local_cache::CachedMap<K, V, View>> {
  using Base = detail::Viewable<RLocalCachedMap, detail::local_cache::CachedMap<K, V, View>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;
  RLocalCachedMap(const Client& client, std::string_view name,
                  const LocalCacheOptions& options = {})
      : RLocalCachedMap(client, name, detail::default_codec(client), options) {}
  /// With a codec other than the client's.
  RLocalCachedMap(const Client& client, std::string_view name, MapCodec<K, V> codec,
                  const LocalCacheOptions& options = {})
      : Base(detail::Binding(client, detail::local_cache::kind, name), std::move(codec), options) {}

  /// The key's value, from memory if it is there. In a batch it comes from Redis.
  [[nodiscard]] Return<std::optional<V>> get(const K& key) const {
    if constexpr (view::Immediate<View>) {
      if (std::optional<V> value = cached(key)) return at_once(std::move(value));
    }
    return Base::get(key);
  }

  /// The key's value, or `fallback`.
  [[nodiscard]] Return<V> get_or_default(const K& key, V fallback) const {
    if constexpr (view::Immediate<View>) {
      if (std::optional<V> value = cached(key)) return at_once(std::move(*value));
    }
    return Base::get_or_default(key, std::move(fallback));
  }

  /// The keys that are in memory now.
  [[nodiscard]] std::vector<K> cached_keys() const {
    std::vector<K> keys;
    for (std::string& key : detail::local_cache::cached_keys(cache())) {
      keys.push_back(this->settings().codec.key.decode(std::move(key)));
    }
    return keys;
  }

  /// Waits until the cache hears of changes, and then reads the map into it, as far as that fits.
  Return<void> preload_cache() const
    requires view::Immediate<View>
  {
    return this->current_view().deliver(detail::local_cache::preload(cache(), this->scope()),
                                        detail::decode::nothing);
  }

  /// Empties this client's cache, and tells all others to. The map stays as it is.
  Return<void> clear_local_cache() const {
    return this->current_view().deliver(
        detail::local_cache::clear_everywhere(cache(), this->scope()), detail::decode::nothing);
  }

  /// As `RMap::compute`. This and the next three start from the value in Redis.
  template <class Remap>
  Return<std::optional<V>> compute(const K& key, Remap remap) const
    requires view::Immediate<View>
  {
    return stored().compute(key, std::move(remap));
  }
  template <class Make>
  Return<std::optional<V>> compute_if_absent(const K& key, Make make) const
    requires view::Immediate<View>
  {
    return stored().compute_if_absent(key, std::move(make));
  }
  template <class Remap>
  Return<std::optional<V>> compute_if_present(const K& key, Remap remap) const
    requires view::Immediate<View>
  {
    return stored().compute_if_present(key, std::move(remap));
  }
  template <class Combine>
  Return<std::optional<V>> merge(const K& key, V value, Combine combine) const
    requires view::Immediate<View>
  {
    return stored().merge(key, std::move(value), std::move(combine));
  }

  /// Begins a `scan` of the map in Redis, as an input range.
  [[nodiscard]] auto begin() const
    requires view::Synchronous<View>
  {
    return stored().begin();
  }

 private:
  [[nodiscard]] detail::local_cache::Cache& cache() const { return *this->settings().cache; }
  [[nodiscard]] RMap<K, V, View> stored() const {
    return {this->binding(), this->settings().codec, this->current_view()};
  }

  template <class T>
  [[nodiscard]] Return<T> at_once(T value) const {
    if constexpr (view::Synchronous<View>) {
      return value;
    } else {
      return this->current_view().deliver(
          detail::local_cache::answered(this->scope()),
          [value = std::move(value)](Reply&) mutable { return std::move(value); });
    }
  }

  [[nodiscard]] std::optional<V> cached(const K& key) const try {
    const MapCodec<K, V>& codec = this->settings().codec;
    std::string scratch;
    const std::string_view bytes = codec.key.encode(key, scratch);
    detail::local_cache::Hit hit;
    if (!detail::local_cache::find(cache(), bytes, typeid(V), hit)) return std::nullopt;
    if (hit.decoded) return *static_cast<const V*>(hit.decoded.get());

    V value = codec.value.decode(std::move(hit.bytes));
    if constexpr (std::same_as<V, std::string>) {
      // A plain string is its bytes, and is not worth keeping twice.
      if (std::string unused; codec.value.encode(value, unused).data() == value.data()) {
        return value;
      }
    }
    hit.decoded = std::make_shared<const V>(value);
    detail::local_cache::keep_decoded(cache(), bytes, typeid(V), hit);
    return value;
  } catch (const Error&) {
    // The usual path meets the same error, and reports it as the view demands.
    return std::nullopt;
  }
};

}  // namespace redgrid

template <class K, class V, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RLocalCachedMap<K, V, View>> = true;
