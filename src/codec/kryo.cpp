#include "codec/kryo.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include <redgrid/codec/errors.hpp>

#include "codec/unicode.hpp"

namespace redgrid::detail::kryo {
namespace {

enum class Tag : std::uint8_t {
  null = 0x00,
  named_class = 0x01,
  int32 = 0x02,
  string = 0x03,
  float32 = 0x04,
  boolean = 0x05,
  int8 = 0x06,
  int16 = 0x08,
  int64 = 0x09,
  float64 = 0x0a,
};

// What follows `Tag::named_class` for byte[]: name number 0, then "[B" as a short string.
constexpr std::string_view byte_array_name{"\x00[\xc2", 3};
constexpr unsigned top_bit = 0x80;
// In the first byte of a long string's header: more of the length follows.
constexpr unsigned long_header_bit = 0x40;
// A varint's ninth byte is its last, and holds eight bits.
constexpr int last_varint_shift = 56;

void append_tag(Tag tag, std::string& out) { out += static_cast<char>(tag); }

void append_varint(std::uint64_t value, std::string& out) {
  for (int shift = 0; shift < last_varint_shift && value >= top_bit; shift += 7, value >>= 7) {
    out += static_cast<char>(value | top_bit);
  }
  out += static_cast<char>(value);
}

void append_integer(Tag tag, std::int64_t value, std::string& out) {
  append_tag(tag, out);
  append_varint(static_cast<std::uint64_t>((value << 1) ^ (value >> 63)), out);
}

template <class Bits, class Real>
void append_real(Tag tag, Real value, std::string& out) {
  append_tag(tag, out);
  // Java writes every NaN alike.
  auto bits =
      std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<Real>::quiet_NaN() : value);
  for (std::size_t i = 0; i < sizeof(bits); ++i, bits >>= 8) out += static_cast<char>(bits);
}

void append_string_header(std::size_t utf16_units, std::string& out) {
  const std::size_t length = utf16_units + 1;
  const std::size_t rest = length >> 6;
  out += static_cast<char>(top_bit | (rest != 0 ? long_header_bit : 0) | (length & 0x3f));
  if (rest != 0) append_varint(rest, out);
}

std::size_t count_utf16_units(std::string_view utf8) {
  std::size_t units = 0;
  for (const char byte : utf8) {
    if ((byte & 0xc0) != 0x80) units += (byte & 0xf0) == 0xf0 ? 2 : 1;
  }
  return units;
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  StoredScalar read_all() {
    StoredScalar value = read_value();
    if (!rest_.empty()) fail_decode("more bytes follow the Kryo value");
    return value;
  }

 private:
  StoredScalar read_value() {
    switch (Tag{read_byte()}) {
      case Tag::null:
        return nullptr;
      case Tag::named_class:
        return read_byte_array();
      case Tag::string:
        return read_string();
      case Tag::boolean:
        return read_boolean();
      case Tag::int8:
        return std::int64_t{read_fixed<std::int8_t, std::uint8_t>()};
      case Tag::int16:
        return std::int64_t{read_fixed<std::int16_t, std::uint16_t>()};
      case Tag::int32:
      case Tag::int64:
        return read_zigzag();
      case Tag::float32:
        return double{read_fixed<float, std::uint32_t>()};
      case Tag::float64:
        return read_fixed<double, std::uint64_t>();
    }
    fail_decode("expected a Kryo string, number, boolean or byte array");
  }

  [[noreturn]] static void fail_truncated() { fail_decode("the Kryo value is cut short"); }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) fail_truncated();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint8_t read_byte() { return static_cast<std::uint8_t>(take(1).front()); }

  bool read_boolean() {
    const std::uint8_t byte = read_byte();
    if (byte > 1) fail_decode("the Kryo boolean is malformed");
    return byte == 1;
  }

