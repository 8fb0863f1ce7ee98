#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <redgrid/codec/bytes.hpp>
#include <redgrid/codec/codec.hpp>
#include <redgrid/codec/errors.hpp>

namespace redgrid::detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

/// An integer type that holds numbers, not characters or truth.
template <class T>
concept Integer = OneOf<T, signed char, short, int, long, long long, unsigned char, unsigned short,
                        unsigned, unsigned long, unsigned long long>;

/// An integer type whose every value fits Java's `Integer`. The others are `Long`.
template <class T>
concept JavaInteger = Integer<T> && std::numeric_limits<T>::digits <= 31;

/// A type that every `Codec` knows.
template <class T>
concept Scalar = Integer<T> || OneOf<T, bool, float, double, std::string, Bytes>;

// Each appends the value's encoding to `out`.
void append_scalar(Codec codec, bool value, std::string& out);
void append_scalar(Codec codec, std::int32_t value, std::string& out);
void append_scalar(Codec codec, std::int64_t value, std::string& out);
void append_scalar(Codec codec, std::uint64_t value, std::string& out);
void append_scalar(Codec codec, float value, std::string& out);
void append_scalar(Codec codec, double value, std::string& out);
void append_scalar(Codec codec, const std::string& value, std::string& out);
void append_scalar(Codec codec, const Bytes& value, std::string& out);

/// Reads all of `bytes`. Compiled for the non-integer scalars and for `Widest` integers.
template <class T>
T parse_scalar(Codec codec, std::string_view bytes);

template <Integer T>
using Widest = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;

template <Scalar T>
void encode_scalar(Codec codec, const T& value, std::string& out) {
  if constexpr (JavaInteger<T>) {
    append_scalar(codec, std::int32_t{value}, out);
  } else if constexpr (Integer<T>) {
    append_scalar(codec, Widest<T>{value}, out);
  } else {
    append_scalar(codec, value, out);
  }
}

template <Scalar T>
T decode_scalar(Codec codec, std::string_view bytes) {
  if constexpr (Integer<T>) {
    const auto value = parse_scalar<Widest<T>>(codec, bytes);
    if (!std::in_range<T>(value)) fail_out_of_range();
    return static_cast<T>(value);
  } else {
    return parse_scalar<T>(codec, bytes);
  }
}

}  // namespace redgrid::detail
