#include <redgrid/codec/scalar.hpp>

#include "codec/number_text.hpp"

namespace redgrid::detail {
namespace {

template <class T>
void append_plain(const T& value, std::string& out) {
  if constexpr (std::same_as<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (OneOf<T, std::string, Bytes>) {
    out.append(reinterpret_cast<const char*>(value.data()), value.size());
  } else {
    append_number(value, out);
  }
}

template <class T>
T parse_plain(std::string_view bytes) {
  if constexpr (std::same_as<T, bool>) {
    if (bytes != "true" && bytes != "false") fail_decode("expected true or false");
    return bytes == "true";
  } else if constexpr (OneOf<T, std::string, Bytes>) {
    const auto* first = reinterpret_cast<const typename T::value_type*>(bytes.data());
    return T(first, first + bytes.size());
  } else {
    return parse_number<T>(bytes);
  }
}

template <class T>
void append(Codec codec, const T& value, std::string& out) {
  if (codec != Codec::plain) fail_encode("only Codec::plain is supported");
  append_plain(value, out);
}

}  // namespace

void append_scalar(Codec codec, bool value, std::string& out) { append(codec, value, out); }
void append_scalar(Codec codec, std::int32_t value, std::string& out) { append(codec, value, out); }
void append_scalar(Codec codec, std::int64_t value, std::string& out) { append(codec, value, out); }
void append_scalar(Codec codec, std::uint64_t value, std::string& out) {
  append(codec, value, out);
}
void append_scalar(Codec codec, float value, std::string& out) { append(codec, value, out); }
void append_scalar(Codec codec, double value, std::string& out) { append(codec, value, out); }
void append_scalar(Codec codec, const std::string& value, std::string& out) {
  append(codec, value, out);
}
void append_scalar(Codec codec, const Bytes& value, std::string& out) { append(codec, value, out); }

template <class T>
T parse_scalar(Codec codec, std::string_view bytes) {
  if (codec != Codec::plain) fail_decode("only Codec::plain is supported");
  return parse_plain<T>(bytes);
}

template bool parse_scalar(Codec, std::string_view);
template std::int64_t parse_scalar(Codec, std::string_view);
template std::uint64_t parse_scalar(Codec, std::string_view);
template float parse_scalar(Codec, std::string_view);
template double parse_scalar(Codec, std::string_view);
template std::string parse_scalar(Codec, std::string_view);
template Bytes parse_scalar(Codec, std::string_view);

}  // namespace redgrid::detail
