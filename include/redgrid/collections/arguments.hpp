#pragma once

/// \file
/// Arguments that the commands of several collections have.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/scan.hpp>

namespace redgrid::detail {

/// A count or a position as the server and its scripts take it. No collection reaches the cap.
constexpr std::int64_t capped(std::size_t number) {
  return static_cast<std::int64_t>(std::min<std::size_t>(number, std::size_t{1} << 53U));
}

/// Completes an HSCAN, SSCAN or ZSCAN.
inline PendingCall scan_from(CallBuilder call, Cursor cursor, std::size_t size) {
  return call.arg(std::to_string(cursor.position))
      .arg("COUNT")
      .arg(capped(page_size(size)))
      .build();
}

}  // namespace redgrid::detail
