#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/config.hpp>

namespace redgrid::detail {

inline constexpr std::uint16_t redis_port = 6379;
inline constexpr std::uint16_t sentinel_port = 26379;

/// The parts of a URL.
struct Url {
  Mode mode = Mode::single;
  std::vector<Address> addresses;
  std::string master_name;
  std::optional<bool> tls;  ///< Unset without a scheme.
  std::optional<std::string> username;
  std::optional<Secret> password;
  std::optional<int> database;
};

/// Reads a URL or `host[:port]`. Throws `Errc::invalid_config`, which repeats no part of the text:
/// in a malformed URL the password may be anywhere.
Url parse_url(std::string_view text, std::uint16_t default_port = redis_port);

/// Nothing if a `%` is not followed by two hex digits.
std::optional<std::string> percent_decoded(std::string_view text);

}  // namespace redgrid::detail
