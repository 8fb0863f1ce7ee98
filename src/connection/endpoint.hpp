#pragma once

#include <compare>
#include <cstdint>

#include <redgrid/config.hpp>

namespace redgrid::detail {

/// A server, and what it is to this client.
struct Endpoint {
  enum class Role : std::uint8_t {
    master,
    /// Only read from.
    replica,
    sentinel,
  };

  Address address;
  Role role = Role::master;

  friend auto operator<=>(const Endpoint&, const Endpoint&) = default;
};

}  // namespace redgrid::detail
