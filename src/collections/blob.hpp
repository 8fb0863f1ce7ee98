#pragma once

#include <string>
#include <string_view>

namespace redgrid::detail::cache {

/// Takes from the front of an event a little-endian 64-bit length and that many bytes. Throws
/// `Errc::decode_failed`.
std::string take_blob(std::string_view& message);

}  // namespace redgrid::detail::cache
