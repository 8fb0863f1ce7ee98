#include <cmath>
#include <variant>

#include <fmt/format.h>

#include <redgrid/codec/json_reader.hpp>
#include <redgrid/codec/json_writer.hpp>
#include <redgrid/codec/scalar.hpp>

#include "codec/kryo.hpp"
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
void append_json(Codec codec, const T& value, std::string& out) {
  JsonWriter writer(codec, out);
  const JsonSlot slot{&java_type<T>()};
  if constexpr (std::same_as<T, std::int32_t>) {
    writer.write(std::int64_t{value}, slot);
  } else {
    writer.write(value, slot);
  }
}

template <class T>
void append(Codec codec, const T& value, std::string& out) {
  if (codec == Codec::plain) {
    append_plain(value, out);
  } else if (codec != Codec::kryo) {
    append_json(codec, value, out);
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    kryo::append(to_java_long(value), out);
  } else {
    kryo::append(value, out);
  }
}

template <class T>
constexpr std::string_view noun = std::same_as<T, std::nullptr_t> ? "null"
                                  : std::same_as<T, bool>         ? "a boolean"
                                  : Integer<T>                    ? "an integer"
                                  : std::floating_point<T>        ? "a real number"
                                  : std::same_as<T, Bytes>        ? "a byte array"
                                                                  : "a string";

[[noreturn]] void fail_mismatch(std::string_view expected, std::string_view found) {
  fail_decode(fmt::format("expected {} but found {}", expected, found));
}

template <class T, class Found>
T convert(Found found) {
  if constexpr (std::same_as<T, Found>) {
    return found;
  } else if constexpr (Integer<T> && Integer<Found>) {
    if (!std::in_range<T>(found)) fail_out_of_range();
    return static_cast<T>(found);
  } else if constexpr (std::floating_point<T> && (Integer<Found> || std::floating_point<Found>)) {
    const auto value = static_cast<T>(found);
    if (std::isinf(value) && !std::isinf(found)) fail_out_of_range();
    return value;
  } else {
    fail_mismatch(noun<T>, noun<Found>);
  }
}

template <class T>
T extract(StoredScalar&& stored) {
  return std::visit([](auto& found) { return convert<T>(std::move(found)); }, stored);
}

template <class T>
class ScalarSink final : public JsonSink {
 public:
  explicit ScalarSink(T& value) : value_(value) {}

  void scalar(StoredScalar&& stored) override { value_ = extract<T>(std::move(stored)); }
  void begin_array() override { fail_mismatch(noun<T>, "a JSON array"); }
  void begin_object() override { fail_mismatch(noun<T>, "a JSON object"); }
  void key(std::string&& /*name*/) override {}
  void end() override {}

 private:
  T& value_;
};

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
  if (codec == Codec::plain) return parse_plain<T>(bytes);
  if (codec == Codec::kryo) return extract<T>(kryo::parse(bytes));
  T value{};
  ScalarSink<T> sink(value);
  read_json(codec, bytes, java_type<T>(), sink);
  return value;
}

template bool parse_scalar(Codec, std::string_view);
template std::int64_t parse_scalar(Codec, std::string_view);
template std::uint64_t parse_scalar(Codec, std::string_view);
template float parse_scalar(Codec, std::string_view);
template double parse_scalar(Codec, std::string_view);
template std::string parse_scalar(Codec, std::string_view);
template Bytes parse_scalar(Codec, std::string_view);

}  // namespace redgrid::detail
