#pragma once

// Checks of a user's callbacks. Each says in one sentence what is expected, and then passes on a
// stand-in that fits, so that no more errors follow from inside the library.

#include <exception>
#include <optional>
#include <utility>

namespace redgrid::detail::callback {

template <class F, class... Args>
concept Takes = requires { std::declval<F>()(std::declval<Args>()...); };

template <class F, class V, class... Args>
concept GivesOptional =
    requires { static_cast<std::optional<V>>(std::declval<F>()(std::declval<Args>()...)); };

template <class R>
struct StandIn {
  R operator()(const auto&... /*arguments*/) const { std::terminate(); }
};

template <bool Fits, class R = void, class F>
auto or_stand_in([[maybe_unused]] F& function) {
  if constexpr (Fits) {
    return std::move(function);
  } else {
    return StandIn<R>();
  }
}

template <class V, class F>
auto remap(F function) {
  constexpr bool fits = GivesOptional<F&, V, std::optional<V>>;
  static_assert(fits,
                "compute's function takes (std::optional<V>) and returns a V or an optional V");
  return or_stand_in<fits, std::optional<V>>(function);
}

template <class V, class F>
auto remap_present(F function) {
  constexpr bool fits = GivesOptional<F&, V, V>;
  static_assert(fits, "compute_if_present's function takes (V) and returns a V or an optional V");
  return or_stand_in<fits, std::optional<V>>(function);
}

template <class V, class F>
auto make(F function) {
  constexpr bool fits = GivesOptional<F&, V>;
  static_assert(fits,
                "compute_if_absent's function takes nothing and returns a V or an optional V");
  return or_stand_in<fits, std::optional<V>>(function);
}

template <class V, class F>
auto combine(F function) {
  constexpr bool fits = GivesOptional<F&, V, V, const V&>;
  static_assert(fits,
                "merge's function takes (old value, given value) and returns a V or an optional V");
  return or_stand_in<fits, std::optional<V>>(function);
}

}  // namespace redgrid::detail::callback
