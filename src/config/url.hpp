#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <redgrid/config.hpp>

namespace redgrid::detail {

/// The parts of a server's URL.
struct Url {
  Address address;
  bool tls = false;
  std::optional<std::string> username;
  std::optional<Secret> password;
  std::optional<int> database;
};

/// Reads a URL or `host[:port]`. Throws `Errc::invalid_config`, which repeats no part of the text:
/// in a malformed URL the password may be anywhere.
Url parse_url(std::string_view text);

}  // namespace redgrid::detail
