#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

#include <redgrid/codec/bytes.hpp>

namespace redgrid::detail {

/// A value without parts, as it was found in JSON or Kryo.
using StoredScalar =
    std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string, Bytes>;

}  // namespace redgrid::detail
