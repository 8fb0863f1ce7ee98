#pragma once

#include <type_traits>
#include <utility>
#include <variant>

#include <redgrid/error.hpp>

namespace redgrid {

/// A value or an `Error`: the non-throwing form of an operation's outcome.
template <class T>
class [[nodiscard]] Result {
  using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

 public:
  Result()
    requires std::is_void_v<T>
  = default;
  Result(Stored value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  /// Whether the operation succeeded.
  [[nodiscard]] bool has_value() const noexcept { return state_.index() == 0; }
  explicit operator bool() const noexcept { return has_value(); }

  /// The failure. Requires `!has_value()`.
  [[nodiscard]] const Error& error() const { return std::get<1>(state_); }

  /// The value; throws the `Error` if there is none.
  std::add_lvalue_reference_t<T> value() & {
    return static_cast<std::add_lvalue_reference_t<T>>(stored(*this));
  }
  std::add_lvalue_reference_t<const T> value() const& {  // NOLINT(modernize-use-nodiscard)
    return static_cast<std::add_lvalue_reference_t<const T>>(stored(*this));
  }
  T value() && { return static_cast<T>(std::move(stored(*this))); }

  /// The value, or `fallback` if the operation failed.
  [[nodiscard]] T value_or(Stored fallback) const&
    requires(!std::is_void_v<T>)
  {
    return has_value() ? std::get<0>(state_) : std::move(fallback);
  }
  [[nodiscard]] T value_or(Stored fallback) &&
    requires(!std::is_void_v<T>)
  {
    return std::move(has_value() ? std::get<0>(state_) : fallback);
  }

  /// As `value()`.
  decltype(auto) operator*() & { return value(); }
  decltype(auto) operator*() const& { return value(); }
  T operator*() && { return std::move(*this).value(); }
  Stored* operator->() { return &stored(*this); }
  const Stored* operator->() const { return &stored(*this); }

 private:
  static auto& stored(auto& self) {
    if (!self.has_value()) throw Error(self.error());
    return std::get<0>(self.state_);
  }

  std::variant<Stored, Error> state_;
};

}  // namespace redgrid
