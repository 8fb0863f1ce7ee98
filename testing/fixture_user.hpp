#pragma once

namespace redgrid::testing::detail {

/// The ACL user as whom the fixtures talk to servers, and servers to each other.
inline constexpr const char* fixture_user = "fixture";
inline constexpr const char* fixture_password = "fixture";

}  // namespace redgrid::testing::detail
