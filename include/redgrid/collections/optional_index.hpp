#pragma once

#include <cstddef>
#include <optional>

#include <redgrid/detail/decode.hpp>
#include <redgrid/reply.hpp>

namespace redgrid::detail {

/// Decodes an index or a rank, or nil for none.
inline constexpr auto optional_index = [](const Reply& reply) {
  return reply.is_nil() ? std::nullopt : std::optional<std::size_t>(decode::count(reply));
};

}  // namespace redgrid::detail
