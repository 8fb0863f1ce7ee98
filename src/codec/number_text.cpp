#include "codec/number_text.hpp"

#include <cmath>

namespace redgrid::detail {
namespace {

using Buffer = std::array<char, 32>;

std::string_view print(Buffer& buffer, auto value, auto... format) {
  return {buffer.data(),
          std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...).ptr};
}

template <std::floating_point T>
void append_real(T value, std::string& out) {
  Buffer buffer{};
  const T magnitude = std::abs(value);
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    out += value < 0 ? "-Infinity" : "Infinity";
  } else if (magnitude == 0 || (magnitude >= T{1} / 1000 && magnitude < 10'000'000)) {
    const std::string_view text = print(buffer, value, std::chars_format::fixed);
    out += text;
    if (!text.contains('.')) out += ".0";
  } else {
    std::string_view text = print(buffer, value, std::chars_format::scientific);
    // Java prints two digits at least, and the second need not be zero: 4.9E-324.
    if (!text.contains('.')) {
      text = print(buffer, value, std::chars_format::scientific, 1);
    }
    const std::size_t e = text.find('e');
    out += text.substr(0, e);
    out += 'E';
    append_number(parse_number<int>(text.substr(e + 1)), out);
  }
}

}  // namespace

void append_number(float value, std::string& out) { append_real(value, out); }

void append_number(double value, std::string& out) { append_real(value, out); }

}  // namespace redgrid::detail
