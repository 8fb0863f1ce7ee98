#pragma once

/// \file
/// The arguments and results of remote methods.

#include <string>
#include <string_view>
#include <utility>

#include <redgrid/codec/coder.hpp>
#include <redgrid/codec/java_class.hpp>
#include <redgrid/codec/json_writer.hpp>
#include <redgrid/services/remote/core.hpp>

namespace redgrid::detail::remote {

template <class T>
Value encode(Codec codec, const T& value) {
  if constexpr (Optional<T>) {
    return value ? remote::encode(codec, *value) : std::nullopt;
  } else {
    std::string bytes;
    if constexpr (OneOf<T, float, double, Bytes>) {
      // Java declares only Object here, so these need a class name that a stored value lacks.
      if (codec == Codec::jackson) {
        JsonWriter(codec, bytes).write(value, {&java_type<T>(), JsonSlot::Declared::object});
        return bytes;
      }
    }
    const std::string_view encoded = Coder<T>(codec).encode(value, bytes);
    if (encoded.data() != bytes.data()) bytes = encoded;
    return bytes;
  }
}

template <class T>
T decode(Codec codec, Value& value) {
  if constexpr (Optional<T>) {
    return value ? T(remote::decode<typename T::value_type>(codec, value)) : std::nullopt;
  } else if constexpr (FreeFormJson<T>) {
    return value ? Coder<T>(codec).decode(std::move(*value)) : T();
  } else if constexpr (!std::is_void_v<T>) {
    if (!value) fail_decode("found null, which only a std::optional can hold");
    return Coder<T>(codec).decode(std::move(*value));
  }
}

/// The type of a Java parameter that takes a `T`, as `Class.getName` spells it.
template <class T, bool Boxed = false>
constexpr std::string_view java_parameter() {
  if constexpr (Optional<T>) {
    return java_parameter<typename T::value_type, true>();
  } else if constexpr (requires { JavaClass<T>::name; }) {
    return JavaClass<T>::name;
  } else if constexpr (std::same_as<T, bool>) {
    return Boxed ? "java.lang.Boolean" : "boolean";
  } else if constexpr (JavaInteger<T>) {
    return Boxed ? "java.lang.Integer" : "int";
  } else if constexpr (Integer<T>) {
    return Boxed ? "java.lang.Long" : "long";
  } else if constexpr (std::same_as<T, float>) {
    return Boxed ? "java.lang.Float" : "float";
  } else if constexpr (std::same_as<T, double>) {
    return Boxed ? "java.lang.Double" : "double";
  } else if constexpr (std::same_as<T, std::string>) {
    return "java.lang.String";
  } else if constexpr (std::same_as<T, Bytes>) {
    return "[B";
  } else if constexpr (StringMap<T>) {
    return "java.util.Map";
  } else if constexpr (Set<T>) {
    return "java.util.Set";
  } else if constexpr (Container<T> && !FreeFormJson<T>) {
    return "java.util.List";
  } else {
    return "java.lang.Object";
  }
}

/// What Java hashes to tell a method from its overloads.
template <class... Parameters>
std::string_view java_parameters() {
  // Never destroyed, because a call may outlast `main`.
  static const auto& joined =
      *new std::string((std::string() + ... + std::string(java_parameter<Parameters>())));
  return joined;
}

}  // namespace redgrid::detail::remote
