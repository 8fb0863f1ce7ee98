#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace redgrid::detail {

/// MessagePack's tag for a string of up to 31 bytes, less its length.
inline constexpr unsigned short_string = 0xa0;

/// Adds to a list of bit indexes that goes to a script as one argument. Each is a
/// MessagePack string, because turning a number into text costs a script more than the bit does.
inline void pack_bit_index(std::uint64_t index, std::string& packed) {
  const fmt::format_int text(index);
  packed.append(1, static_cast<char>(short_string + text.size())).append(text.data(), text.size());
}

/// Removes the first index from such a list, and returns it.
inline std::string_view take_bit_index(std::string_view& packed) {
  const std::size_t size = static_cast<unsigned char>(packed.front()) - short_string;
  const std::string_view word = packed.substr(1, size);
  packed.remove_prefix(1 + size);
  return word;
}

}  // namespace redgrid::detail
