#pragma once

#include <optional>
#include <string_view>

#include <redgrid/duration.hpp>

namespace redgrid::detail {

/// Reads a time as Spring does: `1500` (milliseconds), `1500ms`, `2s` or ISO 8601's `PT1.5S`.
std::optional<Duration> parse_duration(std::string_view text);

}  // namespace redgrid::detail
