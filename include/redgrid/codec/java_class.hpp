#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include <redgrid/codec/scalar.hpp>

namespace redgrid {

/// Specialise this, in the header that defines `T`, to say what Java knows about a struct and JSON
/// does not. `Codec::jackson` requires it. `fields` is optional.
///
///     static constexpr auto name = "com.example.User";
///     static constexpr std::array fields{field<Point>("home"), boxed_long("version")};
template <class T>
struct JavaClass;

namespace detail {
struct JavaType;
template <class T>
const JavaType& java_type();
}  // namespace detail

/// An entry of `JavaClass::fields`, made by `field` or `boxed_long`.
struct JavaField {
  std::string_view name;
  const detail::JavaType& (*type)();  // A function, so that a struct can contain itself.
  bool boxed;
};

namespace detail {

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
concept Container = !std::same_as<T, std::string> && requires {
  typename T::value_type;
  typename T::iterator;
};

template <class T>
concept Set = Container<T> && std::same_as<typename T::key_type, typename T::value_type>;

template <class T>
concept StringMap = Container<T> && std::convertible_to<typename T::key_type, std::string> &&
                    requires { typename T::mapped_type; };

/// One of nlohmann's JSON types, recognised without its header.
template <class T>
concept FreeFormJson = requires { typename T::json_pointer; };

/// What a C++ type is to Java. It guides the writing and reading of that type's JSON.
struct JavaType {
  enum class Kind {
    undeclared,  ///< Nothing is known, or nothing need be.
    any,         ///< Free-form JSON: Java's `Object`.
    int32,
    int64,
    float32,
    float64,
    bytes,
    collection,
    map,
    named,  ///< A type with a `JavaClass`.
  };

  Kind kind = Kind::undeclared;
  std::string_view name{};                          ///< Of a collection, map or named class.
  const JavaType& (*element)() = &java_type<void>;  ///< Of a collection or map.
  std::span<const JavaField> fields{};              ///< Of a named class.
  std::int64_t min = 0;                             ///< Of an integer.
  std::uint64_t max = 0;                            ///< Of an integer.

  /// The declared field of this name, or null.
  [[nodiscard]] const JavaField* find(std::string_view field_name) const noexcept {
    for (const JavaField& field : fields) {
      if (field.name == field_name) return &field;
    }
    return nullptr;
  }
};

template <class T>
constexpr JavaType describe() {
  using enum JavaType::Kind;
  static_assert(!std::same_as<T, std::string_view>, "a decoded view would dangle: use std::string");
  if constexpr (requires { JavaClass<T>::fields; }) {
    return {.kind = named, .name = JavaClass<T>::name, .fields = JavaClass<T>::fields};
  } else if constexpr (requires { JavaClass<T>::name; }) {
    return {.kind = named, .name = JavaClass<T>::name};
  } else if constexpr (Integer<T>) {
    return {.kind = JavaInteger<T> ? int32 : int64,
            .min = std::numeric_limits<T>::min(),
            .max = std::numeric_limits<T>::max()};
  } else if constexpr (OneOf<T, float, double>) {
    return {.kind = std::same_as<T, float> ? float32 : float64};
  } else if constexpr (std::same_as<T, Bytes>) {
    return {.kind = bytes};
  } else if constexpr (Optional<T>) {
    return describe<typename T::value_type>();
  } else if constexpr (FreeFormJson<T>) {
    return {.kind = any, .element = &java_type<T>};
  } else if constexpr (StringMap<T>) {
    return {
        .kind = map, .name = "java.util.HashMap", .element = &java_type<typename T::mapped_type>};
  } else if constexpr (Set<T>) {
    return {.kind = collection,
            .name = "java.util.HashSet",
            .element = &java_type<typename T::value_type>};
  } else if constexpr (Container<T>) {
    return {.kind = collection,
            .name = "java.util.ArrayList",
            .element = &java_type<typename T::value_type>};
  } else {
    return {};
  }
}

template <class T>
const JavaType& java_type() {
  static constexpr JavaType type = describe<T>();
  return type;
}

}  // namespace detail

/// Declares that the JSON property `name` holds a `T`. An optional number is boxed in Java.
template <class T>
constexpr JavaField field(std::string_view name) {
  return {name, &detail::java_type<T>, detail::Optional<T>};
}

/// Declares that the JSON property `name` is a `Long` in Java, not a `long`.
constexpr JavaField boxed_long(std::string_view name) {
  return field<std::optional<std::int64_t>>(name);
}

}  // namespace redgrid
