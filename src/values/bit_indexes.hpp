#pragma once

#include <cstdint>
#include <string>

#include <fmt/format.h>

namespace redgrid::detail {

/// Adds to a list of bit indexes that goes to `bit_indexes.lua` as one argument. Each is a
/// MessagePack string, because turning a number into text costs a script more than the bit does.
inline void pack_bit_index(std::uint64_t index, std::string& packed) {
  constexpr unsigned short_string = 0xa0;
  const fmt::format_int text(index);
  packed.append(1, static_cast<char>(short_string + text.size())).append(text.data(), text.size());
}

}  // namespace redgrid::detail