  template <class T, class Bits>
  T read_fixed() {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < sizeof(T); ++i) bits |= std::uint64_t{read_byte()} << (8 * i);
    return std::bit_cast<T>(static_cast<Bits>(bits));
  }

  std::uint64_t read_varint() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint64_t byte = read_byte();
      if (byte < top_bit || shift == last_varint_shift) return value | byte << shift;
      value |= (byte - top_bit) << shift;
    }
  }

  std::int64_t read_zigzag() {
    const std::uint64_t value = read_varint();
    return static_cast<std::int64_t>(value >> 1 ^ (0 - (value & 1)));
  }

  Bytes read_byte_array() {
    if (take(byte_array_name.size()) != byte_array_name) {
      fail_decode(
          "Kryo wrote a Java object or collection, which only Java can read: share it as JSON");
    }
    const auto bytes = std::as_bytes(std::span<const char>(take(read_varint() - 1)));
    return {bytes.begin(), bytes.end()};
  }

  std::string read_string() {
    const std::string_view ascii = take_while<is_ascii>(rest_);
    if (!ascii.empty()) {
      take(1);
      std::string text(ascii.data(), ascii.size() + 1);
      text.back() &= 0x7f;
      return text;
    }
    const std::uint8_t header = read_byte();
    const std::uint64_t rest = (header & long_header_bit) != 0 ? read_varint() : 0;
    if (rest > rest_.size()) fail_truncated();
    return read_units((rest << 6 | (header & 0x3fU)) - 1);
  }

  // Java's strings are UTF-16, and Kryo writes each unit as if it were a character.
  std::string read_units(std::uint64_t expected) {
    if (expected > rest_.size()) fail_truncated();
    std::string text;
    text.reserve(rest_.size());
    std::uint64_t units = 0;
    while (!rest_.empty()) {
      if (is_ascii(rest_.front())) {
        const std::string_view ascii = take_while<is_ascii>(rest_);
        text += ascii;
        units += ascii.size();
        continue;
      }
      char32_t character = take_utf8(rest_);
      if (character >= first_supplementary) fail_decode("the Kryo string is malformed");
      if (is_surrogate(character)) {
        character = join_surrogates(character, take_utf8(rest_));
        ++units;
      }
      append_utf8(character, text);
      ++units;
    }
    if (units != expected) fail_decode("the Kryo string is not as long as its header says");
    return text;
  }

  std::string_view rest_;
};

}  // namespace

void append(bool value, std::string& out) {
  append_tag(Tag::boolean, out);
  out += static_cast<char>(value);
}

void append(std::int32_t value, std::string& out) { append_integer(Tag::int32, value, out); }

void append(std::int64_t value, std::string& out) { append_integer(Tag::int64, value, out); }

void append(float value, std::string& out) { append_real<std::uint32_t>(Tag::float32, value, out); }

void append(double value, std::string& out) {
  append_real<std::uint64_t>(Tag::float64, value, out);
}

void append(std::string_view value, std::string& out) {
  append_tag(Tag::string, out);
  const std::string_view ascii = take_while<is_ascii>(value);
  // A short ASCII string has no header; the top bit marks its last character.
  if (value.empty() && ascii.size() >= 2 && ascii.size() <= 32) {
    out += ascii;
    out.back() = static_cast<char>(out.back() | '\x80');
    return;
  }
  append_string_header(ascii.size() + count_utf16_units(value), out);
  out += ascii;
  while (!value.empty()) {
    if (is_ascii(value.front())) {
      out += take_while<is_ascii>(value);
    } else if (const char32_t character = take_character(value); character < first_supplementary) {
      append_utf8(character, out);
    } else {
      append_utf8(high_surrogate(character), out);
      append_utf8(low_surrogate(character), out);
    }
  }
}

void append(const Bytes& value, std::string& out) {
  append_tag(Tag::named_class, out);
  out += byte_array_name;
  append_varint(value.size() + 1, out);
  out.append(reinterpret_cast<const char*>(value.data()), value.size());
}

StoredScalar parse(std::string_view bytes) { return Reader(bytes).read_all(); }

}  // namespace redgrid::detail::kryo
