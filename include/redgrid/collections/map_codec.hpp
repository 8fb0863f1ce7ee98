#pragma once

#include <cstddef>
#include <utility>

#include <redgrid/codec/coder.hpp>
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

  /// Decodes a reply of alternating keys and values into a container of pairs.
  template <class Out>
  Out decode_entries(Reply& reply) const {
    Out entries;
    auto& words = reply.elements();
    if constexpr (requires { entries.reserve(words.size()); }) entries.reserve(words.size() / 2);
    for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
      entries.insert(entries.end(), {key.decode(std::move(words[i].text())),
                                     value.decode(std::move(words[i + 1].text()))});
    }
    return entries;
  }

  Coder<K> key;
  Coder<V> value;
};

}  // namespace redgrid
