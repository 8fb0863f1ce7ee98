#pragma once

#include <span>
#include <string_view>

#include <redgrid/config.hpp>

#include "config/keys.hpp"

namespace redgrid::detail {

/// A set of places in Redisson's YAML: the block of each `Mode`, and the top level.
using Places = unsigned;

constexpr Places block_of(Mode mode) { return 1U << static_cast<unsigned>(mode); }
inline constexpr Places top_level = 1U << 8U;

/// A key of Redisson's YAML that has an effect.
struct RedissonKey {
  std::string_view name;
  Places places;
  Effect effect;
  bool required = false;  ///< In each block that it may stand in.
};

/// In the order in which to apply them. Those that start with `ssl` apply only with TLS.
std::span<const RedissonKey> redisson_keys();

/// The keys that have no effect here, as patterns for `matches`.
std::span<const std::string_view> ignored_redisson_keys();

}  // namespace redgrid::detail
