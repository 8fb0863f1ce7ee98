#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace redgrid::detail {

/// HighwayHash-128 under Redisson's key, from which Java derives names and indexes.
std::array<std::uint64_t, 2> hash128(std::string_view data);

/// The hash as 16 bytes: both words, big-endian.
std::string hash128_bytes(std::string_view data);

/// Those bytes in Base64 without the padding: 22 characters.
std::string hash128_base64(std::string_view data);

}  // namespace redgrid::detail
