#pragma once

/// \file
/// Decoders: each turns a byte-level outcome into what a method returns. One that throws leaves
/// the reply whole, so that popped elements can be put back.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/codec/coder.hpp>
#include <redgrid/reply.hpp>

namespace redgrid::detail::decode {

inline constexpr auto nothing = [](const auto&) {};
inline constexpr auto itself = [](auto& raw) { return std::move(raw); };
inline constexpr auto integer = [](const Reply& reply) { return reply.integer(); };
inline constexpr auto flag = [](const Reply& reply) { return reply.integer() != 0; };
inline constexpr auto zero = [](const Reply& reply) { return reply.integer() == 0; };
inline constexpr auto present = [](const Reply& reply) { return !reply.is_nil(); };
inline constexpr auto count = [](const Reply& reply) {
  return static_cast<std::size_t>(reply.integer());
};

template <class T>
struct Value {
  Coder<T> coder;
  T operator()(Reply& reply) const { return coder.decode(std::move(reply.text())); }
};

template <class T>
struct Optional {
  Coder<T> coder;
  std::optional<T> operator()(Reply& reply) const {
    if (reply.is_nil()) return std::nullopt;
    return coder.decode(std::move(reply.text()));
  }
};

/// A list, or nil for an empty one. `Whole` copies each element, to keep the reply intact.
template <class T, bool Whole = false>
struct Vector {
  Coder<T> coder;
  std::vector<T> operator()(Reply& reply) const {
    std::vector<T> values;
    if (reply.is_nil()) return values;
    values.reserve(reply.elements().size());
    for (Reply& element : reply.elements()) {
      values.push_back(coder.decode(Whole ? std::string(element.text())  //
                                          : std::move(element.text())));
    }
    return values;
  }
};

}  // namespace redgrid::detail::decode
