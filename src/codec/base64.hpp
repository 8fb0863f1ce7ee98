#pragma once

#include <span>
#include <string>
#include <string_view>

#include <redgrid/codec/bytes.hpp>

namespace redgrid::detail {

/// Appends `bytes` in standard, padded Base64.
void append_base64(std::span<const std::byte> bytes, std::string& out);

/// Reads standard, padded Base64.
Bytes parse_base64(std::string_view text);

}  // namespace redgrid::detail
