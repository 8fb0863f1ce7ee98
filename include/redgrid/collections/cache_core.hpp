#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/detail/function.hpp>
#include <redgrid/subscription.hpp>

/// What the byte-level cores of `RMapCache` and `RSetCache` share.
namespace redgrid::detail::cache {

/// An event's key or member, value and old value, as far as it has them.
using Event = std::array<std::string, 3>;
using Receiver = Function<void(Event&)>;

/// A limit as scripts take it, with 0 for none. Throws unless a given one is positive.
std::int64_t checked_limit(const Scope& scope, std::optional<std::chrono::milliseconds> limit);

/// Decodes a number of milliseconds, or nil.
inline constexpr auto time_left = [](const Reply& reply) {
  return reply.is_nil() ? std::nullopt : std::optional(std::chrono::milliseconds(reply.integer()));
};

}  // namespace redgrid::detail::cache
