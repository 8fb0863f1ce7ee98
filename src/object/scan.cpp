#include <charconv>

#include <redgrid/scan.hpp>

namespace redgrid::detail {

Cursor cursor_of(const Reply& reply) {
  const std::string& text = reply[0].text();
  Cursor cursor;
  if (std::from_chars(text.data(), text.data() + text.size(), cursor.position).ec != std::errc()) {
    throw Error(Errc::protocol_error, "the scan's cursor is not a number");
  }
  return cursor;
}

}  // namespace redgrid::detail
