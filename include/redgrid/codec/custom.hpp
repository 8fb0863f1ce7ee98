#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <redgrid/codec/codec.hpp>

namespace redgrid {

/// A codec of your own, to pass where a `Codec` would go. It is called from many threads at once.
template <class C, class T>
concept CodecFor = requires(const C& codec, const T& value, std::string_view bytes) {
  { codec.encode(value) } -> std::convertible_to<std::string>;
  { codec.decode(bytes) } -> std::convertible_to<T>;
};

/// Specialise this to make `T` work wherever a built-in type does. It wins over `to_json`, so put
/// it in the header that defines `T`, where every source file sees it.
///
///     static std::string encode(const T& value, Codec codec);
///     static T decode(std::string_view bytes, Codec codec);
template <class T>
struct CodecTraits;

}  // namespace redgrid
