#pragma once

namespace redgrid {

/// A built-in format for stored values. Everyone who shares an object must use the same one.
enum class Codec {
  plain,       ///< Bytes, decimal text or JSON: Java's string, number and byte array codecs.
  typed_json,  ///< JSON without class names: Java's `TypedJsonJacksonCodec`.
  jackson,     ///< JSON with class names: Java's `JsonJacksonCodec`.
  kryo,        ///< Java's default, `Kryo5Codec`. A struct is a Kryo string that holds its JSON.
};

}  // namespace redgrid
