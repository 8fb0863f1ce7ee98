#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace redgrid::detail {

/// The most that aliases or placeholders may make of one file.
inline constexpr std::size_t max_expanded_size = 8 * max_file_size;

/// A UTF-8 file's text, without a byte order mark and with `\n` ending each line.
std::string read_text(const std::string& path, std::string_view context = {});

}  // namespace redgrid::detail
