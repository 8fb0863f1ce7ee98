#pragma once

#include <fmt/format.h>

namespace redgrid::detail {

/// Bytes on their way to a server.
using WriteBuffer = fmt::basic_memory_buffer<char, 8>;

/// Empties a buffer, and gives its memory back if one large value has stretched it.
inline void recycle(WriteBuffer& buffer) {
  if (buffer.capacity() > (std::size_t{4} << 20U)) buffer = WriteBuffer();
  buffer.clear();
}

}  // namespace redgrid::detail
