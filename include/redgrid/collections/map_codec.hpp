#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include <redgrid/codec/coder.hpp>
#include <redgrid/collections/at_key.hpp>
#include <redgrid/reply.hpp>

namespace redgrid {

/// The codecs of a map's keys and values.
template <class K, class V>
struct MapCodec {
  /// One built-in format for both.
  MapCodec(Codec both) : key(both), value(both) {}
  /// A codec of your own for the values, and plain keys.
  template <CodecFor<V> Own>
  MapCodec(Own values) : key(Codec::plain), value(std::move(values)) {}
  /// One for each, like Java's `CompositeCodec`.
  MapCodec(Coder<K> keys, Coder<V> values) : key(std::move(keys)), value(std::move(values)) {}

  /// Decodes one entry. An error names its key.
  [[nodiscard]] std::pair<K, V> decode_entry(std::string&& key_bytes,
                                             std::string&& value_bytes) const {
    return detail::at_key(key_bytes, [&] {
      // The value first, because decoding the key may use up its bytes.
      V decoded = value.decode(std::move(value_bytes));
      return std::pair<K, V>(key.decode(std::move(key_bytes)), std::move(decoded));
    });
  }

  /// Decodes a reply of alternating keys and values into a container of pairs.
  template <class Out>
  Out decode_entries(Reply& reply) const {
    Out entries;
    auto& words = reply.elements();
    if constexpr (requires { entries.reserve(words.size()); }) entries.reserve(words.size() / 2);
    for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
      entries.insert(entries.end(),
                     decode_entry(std::move(words[i].text()), std::move(words[i + 1].text())));
    }
    return entries;
  }

  Coder<K> key;
  Coder<V> value;
};

}  // namespace redgrid
