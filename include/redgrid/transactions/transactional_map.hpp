#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <redgrid/collections/at_key.hpp>
#include <redgrid/collections/map_cache_core.hpp>
#include <redgrid/collections/map_codec.hpp>
#include <redgrid/detail/encode.hpp>
#include <redgrid/transactions/transaction_core.hpp>

namespace redgrid {
namespace detail::transaction {

/// The methods of every map inside a transaction. Each means what it does outside.
template <class K, class V, class View, bool Expiring>
class MapEntries : public Entries<View, MapCodec<K, V>> {
  using Base = Entries<View, MapCodec<K, V>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;

  [[nodiscard]] Return<std::optional<V>> get(const K& key) const {
    return this->look_up({key_bytes(key)}, old());
  }
  [[nodiscard]] Return<bool> contains(const K& key) const {
    return this->look_up({key_bytes(key)}, Base::existed);
  }
  [[nodiscard]] Return<bool> contains_key(const K& key) const { return contains(key); }
  [[nodiscard]] Return<std::size_t> size() const { return this->count_all(); }

  template <class Out = std::unordered_map<K, V>>
  [[nodiscard]] Return<Out> read_all_map() const {
    return this->look_up_all([codec = this->codecs()](Outcomes& all) {
      Out entries;
      for (Outcome& one : all) {
        entries.insert(entries.end(),
                       codec.decode_entry(std::move(one.key), std::move(one.old).value()));
      }
      return entries;
    });
  }

  Return<std::optional<V>> put(const K& key, const V& value, EntryLimit auto... limits) const {
    return this->change(setting(key, value, When::always, limited(limits...)), old());
  }
  /// Does not read the entry, and so alone never causes a conflict.
  Return<void> fast_put(const K& key, const V& value, EntryLimit auto... limits) const {
    return this->change(setting(key, value, When::blindly, limited(limits...)), decode::nothing);
  }

  Return<std::optional<V>> put_if_absent(const K& key, const V& value,
                                         EntryLimit auto... limits) const {
    return this->change(setting(key, value, When::absent, limited(limits...)), old());
  }
  Return<bool> fast_put_if_absent(const K& key, const V& value, EntryLimit auto... limits) const {
    return this->change(setting(key, value, When::absent, limited(limits...)), Base::applied);
  }

  Return<std::optional<V>> replace(const K& key, const V& value) const {
    return this->change(setting(key, value, When::present, {.kept = true}), old());
  }
  Return<bool> fast_replace(const K& key, const V& value) const {
    return this->change(setting(key, value, When::present, {.kept = true}), Base::applied);
  }
  Return<bool> replace(const K& key, const V& expected, const V& value) const {
    return this->change(
        {key_bytes(key), value_bytes(value), When::equal, value_bytes(expected), {.kept = true}},
        Base::applied);
  }

  Return<std::optional<V>> remove(const K& key) const {
    return this->change({key_bytes(key), std::nullopt, When::present}, old());
  }
  Return<bool> fast_remove(const K& key) const {
    return this->change({key_bytes(key), std::nullopt, When::present}, Base::applied);
  }
  Return<bool> remove(const K& key, const V& expected) const {
    return this->change({key_bytes(key), std::nullopt, When::equal, value_bytes(expected)},
                        Base::applied);
  }

  template <class Out = std::unordered_map<K, V>, class Keys = std::initializer_list<K>>
  [[nodiscard]] Return<Out> get_all(Keys&& keys) const {
    std::vector<K> asked;
    std::vector<std::string> bytes;
    for (auto&& key : keys) bytes.push_back(key_bytes(asked.emplace_back(as_value<K>(key))));
    return this->look_up(std::move(bytes), [asked = std::move(asked),
                                            coder = this->codecs().value](Outcomes& all) mutable {
      Out found;
      for (std::size_t i = 0; i < asked.size(); ++i) {
        std::optional<V> value = decoded(coder, all[i]);
        if (value) found.insert(found.end(), {std::move(asked[i]), std::move(*value)});
      }
      return found;
    });
  }

  template <class Pairs = std::initializer_list<std::pair<K, V>>>
  Return<void> put_all(Pairs&& pairs, EntryLimit auto... limits) const {
    std::vector<Change> changes;
    for (auto&& [key, value] : pairs) {
      changes.push_back(
          setting(as_value<K>(key), as_value<V>(value), When::blindly, limited(limits...)));
    }
    return this->change_all(std::move(changes), decode::nothing);
  }

  template <class Keys = std::initializer_list<K>>
  Return<std::size_t> fast_remove_all(Keys&& keys) const {
    std::vector<Change> changes;
    for (auto&& key : keys) {
      changes.push_back({key_bytes(as_value<K>(key)), std::nullopt, When::present});
    }
    return this->change_all(std::move(changes), Base::how_many_existed);
  }

 private:
  static Limits limited(EntryLimit auto... limits) {
    static_assert(Expiring || sizeof...(limits) == 0, "only an RMapCache's entries can expire");
    const map_cache::Limits given(limits...);
    return {given.ttl, given.max_idle};
  }

  static std::optional<V> decoded(const Coder<V>& coder, Outcome& entry) {
    if (!entry.old) return std::nullopt;
    return at_key(entry.key, [&] { return coder.decode(std::move(entry.old).value()); });
  }
  [[nodiscard]] auto old() const {
    return [coder = this->codecs().value](Outcomes& all) { return decoded(coder, all.front()); };
  }
  [[nodiscard]] Change setting(const K& key, const V& value, When when, Limits limits) const {
    return {key_bytes(key), value_bytes(value), when, {}, limits};
  }
  [[nodiscard]] std::string key_bytes(const K& key) const {
    return encode_for(this->scope(), this->codecs().key, key);
  }
  [[nodiscard]] std::string value_bytes(const V& value) const {
    return encode_for(this->scope(), this->codecs().value, value);
  }
};

}  // namespace detail::transaction

/// An `RMap` or an `RLocalCachedMap` inside a transaction: what `map.in(transaction)` gives.
template <class K, class V, class View = view::Blocking>
class TransactionalMap
    : public detail::Viewable<TransactionalMap<K, V, View>,
                              detail::transaction::MapEntries<K, V, View, false>> {
 public:
  using detail::Viewable<TransactionalMap,
                         detail::transaction::MapEntries<K, V, View, false>>::Viewable;
};

/// An `RMapCache` inside a transaction. Limits count from the commit, and a read is no use of the
/// entry: it restarts no idle time.
template <class K, class V, class View = view::Blocking>
class TransactionalMapCache
    : public detail::Viewable<TransactionalMapCache<K, V, View>,
                              detail::transaction::MapEntries<K, V, View, true>> {
 public:
  using detail::Viewable<TransactionalMapCache,
                         detail::transaction::MapEntries<K, V, View, true>>::Viewable;
};

}  // namespace redgrid
