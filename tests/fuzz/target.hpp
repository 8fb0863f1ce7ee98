#pragma once

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include <redgrid/error.hpp>

namespace redgrid::fuzz {

/// Each target defines this. It aborts if `input` breaks a property.
void check(std::string_view input);

inline bool contains(std::string_view text, std::string_view part) { return text.contains(part); }

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "This does not hold: %s\n", property);
  std::abort();
}

/// A password that no error may show.
inline constexpr std::string_view secret = "opensesame";

/// What `action` returns, or nothing if it refuses with `expected`. Any other exception is a fault,
/// and so is a message that shows `hidden`.
template <class Action>
auto attempt(Errc expected, Action action, std::string_view hidden = {})
    -> std::optional<decltype(action())> {
  try {
    return action();
  } catch (const Error& error) {
    require(error.errc() == expected, "a refusal has the documented code");
    require(hidden.empty() || !contains(error.what(), hidden), "a refusal shows no secret");
    return std::nullopt;
  }
}

}  // namespace redgrid::fuzz
