#pragma once

#include <cstddef>
#include <vector>

namespace redgrid {

/// Binary data: Java's `byte[]`.
using Bytes = std::vector<std::byte>;

}  // namespace redgrid
