#pragma once

#include <cstdint>
#include <string_view>

namespace redgrid::detail {

inline constexpr std::size_t slot_count = 16384;

/// The cluster slot of a key or a sharded channel, by its hash tag if it has one.
std::uint16_t slot_of(std::string_view key) noexcept;

}  // namespace redgrid::detail
