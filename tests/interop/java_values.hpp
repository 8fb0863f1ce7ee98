#pragma once

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

/// Arguments for Java methods. A class is named in full, or simply if it is in `java.lang`,
/// `java.util`, `com.example` or Redisson's packages of interfaces, options and codecs.
namespace redgrid::java {

using Json = nlohmann::json;

/// Gives an argument its Java type. A 64-bit integer is a Long, a smaller one an Integer, a
/// duration a Duration, a time of the system clock an Instant, a map a HashMap, and any other
/// range an ArrayList, or a Set where the method wants one.
template <class T>
Json to_java(const T& value) {
  if constexpr (requires { value.handle(); }) {
    return value.handle();
  } else if constexpr (std::same_as<T, Json>) {
    return value;
  } else if constexpr (std::is_null_pointer_v<T> || std::convertible_to<T, std::string_view>) {
    return Json(value);
  } else if constexpr (std::integral<T> && sizeof(T) == sizeof(std::int64_t)) {
    return {{"@long", value}};
  } else if constexpr (std::floating_point<T>) {
    if (std::isnan(value)) return {{"@double", "NaN"}};
    if (std::isinf(value)) return {{"@double", value < 0 ? "-Infinity" : "Infinity"}};
    return value;
  } else if constexpr (std::convertible_to<T, std::chrono::nanoseconds>) {
    return {{"@duration", std::chrono::nanoseconds(value).count()}};
  } else if constexpr (std::convertible_to<T, std::chrono::system_clock::time_point>) {
    return {{"@instant", value.time_since_epoch() / std::chrono::milliseconds(1)}};
  } else if constexpr (requires { value.second; }) {
    return Json::array({to_java(value.first), to_java(value.second)});
  } else if constexpr (std::ranges::range<T>) {
    Json list = Json::array();
    for (const auto& element : value) list.push_back(to_java(element));
    if constexpr (requires { typename T::mapped_type; }) return {{"@map", list}};
    return list;
  } else {
    static_assert(std::integral<T>, "give a struct its Java class with java::structure");
    return value;
  }
}

/// A list of arguments.
template <class... Arguments>
Json list(const Arguments&... arguments) {
  return Json(Json::array_t{to_java(arguments)...});
}

/// A `byte[]`. It also equals a result with these bytes.
inline Json bytes(std::string_view data) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const char each : data) {
    const std::size_t byte = static_cast<unsigned char>(each);
    hex += {digits[byte / 16], digits[byte % 16]};
  }
  return {{"@bytes", hex}};
}

/// A constant of whichever enum the method wants, such as "OVERALL" or "SECONDS".
inline Json constant(std::string_view name) { return {{"@enum", name}}; }

/// `TimeUnit.MILLISECONDS`.
inline const Json millis = constant("MILLISECONDS");

/// A `Class`.
inline Json type(std::string_view name) { return {{"@class", name}}; }

/// A "Point" or a "User", from its fields or from a struct that has `to_json`.
inline Json structure(std::string_view name, const Json& fields) {
  return {{"@struct", Json::array({name, fields})}};
}

/// A new object of any class.
template <class... Arguments>
Json make(std::string_view name, const Arguments&... arguments) {
  return {{"@new", Json::array({name, list(arguments...)})}};
}

/// A codec: `codec("StringCodec")`, `codec("TypedJsonJacksonCodec", "String", "User")`.
template <class... Names>
Json codec(std::string_view name, const Names&... class_names) {
  return make(name, type(class_names)...);
}

}  // namespace redgrid::java
