#pragma once

#include <string>
#include <string_view>

namespace redgrid::detail {

/// How deep arrays and objects may nest. This is Jackson's limit too.
inline constexpr int max_json_depth = 1000;
/// The cause to report beyond that depth.
inline constexpr std::string_view json_too_deep = "the JSON nests deeper than 1000 levels";

/// The member in which Jackson names an object's class.
inline constexpr std::string_view class_key = "@class";

/// Appends `text` as a JSON string, with Jackson's escapes.
void append_json_string(std::string_view text, std::string& out);

/// Removes from `text`, and decodes, the rest of a JSON string whose opening quote has been read.
std::string take_json_string(std::string_view& text);

}  // namespace redgrid::detail
