#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/codec/errors.hpp>

namespace redgrid::detail {

/// Appends a number as Java's `toString` spells it: `-7`, `1.0`, `1.0E7`, `NaN`.
void append_number(float value, std::string& out);
void append_number(double value, std::string& out);
void append_number(std::integral auto value, std::string& out) {
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

/// The same number as a Java `Long`.
inline std::int64_t to_java_long(std::uint64_t value) {
  if (!std::in_range<std::int64_t>(value)) fail_encode("an integer is too large for Java's Long");
  return static_cast<std::int64_t>(value);
}

/// Reads all of `text` as a decimal number, in Java's spelling or C's.
template <class T>
T parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc::invalid_argument || stop != end) {
    fail_decode(std::floating_point<T>      ? "expected a decimal number"
                : std::unsigned_integral<T> ? "expected an unsigned decimal integer"
                                            : "expected a decimal integer");
  }
  if (error != std::errc{}) fail_out_of_range();
  return value;
}

}  // namespace redgrid::detail
